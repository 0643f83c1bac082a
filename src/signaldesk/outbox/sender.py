"""Working through the outbox: in order and at a pace for each destination, with growing waits between tries."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import Connection

from signaldesk.core import lanes
from signaldesk.core.db import Database, now, patiently
from signaldesk.core.errors import ServiceError, SignaldeskError, explain
from signaldesk.core.home import Home
from signaldesk.outbox import store
from signaldesk.outbox.channels import Channel, Failed, Message, Outcome, Retry, Sent, Unknown

log = logging.getLogger(__name__)
_MOST_ATTEMPTS = 20  # about two and a half hours
_PATIENCE = 25  # seconds without progress that a caller waits; the rest is left to a drain
_POLL_SECONDS = 0.5


def backoff(attempts: int) -> float:
    return min(2.0 ** (attempts - 1), 900)


class Sender:
    """`channels` gives those that this process has the settings for. Other channels' rows are left waiting."""

    def __init__(
        self, db: Database, home: Home, executor_id: str, channels: Callable[[], Mapping[str, Channel]]
    ) -> None:
        self._db, self._home, self._executor_id, self._channels = db, home, executor_id, channels
        self._woken = asyncio.Event()
        self._known: tuple[float, Mapping[str, Channel]] = (-math.inf, {})

    def wake(self) -> None:
        """Something was enqueued in this process. `keep_draining` finds the rest by polling."""
        self._woken.set()

    async def deliver(self, ids: Collection[int]) -> None:
        """Try these sends now, and again for as long as they are soon due."""
        channels, left, deadline = self._channels(), 0, 0.0
        while rows := [
            row for row in await self._db.read(partial(store.unfinished, ids=ids)) if row.channel in channels
        ]:
            if len(rows) != left:
                left, deadline = len(rows), time.monotonic() + _PATIENCE
            wanted = {(row.channel, row.destination) for row in rows}
            heads = [head for head in await self._db.read(store.heads) if (head.channel, head.destination) in wanted]
            wait = min((head.due for head in heads), default=0)
            if time.monotonic() + max(wait, 0) > deadline:
                return
            due = [head for head in heads if head.due <= 0]
            if not any(await asyncio.gather(*(self._drain(channels, head, up_to=max(ids)) for head in due))):
                await asyncio.sleep(min(max(wait, 0.05), _POLL_SECONDS))

    async def keep_draining(self) -> None:
        """Until cancelled. Each destination has its own task, so a slow one holds up no other."""
        draining: dict[tuple[str, str], asyncio.Task[None]] = {}

        async def drain(channels: Mapping[str, Channel], head: Any) -> None:
            try:
                if await self._drain(channels, head):
                    self.wake()  # a row may have come just as the lane was found empty
            except SignaldeskError as error:
                log.warning("%s", error)
            finally:
                del draining[head.channel, head.destination]

        async with asyncio.TaskGroup() as group:
            while True:
                self._woken.clear()
                channels, heads = await self._waiting()
                for head in heads:
                    if head.due <= 0 and (head.channel, head.destination) not in draining:
                        draining[head.channel, head.destination] = group.create_task(drain(channels, head))
                with suppress(TimeoutError):
                    async with asyncio.timeout(min([_POLL_SECONDS, *(head.due for head in heads if head.due > 0)])):
                        await self._woken.wait()

    async def has_work(self) -> bool:
        return bool((await self._waiting())[1])

    async def _waiting(self) -> tuple[Mapping[str, Channel], list[Any]]:
        try:
            heads = await self._db.read(store.heads)
            if heads and time.monotonic() - self._known[0] > _POLL_SECONDS:
                self._known = time.monotonic(), await asyncio.to_thread(self._channels)
        except SignaldeskError as error:  # the database, or a half-edited .env
            log.warning("%s", error)
            await asyncio.sleep(10 * _POLL_SECONDS)
            return {}, []
        channels = self._known[1]
        return channels, [head for head in heads if head.channel in channels]

    async def _drain(self, channels: Mapping[str, Channel], head: Any, up_to: float = float("inf")) -> bool:
        """Whether anything was tried."""
        name, tried = f"outbox/{head.channel}/{head.destination}", False
        next_due = partial(store.head, channel=head.channel, destination=head.destination)
        async with lanes.hold(self._db, self._home, name, self._executor_id) as lane:
            while lane and (row := await self._db.read(next_due)) and row.id <= up_to:
                await _try(lane, channels[row.channel], row)
                tried = True
        return tried


async def _try(lane: lanes.Lane, channel: Channel, row: Any) -> None:
    async def save(checkpoint: object) -> None:
        await lane.commit(lambda conn: store.update(conn, row.id, checkpoint=checkpoint), durable=True)

    def cut_short(error: str) -> Outcome:
        return (
            Retry(error, in_doubt=True) if channel.repeatable else Unknown(f"It may or may not have arrived. {error}")
        )

    def begin(conn: Connection) -> None:
        """In doubt from here on, should the process die."""
        store.update(conn, row.id, status="sending", attempts=attempts, in_doubt_since=doubt or now(conn))

    attempts, doubt = row.attempts, row.in_doubt_since
    if row.status == "sending" and (attempts >= _MOST_ATTEMPTS or not channel.repeatable):
        outcome = cut_short("Its process was stopped while sending.")
    else:
        if channel.interval:
            await lane.rested()
        attempts += 1
        await lane.commit(begin, durable=True)
        try:
            outcome = await channel.send(
                Message(row.destination, row.key, row.payload, attempts, row.checkpoint or {}, save, lane, doubt)
            )
        except lanes.TakenOver:
            raise
        except Exception as error:
            outcome = cut_short(explain(error))

    def record(conn: Connection) -> None:
        if store.status(conn, row.id) != "sending":  # the last commit succeeded unseen
            return
        may_have_arrived = isinstance(outcome, Unknown) or (isinstance(outcome, Retry) and outcome.in_doubt)
        cleared = {} if may_have_arrived else {"in_doubt_since": doubt}
        store.update(conn, row.id, **_after(outcome, attempts, now(conn)), **cleared)
        if isinstance(outcome, Sent) and outcome.record:
            outcome.record(conn, row.id)
        if channel.interval:
            lane.rest(conn, channel.interval)

    # Only this process knows the outcome. Lost, it would leave the send in doubt.
    await patiently(lambda: lane.commit(record), passing=ServiceError)


def _after(outcome: Outcome, attempts: int, at: float) -> dict[str, Any]:
    match outcome:
        case Sent(receipt):
            return {"status": "sent", "last_error": None, "receipt": receipt}
        case Retry(error, after, patient=patient) if patient or attempts < _MOST_ATTEMPTS:
            waiting = {"status": "retrying", "last_error": error, "due_at": at + max(after, backoff(attempts))}
            return waiting | ({"attempts": min(attempts, _MOST_ATTEMPTS // 2)} if patient else {})
        case Retry(error) | Failed(error):
            return {"status": "failed", "last_error": error}
        case Unknown(error):
            return {"status": "unknown", "last_error": error}
