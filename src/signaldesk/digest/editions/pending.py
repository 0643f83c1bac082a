"""What is not an edition yet, and what else waits for a person."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, get_args

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.home import Home
from signaldesk.core.paging import Paging
from signaldesk.core.settings import Language
from signaldesk.digest.destinations.destination import Destination
from signaldesk.digest.editions import composing, store
from signaldesk.digest.editions.days import Entry, Queue, Stories
from signaldesk.digest.editions.store import editions
from signaldesk.digest.schedule import store as schedule
from signaldesk.reader import ranking
from signaldesk.reader.models import OpenClawCandidateInput as Candidate
from signaldesk.reader.runs import store as runs
from signaldesk.reader.runs import views
from signaldesk.reader.runs.models import RunStatus

_MOST_AWAITED = 5


class Trouble(BaseModel):
    started_at: datetime.datetime
    run_id: str | None
    error: str


class Pending(BaseModel):
    # Consumed stories that no edition has, before reports of one event are put together.
    stories: int
    # Where publishing sends them: at once, and once a person has approved.
    sent_to: list[str]
    held_for: list[str]
    # The latest editions that wait for approval, with their days.
    awaited: dict[int, datetime.date]
    last_run: RunStatus | None
    # Of the last scheduled morning.
    trouble: Trouble | None


def pending(conn: Connection, home: Home, destinations: Sequence[Destination]) -> Pending:
    held_for, morning, c = [one.name for one in destinations if one.needs_approval], schedule.last(conn), editions.c
    awaited = sa.select(c.id, c.date).where(c.approval == "awaited").order_by(c.id.desc()).limit(_MOST_AWAITED)
    return Pending(
        stories=sum(_totals(conn, composing.waiting_runs(conn)[0]).values()),
        sent_to=[one.name for one in destinations if not one.needs_approval],
        held_for=held_for,
        awaited={row.id: row.date for row in conn.execute(awaited)} if held_for else {},
        last_run=next((views.status(home, run) for run in runs.latest(conn, None, 1)), None),
        trouble=Trouble(**morning._mapping) if morning and morning.error else None,
    )


def stories(conn: Connection, composer: composing.Composer, queue: Queue, paging: Paging) -> Stories:
    """Those that wait or, if none does, the last run's. Only the page is composed, so that thousands cost no more."""
    taken, c = composing.waiting_runs(conn)[0], runs.run_items.c
    totals, wanted = _totals(conn, taken), _IS_NEW
    if not any(totals.values()):
        taken, wanted = [run for run in runs.latest(conn, None, 1) if run.payload_at and not run.pruned], sa.true()
        totals = {name: sum(run.stats.get(name, 0) for run in taken) for name in totals}
    # The keys first, since sorting would otherwise carry each row's summary along.
    keys = sa.select(c.run_id, c.position).where(c.run_id.in_([run.id for run in taken]), c.outcome == queue, wanted)
    places = conn.execute(keys.order_by(c.rank, c.run_id).limit(paging.limit).offset(paging.offset))
    positions = defaultdict(list)
    for place in places:
        positions[place.run_id].append(place.position)
    rows = [row for run_id, ones in positions.items() for row in runs.items(conn, run_id, c.position.in_(ones))]
    candidates = [views.candidate(composer.home, row, []) for row in sorted(rows, key=lambda row: row.rank or 0)]
    rules = {row.item_id: row.verdict["matches"] for row in rows}
    entries = _entries(candidates, composer.settings.signaldesk_language, rules)
    return Stories(entries=entries, totals=totals, titles=composer.config.sections)


def of_candidates(candidates: Sequence[Candidate], language: Language, queue: Queue) -> Stories:
    by_queue = {name: [one for one in candidates if one.decision == name] for name in get_args(Queue)}
    totals = {name: len(ones) for name, ones in by_queue.items()}
    return Stories(entries=_entries(by_queue[queue], language, {}), totals=totals)


# A run that includes read items delivers them again.
_IS_NEW: sa.ColumnElement[bool] = ~sa.exists().where(store.edition_items.c.item_id == runs.run_items.c.item_id)


def _totals(conn: Connection, taken: Sequence[Any]) -> dict[Queue, int]:
    c = runs.run_items.c
    query = sa.select(c.outcome, sa.func.count()).where(c.run_id.in_([run.id for run in taken]), _IS_NEW)
    counts = dict(conn.execute(query.group_by(c.outcome)).all())
    return {name: counts.get(name, 0) for name in get_args(Queue)}


def _entries(candidates: Sequence[Candidate], language: Language, rules: dict[str, Any]) -> list[Entry]:
    """They have no numbers yet, nor sections."""
    return [
        Entry(
            story=composing.story_of(one, 0, defaultdict(list), datetime.UTC),
            section="",
            rules=rules.get(one.lead.item_id, []),
        )
        for one in ranking.stories(candidates, language)
    ]
