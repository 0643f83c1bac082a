"""An operator's worker keeps the schedule. While nothing is due, that costs one look every few seconds."""

import asyncio
import logging
from typing import TYPE_CHECKING

from signaldesk.app import App
from signaldesk.core.db import now
from signaldesk.core.errors import InputError, explain
from signaldesk.digest.schedule import store
from signaldesk.digest.schedule.timetable import Timetable
from signaldesk.worker.dispatch import in_background

if TYPE_CHECKING:
    from signaldesk.digest.schedule.mornings import Outlets

log = logging.getLogger(__name__)
# Short naps, and not one sleep until it is due: the settings may be edited, and the machine may be suspended.
_IDLE_SECONDS = 5.0
_BUSY_SECONDS = 0.5


def checked(app: App) -> str | None:
    """The schedule in words, if there is one. Whatever would spoil every morning is an error."""
    if (timetable := Timetable.of(settings := app.settings())) is None:
        return None
    from signaldesk.digest.schedule.mornings import read_outlets
    from signaldesk.digest.schedule.options import load_options

    load_options(app.home, settings)
    read_outlets(app.home, settings, None)
    return timetable.describe()


async def keep_schedule(app: App) -> None:
    """Until cancelled."""
    keeper, last_fault = Keeper(app), None
    while True:
        try:
            pause, fault = await asyncio.to_thread(keeper.look), keeper.fault
        except Exception as error:
            pause, fault = _IDLE_SECONDS, explain(error)
        if fault and fault != last_fault:
            log.warning("The schedule: %s", fault)
        last_fault = fault
        await asyncio.sleep(pause)


class Keeper:
    def __init__(self, app: App) -> None:
        self._app = app
        self._settings = app.settings()
        self._timetable: Timetable | None = None
        self._outlets: Outlets | None = None
        self._is_new = True
        # What is wrong with the settings as they now are.
        self.fault: str | None = None

    def look(self) -> float:
        """Does what is due, and returns the seconds until it should be called again."""
        app, timetable = self._app, self._read_timetable()
        with app.db.reading() as conn:
            at, due = now(conn), store.due_at(conn, timetable.key) if timetable else float("inf")
            steps = {morning.step for morning in store.unfinished(conn)}
        if timetable and due is None:
            with app.db.writing() as conn:
                store.lock(conn)
                store.set_due(conn, timetable.key, store.due_at(conn, timetable.key) or timetable.after(now(conn)))
        if due is None:
            return 0
        if not steps and due > at:
            return min(_IDLE_SECONDS, due - at)
        from signaldesk.digest.schedule import mornings

        if timetable and due <= at and "running" not in steps:
            mornings.fire(app.db, app.home, self._settings, timetable, in_background(app), self.fault)
        took_a_step = mornings.advance(app.db, self._read_outlets, in_background(app), overtaken=due <= at)
        return 0 if took_a_step else _BUSY_SECONDS

    def _read_timetable(self) -> Timetable | None:
        """If the settings have been broken, the last good ones serve, so that the next morning can tell of it."""
        try:
            self._settings = self._app.settings()
            timetable, self.fault = Timetable.of(self._settings), None
        except InputError as error:
            self.fault = str(error)
            return self._timetable
        if self._is_new or timetable != self._timetable:
            with self._app.db.writing() as conn:
                store.forget_others(conn, timetable.key if timetable else "")
            self._timetable, self._is_new = timetable, False
            if timetable:
                self._read_outlets()
        return self._timetable

    def _read_outlets(self) -> "Outlets":
        from signaldesk.digest.schedule.mornings import read_outlets

        self._outlets = read_outlets(self._app.home, self._settings, self._outlets)
        return self._outlets
