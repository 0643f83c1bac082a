"""A real run that leaves nothing behind and costs nothing."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from signaldesk.app import App
from signaldesk.core.errors import ServiceError
from signaldesk.core.home import Home
from signaldesk.core.settings import Language, Settings
from signaldesk.reader.runs import start
from signaldesk.reader.runs.inputs import RunInputs
from signaldesk.reader.runs.models import Payload, RunOptions

_SAMPLES = Path(__file__).parent / "samples"
# All that the demo takes from the user's settings: no model to pay, and no database to write to.
_BORROWED = {"signaldesk_language", "signaldesk_timezone", "signaldesk_allow_hosts"}


@contextmanager
def throwaway(own: App, feeds: Sequence[str]) -> Iterator[tuple[App, RunInputs]]:
    settings = Settings.model_validate(own.settings().model_dump(include=_BORROWED, by_alias=True, exclude_none=True))
    with (
        TemporaryDirectory(prefix="signaldesk-", ignore_cleanup_errors=True) as folder,
        App(Home(Path(folder)), settings) as app,
    ):
        yield (
            app,
            start.prepare(
                app.db,
                app.home,
                settings,
                RunOptions(timeout_seconds=20),
                feeds=feeds or [str(_SAMPLES / "feeds.opml")],
                context=None if feeds else _SAMPLES / "interests.json",
            ),
        )


@cache
def sample_payload(home: Home, language: Language) -> Payload:
    """Made by another process, so that a server need not load all that a run needs."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", "signaldesk", "demo", "--payload"],
        env={**os.environ, "SIGNALDESK_HOME": str(home.root), "SIGNALDESK_LANGUAGE": language},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise ServiceError("The samples could not be run. `signaldesk demo` says why.")
    return Payload.model_validate_json(done.stdout)
