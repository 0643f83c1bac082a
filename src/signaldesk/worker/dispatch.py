"""Handing a job to a worker, and waiting for it."""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Collection

from signaldesk.app import App
from signaldesk.core import executors, jobs
from signaldesk.core.db import OUTAGE_SECONDS, DatabaseAway, patiently
from signaldesk.core.errors import ServiceError
from signaldesk.core.settings import environment_id
from signaldesk.outbox import store as outbox

_POLL_SECONDS = 0.02
_REAP_SECONDS = 0.5


def in_background(app: App) -> jobs.Placement:
    return jobs.Placement(pool=environment_id(app.home))


def ensure_worker(app: App, *, for_sends: bool = False) -> None:
    """Call it after the job is committed: a worker that is about to leave looks once more."""
    with app.db.reading() as conn:
        pool = environment_id(app.home)
        if executors.has_worker(conn, app.home, pool) or not (for_sends or jobs.next_queued(conn, pool)):
            return
    with app.home.log.open("ab") as log:
        _detach(app, log.fileno())


def _detach(app: App, log: int) -> None:
    def start(flags: int = 0) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "signaldesk.worker"],
            cwd=app.home.root,
            env={**os.environ, "SIGNALDESK_HOME": str(app.home.root)},
            # Never our own streams: they carry the MCP protocol, and the client waits for them to close.
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=flags,
        )

    if sys.platform == "win32":
        # Not DETACHED_PROCESS, under which a venv's launcher opens a console for the real interpreter.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            start(flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # the client's job object lets nobody leave
            start(flags)
    else:
        start().wait()  # it forks at once


async def wait_for(app: App, job_id: str, seconds: float) -> None:
    """Until the job has ended, or for `seconds` at most."""
    deadline, reaped_at = time.monotonic() + seconds, time.monotonic()

    async def goes_on() -> bool:
        nonlocal reaped_at
        if time.monotonic() - reaped_at > _REAP_SECONDS:
            await asyncio.to_thread(executors.reap, app.db, app.home)
            reaped_at = time.monotonic()
        return await app.db.read(lambda conn: jobs.is_active(conn, job_id))

    try:
        while (left := deadline - time.monotonic()) > 0 and await patiently(goes_on, min(left, OUTAGE_SECONDS)):  # noqa: ASYNC110
            await asyncio.sleep(_POLL_SECONDS)
    except DatabaseAway as error:
        raise ServiceError(f"{error} Then look at {job_id}, which is stored, instead of starting anew.") from None


async def wait_for_sends(app: App, ids: Collection[int], seconds: float) -> None:
    """Until they have all ended, or for `seconds` at most."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if not await app.db.read(lambda conn: outbox.unfinished(conn, ids)):
            return
        await asyncio.sleep(_POLL_SECONDS)
