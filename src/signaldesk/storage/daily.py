"""Pruning once a day, in whichever of a home's processes finds it due. Nothing heavy is loaded until then."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from filelock import FileLock, Timeout

from signaldesk.core.db import Database
from signaldesk.core.errors import explain
from signaldesk.core.files import write_new
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings

log = logging.getLogger(__name__)
_EVERY_SECONDS = 20 * 3600  # less than a day, or a daily command would miss every other turn
_MOST_SECONDS = 2  # a backlog is left to the next call


def prune_if_due(db: Database, home: Home, settings: Callable[[], Settings]) -> None:
    """It never fails its caller. A home's first turn comes a day after its first use, or its restoring."""
    try:
        if write_new(home.last_pruned, b"") or abs(time.time() - home.last_pruned.stat().st_mtime) < _EVERY_SECONDS:
            return
        from signaldesk.storage.pruning import prune

        with suppress(Timeout), FileLock(home.locks / "pruning", timeout=0):
            if prune(db, home, settings().signaldesk_keep_days, seconds=_MOST_SECONDS).is_complete:
                home.last_pruned.touch()
    except Exception as error:
        log.warning("Pruning stopped, and is tried again later. %s", explain(error))
