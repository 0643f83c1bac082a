"""Taking SQLite's one write lock, so that a writer who cannot wait goes next, whichever process has it now.

SQLite's own waiting sleeps ever longer between tries, and a busy run takes the lock again before the sleeper wakes.
"""

import mmap
import sqlite3
import struct
import time
from pathlib import Path

BUSY_SECONDS = 30
_POLL_SECONDS = 0.0005
# A claim lapses by itself, so a process that dies with one holds nobody up.
_CLAIM, _CLAIM_SECONDS = struct.Struct("d"), 0.05


class Turns:
    def __init__(self, path: Path) -> None:
        with path.open("a+b", buffering=0) as file:
            file.write(bytes(max(_CLAIM.size - file.tell(), 0)))
            self._shared = mmap.mmap(file.fileno(), _CLAIM.size)

    def begin(self, driver: sqlite3.Connection, asked_at: float, *, urgent: bool) -> None:
        """Writers who queued behind a locked database give up together, not one wait after another."""
        started = time.monotonic()
        driver.execute("PRAGMA busy_timeout=0")
        try:
            while not self._try(driver, urgent, is_last=time.monotonic() - asked_at > BUSY_SECONDS):
                time.sleep(_POLL_SECONDS + (time.monotonic() - started) / 50)
        finally:
            driver.execute(f"PRAGMA busy_timeout={1000 * BUSY_SECONDS}")
            if urgent:
                _CLAIM.pack_into(self._shared, 0, 0)

    def close(self) -> None:
        self._shared.close()

    def _try(self, driver: sqlite3.Connection, urgent: bool, is_last: bool) -> bool:
        if urgent:
            _CLAIM.pack_into(self._shared, 0, time.time())
        elif abs(time.time() - _CLAIM.unpack_from(self._shared)[0]) < _CLAIM_SECONDS and not is_last:
            return False
        try:
            driver.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if is_last or not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
            return False
        return True
