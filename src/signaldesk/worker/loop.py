"""A worker: takes queued jobs and those of workers that die, and drains the outbox."""

import asyncio
import logging
import math
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple

from signaldesk import migrations
from signaldesk.app import App
from signaldesk.core import executors, jobs
from signaldesk.core.db import wait_briefly
from signaldesk.core.errors import ServiceError, SignaldeskError
from signaldesk.core.settings import environment_id
from signaldesk.outbox.sender import Sender
from signaldesk.worker.executor import Executor
from signaldesk.worker.schedule import keep_schedule
from signaldesk.worker.stopping import run_until_stopped
from signaldesk.worker.upkeep import keep_pruning, watch_schema

log = logging.getLogger(__name__)
_POLL_SECONDS = 0.1
_REAP_SECONDS = 1.0
_FILES_SECONDS = 5
_JOBS_AT_ONCE = 4


def work(app: App, *, self_started: bool, until: threading.Event | None = None) -> None:
    """A self-started worker inherited one caller's environment, so it takes only that environment's jobs.

    It also leaves when idle. One that the operator started takes every job, keeps the schedule, and stays.
    """
    only = environment_id(app.home) if self_started else None
    patience = app.settings().signaldesk_worker_idle_seconds if self_started else math.inf
    with Executor(app, only or executors.ANY_POOL) as executor:
        if not self_started:
            app.warm_up()
        run_until_stopped(_Worker(app, executor, only).serve(patience, until))


class _Work(NamedTuple):
    job_id: str
    as_owner: bool


class _Worker:
    def __init__(self, app: App, executor: Executor, only: str | None) -> None:
        self._app, self._executor, self._only = app, executor, only
        self._reaped_at = 0.0
        # Each call for help is answered once: we may be unable to do what it asks.
        self._answered: set[Any] = set()

    async def serve(self, patience: float, until: threading.Event | None) -> None:
        running: dict[_Work, asyncio.Task[None]] = {}
        busy_at = time.monotonic()
        sender = self._app.sender(self._executor.id)
        # A server's child leaves the outbox to the server, where one count keeps all sends within Feishu's limits.
        duties = [] if until else [asyncio.create_task(sender.keep_draining())]
        duties += [asyncio.create_task(duty(self._app)) for duty in (watch_schema, keep_pruning)]
        if not self._only:
            duties.append(asyncio.create_task(keep_schedule(self._app)))
        if not self._only and not self._app.db.is_sqlite:
            duties.append(asyncio.create_task(self._keep_files()))
        try:
            while not (ended := [duty for duty in duties if duty.done()]):
                if until and until.is_set():
                    return
                for done in [work for work, task in running.items() if task.done()]:
                    running.pop(done).result()
                if taken := await asyncio.to_thread(self._take, set(running)):
                    act = self._executor.run if taken.as_owner else self._executor.help
                    running[taken] = asyncio.create_task(act(taken.job_id))
                if running:
                    busy_at = time.monotonic()
                elif time.monotonic() - busy_at > patience:
                    if not await sender.has_work() and await self._may_leave(sender):
                        return
                    busy_at = time.monotonic()
                await asyncio.sleep(_POLL_SECONDS)
            ended[0].result()
        finally:
            for task in (*running.values(), *duties):
                task.cancel()
            await asyncio.gather(*running.values(), *duties, return_exceptions=True)

    def _take(self, busy_with: set[_Work]) -> _Work | None:
        """A job to run or to help with. Helping never keeps a job from getting an owner, not even the same job."""
        db, owned = self._app.db, {work.job_id for work in busy_with if work.as_owner}

        def suits(job: Any) -> bool:
            if job.state == jobs.State.QUEUED:
                return len(owned) < _JOBS_AT_ONCE and job.id not in owned
            is_new = job not in self._answered and all(work.job_id != job.id for work in busy_with)
            return len(busy_with) < _JOBS_AT_ONCE and is_new

        claimed = None
        try:
            if time.monotonic() - self._reaped_at > _REAP_SECONDS:
                self._reaped_at = time.monotonic()
                executors.reap(db, self._app.home)
            with db.reading() as conn:
                waiting = jobs.open_to(conn, self._only)
            self._answered.intersection_update(waiting)
            if (job := next(filter(suits, waiting), None)) is None:
                return None
            with db.writing() as conn:
                migrations.is_current(conn)
                if job.state == jobs.State.QUEUED:
                    wait_briefly(conn)
                    jobs.claim(conn, job.id, self._executor.id)
                    claimed = _Work(job.id, as_owner=True)
            if claimed is None:
                self._answered.add(job)
            return claimed or _Work(job.id, as_owner=False)
        except migrations.NewerSchema:
            raise
        except ServiceError as error:
            log.warning("%s", error)
            time.sleep(_REAP_SECONDS)
            return claimed  # the commit may have succeeded unseen, and then nobody else would run it

    async def _keep_files(self) -> None:
        """Until cancelled. Whichever node writes a note or an edition, every home comes to have it."""
        since, edition = None, 0
        while True:
            with suppress(ServiceError):  # `_take` logs the database's faults
                since = await asyncio.to_thread(self._app.note_jobs.copy_recent, since)
            with suppress(SignaldeskError, OSError):  # publishing reports a broken digest.json, and a full disk
                edition = await asyncio.to_thread(lambda known: self._app.digest.copy_files(known), edition)
            await asyncio.sleep(_FILES_SECONDS)

    async def _may_leave(self, sender: Sender) -> bool:
        """Withdraw, then look once more: a caller who saw us alive has already queued its job or its send."""
        await asyncio.to_thread(self._executor.offer, None)
        if await self._app.db.read(lambda conn: jobs.next_queued(conn, self._only)) or await sender.has_work():
            await asyncio.to_thread(self._executor.offer, self._only)
            return False
        return True
