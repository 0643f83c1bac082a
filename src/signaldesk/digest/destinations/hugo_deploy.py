"""Running the operator's deploy command. Nothing from an article is in its line or its environment."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

from signaldesk.clients.addresses import veiled
from signaldesk.core import settings
from signaldesk.core.errors import ServiceError
from signaldesk.core.text import decode, one_line

_TAIL_BYTES = 4000


async def deploy(command: str, site: Path, variables: dict[str, str], timeout: float, log: Path) -> None:
    # A file, not a pipe, which a daemon that the command starts would hold open.
    with log.open("w+b") as output:
        process = _start(command, site, variables, output)
        try:
            async with asyncio.timeout(timeout):
                while process.poll() is None:  # noqa: ASYNC110 - not every event loop on Windows can await a process
                    await asyncio.sleep(0.02)
            fault = f"ended with code {process.returncode}" if process.returncode else None
        except TimeoutError:
            fault = f"was stopped after {timeout:g} s (hugo.deploy_timeout_seconds)"
        finally:
            if process.poll() is None:
                _stop(process)
        if fault:
            raise ServiceError(f"The page is written, but the deploy command {fault}. {_tail(output)}See {log}.")


def _start(command: str, site: Path, variables: dict[str, str], output: IO[bytes]) -> "subprocess.Popen[bytes]":
    environment = {name: value for name, value in os.environ.items() if name not in settings.NAMES}
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        command,
        shell=True,
        cwd=site,
        env={"GIT_TERMINAL_PROMPT": "0", **environment, **variables},
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
        creationflags=flags,
    )


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """With all that it started: the shell alone would leave its children running."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _tail(output: IO[bytes]) -> str:
    """Its last words, less what may be a secret: a git remote's address often holds a token."""
    output.seek(max(0, output.seek(0, os.SEEK_END) - _TAIL_BYTES))
    text = veiled(re.sub(r"\x1b\[[\d;]*m", "", decode(output.read())))
    for name, value in os.environ.items():
        if len(value) > 5 and re.search("KEY|TOKEN|SECRET|PASS", name.upper()):
            text = text.replace(value, "…")
    last = one_line(" ".join(text.strip().splitlines()[-3:]), 400)
    return f"It said: {last} " if last else ""
