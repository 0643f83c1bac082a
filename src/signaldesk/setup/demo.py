"""A real run that leaves nothing behind and costs nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from signaldesk.app import App
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.reader.runs import start
from signaldesk.reader.runs.inputs import RunInputs
from signaldesk.reader.runs.models import RunOptions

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
