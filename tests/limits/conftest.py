import subprocess

import psutil
import pytest

from tests.support.desk import program

CAP = 2**30


@pytest.fixture
def capped(monkeypatch):
    """Each of our programs that a test starts gets 1 GiB, as do the ones that it starts."""
    if not hasattr(psutil.Process, "rlimit"):
        pytest.skip("this system cannot cap another process's memory")

    class Capped(subprocess.Popen):
        def __init__(self, command, **options):
            super().__init__(command, **options)
            if command[0] in (program("signaldesk"), program("summary-mcp")):
                # Not RLIMIT_AS, which also counts what threads reserve and never use.
                psutil.Process(self.pid).rlimit(psutil.RLIMIT_DATA, (CAP, CAP))

    monkeypatch.setattr(subprocess, "Popen", Capped)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each has a buffer of its own
