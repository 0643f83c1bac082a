"""What the benchmarks share."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from signaldesk.app import App
from signaldesk.core.settings import NAMES
from tests.desk import Desk, program


@contextmanager
def fresh_desk():
    """An empty home, and none of the operator's settings."""
    inherited = {name: value for name, value in os.environ.items() if name not in NAMES}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        own = {"SIGNALDESK_HOME": str(Path(folder, "home"))}
        with patch.dict(os.environ, inherited | own, clear=True), App() as app:
            desk = Desk(app)
            try:
                yield desk
            finally:
                desk.close()


def seconds(work, *arguments, clock=time.perf_counter):
    started = clock()
    work(*arguments)
    return clock() - started


def command(*arguments, name="signaldesk"):
    """The seconds that an installed program takes, from start to exit."""
    line = [program(name), *map(str, arguments)]
    return seconds(lambda: subprocess.run(line, check=True, stdout=subprocess.DEVNULL))
