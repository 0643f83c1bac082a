"""Stopping cleanly on Ctrl+C, Ctrl+Break and SIGTERM."""

import asyncio
import os
import signal
import sys
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

# asyncio handles Ctrl+C itself. Its `add_signal_handler` does not exist on Windows.
if sys.platform == "win32":
    _OTHER_SIGNAL = signal.SIGBREAK
else:
    _OTHER_SIGNAL = signal.SIGTERM


def end_of_input() -> threading.Event:
    """How a child learns, on any system, that its parent wants it to stop or has died."""
    ended = threading.Event()

    def watch() -> None:
        # Polled on Windows, where a blocked read of the pipe would hang the loading of compiled modules.
        if sys.platform == "win32":
            import _winapi
            import msvcrt

            with suppress(OSError):
                while _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0), 0):
                    time.sleep(0.2)
        else:
            os.read(0, 1)
        ended.set()

    threading.Thread(target=watch, daemon=True).start()
    return ended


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
