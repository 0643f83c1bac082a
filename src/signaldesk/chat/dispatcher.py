"""Working through the inbox. Each chat is a lane: its messages go in order, and it holds up no other."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Protocol, Self

from sqlalchemy import Connection

from signaldesk.chat import inbox, people, receipts
from signaldesk.chat.models import Answer, Event, Message
from signaldesk.core import lanes
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError, ServiceError, explain
from signaldesk.core.home import Home

log = logging.getLogger(__name__)
_MOST_ATTEMPTS = 5
_FIRST_WAIT = 0.05
_POLL_SECONDS = 0.2  # for a chat that another process has
_GRACE_SECONDS = 3


class Handler(Protocol):
    def receive(self, conn: Connection, event: Event) -> None:
        """Called once, as the first attempt starts."""

    async def consider(self, event: Event) -> Callable[[Connection], Answer]:
        """May be repeated, so it writes nothing. What it returns writes everything, in one transaction."""

    def set_aside(self, conn: Connection, event: Event, cause: str) -> Answer: ...


class Carrier(Protocol):
    """A channel that pushes its messages to us, and whose answers go through the outbox."""

    async def complete(self, message: Message) -> Message:
        """Adds what there was no time to look up before it was acknowledged."""

    def answered(self) -> None: ...


class NoAnswerYet(ServiceError):
    pass


class Dispatcher:
    def __init__(self, db: Database, home: Home, executor_id: str, handler: Handler) -> None:
        self._db, self._home, self._executor_id, self._handler = db, home, executor_id, handler
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._stops_at = math.inf
        self._woken: set[str] = set()
        self._awaited: dict[int, asyncio.Future[Answer]] = {}
        self.carriers: dict[str, Carrier] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """What is cut off stays in the inbox, for whoever comes next."""
        self.wind_down()
        if tasks := list(self._tasks.values()):
            await asyncio.wait(tasks, timeout=max(self._stops_at - time.monotonic(), 0))
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def wind_down(self) -> None:
        """Callers whose messages do not end soon are told that those are stored."""
        self._stops_at = min(self._stops_at, time.monotonic() + _GRACE_SECONDS)

    async def submit(self, message: Message, wait_seconds: float) -> Answer:
        """Sending a message again, under its id, gives the same answer and does nothing more."""

        def accept(conn: Connection) -> tuple[int, Answer | None]:
            event_id = inbox.accept(conn, message)
            return event_id, inbox.answer(conn, event_id)

        event_id, answer = await self._db.write(accept)
        if answer := answer or await self.answer(message.chat, event_id, wait_seconds):
            return answer
        raise NoAnswerYet(
            f"The message is stored, but has no answer yet. Send it again with message_id '{message.message_id}'."
        )

    async def answer(self, chat: str, event_id: int, wait_seconds: float) -> Answer | None:
        deadline, answer = time.monotonic() + wait_seconds, None
        try:
            while answer is None:
                future = self._awaited.setdefault(event_id, asyncio.get_running_loop().create_future())
                self.wake(chat)
                await asyncio.wait([future], timeout=_POLL_SECONDS)
                answer = (
                    future.result() if future.done() else await self._db.read(lambda conn: inbox.answer(conn, event_id))
                )
                if time.monotonic() > min(deadline, self._stops_at):
                    break
        finally:
            self._awaited.pop(event_id, None)
        return answer

    async def wake_all(self) -> None:
        """For messages that a dead process left."""
        for chat in await self._db.read(inbox.waiting_chats):
            self.wake(chat)

    def wake(self, chat: str) -> None:
        self._woken.add(chat)
        if chat not in self._tasks:
            self._tasks[chat] = asyncio.create_task(self._drain(chat))

    async def _drain(self, chat: str) -> None:
        try:
            while chat in self._woken:  # again, if a message came just as the lane was found empty
                self._woken.discard(chat)
                async with lanes.hold(self._db, self._home, f"chat/{chat}", self._executor_id) as lane:
                    while lane and (event := await lane.commit(lambda conn: self._begin(conn, chat))):
                        await self._attempt(lane, event)
        except Exception as error:  # the database; the next wake tries again
            log.warning("A chat's messages are held up: %s", explain(error))
        finally:
            del self._tasks[chat]

    def _begin(self, conn: Connection, chat: str) -> Event | None:
        """The attempt is counted first, so that a message which kills the process cannot do so for ever."""
        if event := inbox.head(conn, chat):
            inbox.count_attempt(conn, event)
            if not event.attempts:
                people.note(conn, event)
                self._handler.receive(conn, event)
        return event

    async def _attempt(self, lane: lanes.Lane, event: Event) -> None:
        try:
            if event.attempts >= _MOST_ATTEMPTS:
                raise InputError("Its process was stopped each time that it was tried.")
            carrier = self.carriers.get(event.message.channel)
            if carrier and (message := await carrier.complete(event.message)) != event.message:
                event = replace(event, message=message)
                await lane.commit(lambda conn: inbox.amend(conn, event))
            await self._finish(lane, event, await self._handler.consider(event))
        except lanes.TakenOver:
            raise
        except Exception as error:
            cause = explain(error)
            log.warning("Message %s, attempt %d: %s", event.trace_id, event.attempts + 1, cause)
            if isinstance(error, InputError) or event.attempts + 1 >= _MOST_ATTEMPTS:
                await self._finish(lane, event, lambda conn: self._handler.set_aside(conn, event, cause))
            else:
                await asyncio.sleep(_FIRST_WAIT * 2**event.attempts)

    async def _finish(self, lane: lanes.Lane, event: Event, write: Callable[[Connection], Answer]) -> None:
        def commit(conn: Connection) -> Answer:
            answer = write(conn)
            if event.message.addressed:
                answer.notices = receipts.collect(conn, event.message)
            inbox.finish(conn, event, answer)
            return answer

        answer = await lane.commit(commit)
        if carrier := self.carriers.get(event.message.channel):
            carrier.answered()
        with suppress(KeyError):
            self._awaited.pop(event.id).set_result(answer)
