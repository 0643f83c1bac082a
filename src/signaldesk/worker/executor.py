"""A process's standing to run jobs, and the running of one attempt."""

import asyncio
import logging
import math
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Self, TypeVar

from filelock import FileLock
from sqlalchemy import Connection

from signaldesk.app import App
from signaldesk.core import executors, hands, jobs
from signaldesk.core.db import OUTAGE_SECONDS, DatabaseAway, patiently
from signaldesk.core.errors import ServiceError, explain

log = logging.getLogger(__name__)
A = TypeVar("A", bound=jobs.Attempt)
T = TypeVar("T")
_CANCEL_CHECK_SECONDS = 0.5
_MOST_OUTAGES = 10  # in one attempt, since a statement may itself be what brings the database down


class Executor:
    """`pool` says whose queued jobs it takes; with none, it runs only the job placed on it."""

    def __init__(self, app: App, pool: str | None = None) -> None:
        self.id = executors.new_id(app.db)
        self.pool = pool
        self._app = app
        self._lease = app.settings().signaldesk_lease_seconds
        # The operator's worker has nothing better to do than wait for the database.
        self._stays = pool == executors.ANY_POOL
        self._lock_path = executors.lock_path(app.home, self.id)
        self._lock = FileLock(self._lock_path, thread_local=False, preserve_lock_file=True)
        self._leaving = threading.Event()
        self._renewing = threading.Lock()
        # A thread, so that a busy event loop is not taken for a dead process.
        self._heartbeat = threading.Thread(target=self._beat, daemon=True)

    @property
    def placement(self) -> jobs.Placement:
        return jobs.Placement(executor_id=self.id)

    def __enter__(self) -> Self:
        executors.reap(self._app.db, self._app.home)
        self._lock.acquire()
        executors.in_this_process[self.id] = 0
        self.offer(self.pool)
        self._heartbeat.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        executors.in_this_process.pop(self.id)
        self._heartbeat.join()
        # If the lease cannot be withdrawn, the unlocked file tells this machine that we are gone.
        with suppress(ServiceError, OSError):
            try:
                with self._app.db.writing() as conn:
                    executors.withdraw(conn, self.id)
            finally:
                self._lock.release()
            self._lock_path.unlink()

    def offer(self, pool: str | None) -> None:
        """Tell other processes, now, whose jobs this one takes."""
        self.pool = pool
        self._renew()

    async def run(self, job_id: str) -> None:
        """Run the job's current attempt, if it is ours, and record how it ended."""
        attempt = await self._wait_out(partial(asyncio.to_thread, jobs.owned_attempt, self._app.db, job_id, self.id))
        if attempt is None:
            return
        binding, name = self._app.bindings[attempt.kind], f"{attempt.kind} {job_id}, attempt {attempt.number}"
        log.info("%s: started", name)
        try:
            error = await self._outcome(attempt, binding.execute)
            log.info("%s: %s", name, error or "done")
            await self._leave(attempt, lambda conn: attempt.end(conn, error))
        except asyncio.CancelledError:
            log.info("%s: interrupted", name)
            self.pool = None
            with suppress(ServiceError):  # then it is found dead
                await attempt.db.write(partial(self._give_up, attempt=attempt))
            raise
        finally:
            with suppress(OSError, ServiceError):  # the next status read tries again
                await asyncio.to_thread(binding.ended, job_id)

    async def help(self, job_id: str) -> None:
        """Do a part of another executor's job. A failure here leaves that part to the others."""
        offer = await self._wait_out(partial(asyncio.to_thread, hands.offer, self._app.db, job_id, self.id))
        if offer and (work := self._app.bindings[offer.kind].help):
            log.info("%s %s, helping: started", offer.kind, job_id)
            log.info("%s %s, helping: %s", offer.kind, job_id, await self._outcome(offer, work) or "done")
            await self._leave(offer)

    async def _outcome(self, attempt: A, work: Callable[[A], Awaitable[None]]) -> str | None:
        """The error, if any. Work that lost the database starts again, and skips what it had finished."""
        try:
            for outages in range(_MOST_OUTAGES + 1):
                attempt = replace(attempt, hand=hands.new_id(attempt))
                await self._wait_out(partial(attempt.db.write, partial(self._join, attempt=attempt)))
                try:
                    await _while_current(attempt, work(attempt))
                    break
                except DatabaseAway as error:
                    if outages == _MOST_OUTAGES:
                        raise
                    log.warning("%s %s goes on when the database is back. %s", attempt.kind, attempt.job_id, error)
        except jobs.Superseded:
            return "Cancelled or taken over."
        except Exception as failure:
            return explain(failure)
        return None

    def _wait_out(self, call: Callable[[], Awaitable[T]]) -> Awaitable[T]:
        return patiently(call, math.inf if self._stays else OUTAGE_SECONDS)

    def _join(self, conn: Connection, attempt: jobs.Attempt) -> None:
        executors.renew(conn, self.id, self.pool, self._lease)
        hands.join(conn, attempt)

    async def _leave(self, attempt: jobs.Attempt, last_words: Callable[[Connection], None] | None = None) -> None:
        """If this cannot be recorded the process must end, or its work would seem to be under way for ever."""

        def leave(conn: Connection) -> None:
            if last_words:
                last_words(conn)
            hands.leave(conn, attempt)

        patience = (math.inf, ServiceError) if self._stays else (self._lease, DatabaseAway)
        await patiently(partial(attempt.db.write, leave), *patience)

    def _give_up(self, conn: Connection, attempt: jobs.Attempt) -> None:
        """Another worker goes on with the job, if there is one."""
        executors.renew(conn, self.id, None, self._lease)
        if not executors.pass_on(conn, self._app.home, attempt):
            attempt.end(conn, "Interrupted: its process was asked to stop.")
        hands.leave(conn, attempt)

    def _renew(self) -> None:
        with self._renewing, self._app.db.writing() as conn:
            executors.renew(conn, self.id, self.pool, self._lease)

    def _beat(self) -> None:
        while not self._leaving.wait(self._lease / 5):
            try:
                self._renew()
            except ServiceError as error:
                log.warning("The lease was not renewed: %s", error)


async def _while_current(attempt: jobs.Attempt, work: Awaitable[None]) -> None:
    """The fence stops a cancelled attempt at its next commit; this stops one that is only waiting."""
    task = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([task], timeout=_CANCEL_CHECK_SECONDS))[0]:
            with suppress(DatabaseAway):  # replies that are paid for are waiting for it to return
                if not await attempt.db.read(attempt.is_current):
                    raise jobs.Superseded
        task.result()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
