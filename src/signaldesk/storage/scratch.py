"""A home within the home, for a database on its way into a backup or out of one."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock

from signaldesk.core.home import Home


@contextmanager
def scratch(home: Home) -> Iterator[Home]:
    """One at a time, so that the next clears away what a killed one left."""
    home.create()
    inner = Home(home.locks / "scratch")
    with FileLock(home.locks / "backup"):
        shutil.rmtree(inner.root, ignore_errors=True)
        try:
            inner.create()
            yield inner
        finally:
            shutil.rmtree(inner.root, ignore_errors=True)
