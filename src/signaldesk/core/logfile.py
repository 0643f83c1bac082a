"""The log, which all of a home's processes write to, and which never outgrows two files."""

import logging
import shutil
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from signaldesk.core.home import Home

MOST_BYTES = 5 * 2**20


class LogFile(logging.Handler):
    def __init__(self, home: Home) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(message)s"))
        self._path, self._turn = home.log, FileLock(home.locks / "log", timeout=0.5, poll_interval=0.002)

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError), ExitStack() as stack:  # a full disk is reported by whatever else it stops
            with suppress(Timeout):  # a frozen process has it
                stack.enter_context(self._turn)
            with self._path.open("ab") as file:
                if file.tell() >= MOST_BYTES:
                    # Not renamed, which Windows refuses while a worker has it as its output.
                    shutil.copyfile(self._path, f"{self._path}.1")
                    file.truncate(0)
                file.write(f"{self.format(record)}\n".encode(errors="backslashreplace"))
