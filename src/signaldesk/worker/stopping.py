"""Stopping cleanly on Ctrl+C, Ctrl+Break and SIGTERM."""

import asyncio
import signal
import sys
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

# asyncio handles Ctrl+C itself. Its `add_signal_handler` does not exist on Windows.
if sys.platform == "win32":
    _OTHER_SIGNAL = signal.SIGBREAK
else:
    _OTHER_SIGNAL = signal.SIGTERM


def run_until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """A signal cancels `work`, which can then record that it was interrupted."""

    async def main() -> None:
        task, loop = asyncio.create_task(work), asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(32))  # each DNS look-up takes one
        previous = signal.signal(_OTHER_SIGNAL, lambda *_: loop.call_soon_threadsafe(task.cancel))
        try:
            await task
        finally:
            signal.signal(_OTHER_SIGNAL, previous)

    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(main())
