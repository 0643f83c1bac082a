"""The worker of a server. It is a process of its own, so that a run never delays a message."""

import asyncio
import logging
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from signaldesk.app import App
from signaldesk.core import executors

log = logging.getLogger(__name__)
_CHECK_SECONDS, _START_SECONDS, _STOP_SECONDS = 1, 10, 10


def _start(app: App) -> "subprocess.Popen[bytes]":
    """It stops when its input closes, so also when the server is killed. Ctrl+C is the server's alone."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "signaldesk", "worker", "--until-input-closes"],
        env={**os.environ, "SIGNALDESK_HOME": str(app.home.root)},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )


def _stop(process: "subprocess.Popen[bytes]") -> None:
    try:
        process.communicate(timeout=_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


@asynccontextmanager
async def child_worker(app: App) -> AsyncIterator[None]:
    process = _start(app)

    async def keep_alive() -> None:
        nonlocal process
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            if process.poll() is not None:
                log.warning("The worker ended with code %s, and is started again.", process.returncode)
                _stop(process)
                process = _start(app)

    watch = asyncio.create_task(keep_alive())
    try:
        # Or the first tool call would see no worker, and start another.
        for _ in range(20 * _START_SECONDS):
            if await app.db.read(lambda conn: executors.has_worker(conn, app.home, executors.ANY_POOL)):
                break
            await asyncio.sleep(0.05)
        yield
    finally:
        watch.cancel()
        await asyncio.to_thread(_stop, process)
