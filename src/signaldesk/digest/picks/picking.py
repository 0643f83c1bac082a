"""A pick is feedback and a note job. A dismissal is only feedback."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.clients.addresses import without_addresses
from signaldesk.core import jobs
from signaldesk.core.db import Json, metadata
from signaldesk.core.errors import InputError, NotFound
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.core.text import one_line
from signaldesk.digest.editions import store as editions
from signaldesk.digest.results import Judged, Numbered, Picked, PickedStory
from signaldesk.notes import writing
from signaldesk.notes.choice import Override, has_model, models_for_notes
from signaldesk.notes.jobs import start
from signaldesk.notes.jobs import store as note_store
from signaldesk.notes.jobs.views import View
from signaldesk.reader import feedback
from signaldesk.reader.models import Extracted
from signaldesk.reader.runs import store as runs
from signaldesk.reader.runs import views

log = logging.getLogger(__name__)
_TIMEOUT = 120

# Given the origin and the outcome of each pick that has an origin, once, in the transaction that ends its job.
Reporter = Callable[[Connection, str, Picked], None]

picks = sa.Table(
    "picks",
    metadata,
    sa.Column("job_id", sa.Text, sa.ForeignKey("jobs.id"), primary_key=True),
    sa.Column("edition_id", sa.Integer, sa.ForeignKey("editions.id"), nullable=False),
    sa.Column("numbers", Json, nullable=False),  # in the order of the job's notes
    sa.Column("origin", sa.Text),
    sa.Column("reported", sa.Boolean, nullable=False),
)


@dataclass(frozen=True)
class Prepared:
    home: Home
    zone: tzinfo
    inputs: note_store.Inputs


def prepare(home: Home, settings: Settings) -> Prepared:
    """All that needs files or settings, so that `pick` needs only its transaction."""
    language = settings.signaldesk_language
    if uses_model := has_model(settings):
        models_for_notes(settings, Override())
    request = note_store.Request(
        extracted_path=None,
        selected_ids=[],
        output_dir=str(home.picked_notes.resolve()),
        upload=settings.ima() is not None,
        timeout_seconds=_TIMEOUT,
        llm_api_url=None,
        llm_model=None,
        llm_api_key_given=False,
    )
    inputs = note_store.Inputs(
        request=request,
        unmatched_ids=[],
        language=language,
        instructions=writing.load_instructions(home, language),
        sealed_override=None,
        uses_model=uses_model,
        folder=home.portable(Path(request.output_dir)),
    )
    return Prepared(home, settings.timezone, inputs)


def pick(
    conn: Connection,
    prepared: Prepared,
    edition_id: int | None,
    numbers: Sequence[int],
    placement: jobs.Placement,
    origin: str | None = None,
    by: str = "operator",
) -> str:
    """Returns the note job's id. A wrong edition or number is refused before anything is written."""
    edition, rows = _resolve(conn, edition_id, numbers)
    entries = []
    for row in rows.values():
        feedback.record(conn, views.candidate(prepared.home, row, []), "pick", by)
        item = row.item | {"source_name": without_addresses(row.item["source_name"])}
        entries.append(Extracted(item=item, article=row.article))
    inputs = prepared.inputs.model_copy(deep=True)
    inputs.request.selected_ids = [row.item_id for row in rows.values()]
    job_id = start.add(conn, prepared.zone, start.Prepared(inputs, entries), placement)
    conn.execute(
        picks.insert().values(job_id=job_id, edition_id=edition.id, numbers=list(rows), origin=origin, reported=False)
    )
    return job_id


def standing(conn: Connection, edition_id: int) -> list[tuple[str, list[int]]]:
    """The origins and numbers of that day's picks which have an origin, and have not failed."""
    that_day = editions.ids(conn, editions.editions.c.date == editions.find(conn, edition_id).date)
    query = sa.select(picks.c.origin, picks.c.numbers).join(jobs.jobs).where(jobs.jobs.c.state != jobs.State.FAILED)
    rows = conn.execute(query.where(picks.c.edition_id.in_(that_day), picks.c.origin.is_not(None)))
    return [(row.origin, row.numbers) for row in rows]


def dismiss(
    conn: Connection, home: Home, edition_id: int | None, numbers: Sequence[int], *, undo: bool = False
) -> Judged:
    """With `undo`, whatever was said of these stories is forgotten, a pick too. Notes stay."""
    edition, rows = _resolve(conn, edition_id, numbers)
    for row in rows.values():
        if undo:
            feedback.forget(conn, row.item_id)
        else:
            feedback.record(conn, views.candidate(home, row, []), "dismiss")
    stories = [Numbered(number=number, item_id=row.item_id, title=row.item["title"]) for number, row in rows.items()]
    return Judged(date=edition.date, stories=stories)


def outcome(conn: Connection, home: Home, job_id: str) -> Picked:
    if (row := conn.execute(sa.select(picks).filter_by(job_id=one_line(job_id, 60))).first()) is None:
        raise NotFound(f"There is no pick '{one_line(job_id, 60)}'.")
    view = View(conn, home, job_id)
    job = view.status()
    stories = [
        PickedStory(
            number=number,
            item_id=item.item_id,
            title=item.title,
            note_path=item.path,
            model=item.model,
            upload=item.upload,
            error=None if item.path else item.error or job.error_summary,
        )
        for number, item in zip(row.numbers, view.items(), strict=True)
    ]
    date = editions.find(conn, row.edition_id).date
    return Picked(
        job_id=job_id, status=job.status, edition_id=row.edition_id, date=date, stories=stories, warnings=job.warnings
    )


def report(conn: Connection, home: Home, job_id: str, reporter: Reporter) -> None:
    """For a note job that is ending. One that is resumed and ends again is not reported again."""
    unreported = picks.update().filter_by(job_id=job_id, reported=False).values(reported=True)
    if (origin := conn.scalar(unreported.returning(picks.c.origin))) is None:
        return
    try:
        with conn.begin_nested():
            reporter(conn, origin, outcome(conn, home, job_id))
    except sa.exc.OperationalError:
        raise  # the whole transaction is tried again
    except Exception:  # or the job could never end, and every look at any job would fail on it
        log.exception("The pick %s was not reported.", job_id)


def _resolve(conn: Connection, edition_id: int | None, numbers: Sequence[int]) -> tuple[Any, dict[int, Any]]:
    """The edition, and by number each story's item with its text. Any number of the edition's day will do."""
    edition = editions.find(conn, edition_id)
    known = editions.numbered(conn, edition.date)
    if not numbers:
        raise InputError("Name at least one story by its number.")
    if unknown := [number for number in numbers if number not in known]:
        listed = ", ".join(map(str, unknown[:10]))
        raise InputError(f"The digest of {edition.date} has no story {listed}. Its numbers run from 1 to {max(known)}.")
    return edition, {
        number: runs.with_texts(conn, known[number].run_id, after=known[number].position - 1, most=1)[0]
        for number in numbers
    }
