"""A process's standing to run jobs, and the running of one attempt."""

import asyncio
import logging
import secrets
import threading
from collections.abc import Awaitable
from contextlib import suppress
from typing import Self

from filelock import FileLock
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from signaldesk.app import App
from signaldesk.core import executors, jobs
from signaldesk.core.errors import ServiceError, explain

log = logging.getLogger(__name__)
_CANCEL_CHECK_SECONDS = 0.5


class Executor:
    """`pool` says whose queued jobs it takes; with none, it runs only the job placed on it."""

    def __init__(self, app: App, pool: str | None = None) -> None:
        self.id = secrets.token_hex(8)
        self.pool = pool
        self._app = app
        self._lease = app.settings().signaldesk_lease_seconds
        self._lock_path = executors.lock_path(app.home, self.id)
        self._lock = FileLock(self._lock_path, thread_local=False)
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
        executors.in_this_process.add(self.id)
        self.offer(self.pool)
        self._heartbeat.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        executors.in_this_process.discard(self.id)
        self._heartbeat.join()
        with suppress(ServiceError), self._app.db.writing() as conn:  # the lease lapses anyway
            executors.withdraw(conn, self.id)
        self._lock.release()
        with suppress(OSError):
            self._lock_path.unlink()

    def offer(self, pool: str | None) -> None:
        """Tell other processes, now, whose jobs this one takes."""
        self.pool = pool
        self._renew()

    async def run(self, job_id: str) -> None:
        """Run the job's current attempt, if it is ours, and record how it ended."""
        attempt = await asyncio.to_thread(jobs.owned_attempt, self._app.db, job_id, self.id)
        if attempt is None:
            return
        binding = self._app.bindings[attempt.kind]
        error: str | None = "Interrupted: its process was asked to stop."
        log.info("%s %s, attempt %d: started", attempt.kind, job_id, attempt.number)
        try:
            await _while_current(attempt, binding.execute(attempt))
            error = None
        except jobs.Superseded:
            error = "Cancelled or taken over."
        except Exception as failure:
            error = explain(failure)
        finally:
            log.info("%s %s, attempt %d: %s", attempt.kind, job_id, attempt.number, error or "done")
            # If this cannot be recorded the process must end, or the job would show as running for ever.
            patiently = Retrying(
                retry=retry_if_exception_type(ServiceError),
                stop=stop_after_delay(self._lease),
                wait=wait_fixed(1),
                reraise=True,
            )
            await asyncio.to_thread(patiently, attempt.end, error)
            with suppress(OSError):  # the next status read tries again
                await asyncio.to_thread(binding.ended, job_id)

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
            if not await attempt.db.read(attempt.is_current):
                raise jobs.Superseded
        task.result()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
