"""The use cases of picks, for the faces that have no transaction of their own."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date

from signaldesk.core.db import Database
from signaldesk.core.errors import InputError, NotFound
from signaldesk.core.home import Home
from signaldesk.core.jobs import Placement
from signaldesk.core.settings import Settings
from signaldesk.digest.editions import store as editions
from signaldesk.digest.picks import numbers, picking, progress
from signaldesk.digest.results import Judged, Picked
from signaldesk.notes.jobs.queries import NoteJobs
from signaldesk.reader import feedback

Typed = str | Iterable[str | int]


class Picks:
    def __init__(self, db: Database, home: Home, settings: Callable[[], Settings]) -> None:
        self._db, self._home, self._settings = db, home, settings

    def start(self, typed: Typed, edition_id: int | None, day: date | None, placement: Placement) -> str:
        chosen, prepared = numbers.parse(typed), picking.prepare(self._home, self._settings())
        with self._db.writing() as conn:
            return picking.pick(conn, prepared, editions.find(conn, edition_id, day).id, chosen, placement)

    def outcome(self, job_id: str) -> Picked:
        with suppress(InputError):  # then it is no pick either
            NoteJobs(self._db, self._home).status(job_id)  # which gives this home the notes
        with self._db.reading() as conn:
            return picking.outcome(conn, self._home, job_id)

    def note(self, day: date, number: int) -> progress.PickedNote:
        with self._db.reading() as conn:
            if (found := progress.notes(conn, day.isoformat()).get(number)) is None:
                raise NotFound(f"Story {number} of {day} has not been picked.")
        return found.model_copy(update={"path": found.path and str(self._home.here(found.path))})

    def opinion(self, day: date, number: int) -> str | None:
        with self._db.reading() as conn:
            story = editions.numbered(conn, day.isoformat()).get(number)
            return story and feedback.opinions(conn, [story.item_id]).get(story.item_id)

    def dismiss(self, typed: Typed, edition_id: int | None, day: date | None, *, undo: bool) -> Judged:
        chosen = numbers.parse(typed)
        with self._db.writing() as conn:
            return picking.dismiss(conn, self._home, editions.find(conn, edition_id, day).id, chosen, undo=undo)
