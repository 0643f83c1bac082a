"""A day's editions as one list, with what the reader has made of each story."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel
from pydantic_core import to_json
from sqlalchemy import Connection

from signaldesk.core.db import Database
from signaldesk.core.paging import Page, Paging
from signaldesk.digest.config import Config
from signaldesk.digest.editions import store
from signaldesk.digest.editions.store import edition_items, editions
from signaldesk.digest.models import Edition, FailingSource, RisingTerm, Story
from signaldesk.digest.picks import progress
from signaldesk.digest.results import Delivery
from signaldesk.outbox import store as outbox
from signaldesk.reader import feedback, taste
from signaldesk.reader.runs.store import run_items
from signaldesk.rules.models import RuleMatch

Queue = Literal["keep", "review"]


class Entry(BaseModel):
    story: Story
    section: str
    rules: list[RuleMatch] = []
    opinion: taste.Kind | None = None
    note: progress.PickedNote | None = None


class Stories(BaseModel):
    """One page of one queue."""

    entries: list[Entry]
    totals: dict[Queue, int]
    # The sections' titles, where the user has chosen their own.
    titles: dict[str, str] = {}


class Issued(BaseModel):
    id: int
    created_at: datetime.datetime
    first: int
    last: int
    deliveries: list[Delivery]


class Day(Stories):
    date: datetime.date
    earlier: datetime.date | None
    later: datetime.date | None
    editions: list[Issued]
    failing_sources: list[FailingSource]
    rising_terms: list[RisingTerm]


class Listed(BaseModel):
    date: datetime.date
    editions: int
    kept: int


@dataclass(frozen=True)
class _Packed:
    """An edition whose stories are each left as JSON, since it may have thousands and a page shows few."""

    rest: Edition
    stories: dict[str, list[bytes]]  # by section, and under "review"
    first: int
    last: int


def day(db: Database, config: Config, asked: datetime.date | None, queue: Queue, paging: Paging) -> Day:
    c = editions.c
    with db.reading() as conn:
        date = store.find(conn, day=asked).date
        ids = store.ids(conn, c.date == date)
    packed = {edition_id: _packed(db, edition_id) for edition_id in ids}
    sections: dict[Queue, list[str]] = {"keep": config.section_order, "review": ["review"]}
    queues = {
        name: [(key, story) for key in keys for one in packed.values() for story in one.stories.get(key, ())]
        for name, keys in sections.items()
    }
    shown = [(key, Story.model_validate_json(story)) for key, story in queues[queue][paging.span]]
    latest = packed[ids[-1]].rest
    with db.reading() as conn:
        return Day(
            entries=_entries(conn, date, shown),
            totals={name: len(stories) for name, stories in queues.items()},
            titles=config.sections,
            date=date,
            earlier=conn.scalar(sa.select(sa.func.max(c.date)).where(c.date < date)),
            later=conn.scalar(sa.select(sa.func.min(c.date)).where(c.date > date)),
            editions=[_issued(conn, edition_id, one) for edition_id, one in packed.items()],
            failing_sources=latest.failing_sources,
            rising_terms=latest.rising_terms,
        )


def listed(conn: Connection, paging: Paging) -> Page[Listed]:
    c = editions.c
    query = sa.select(c.date).add_columns(sa.func.count().label("editions"), sa.func.sum(c.kept).label("kept"))
    rows, total = paging.of(conn, query.group_by(c.date).order_by(c.date.desc()))
    return Page(items=[Listed(**row._mapping) for row in rows], total=total)


@lru_cache(maxsize=32)
def _packed(db: Database, edition_id: int) -> _Packed:
    """An edition never changes."""
    with db.reading() as conn:
        content = conn.execute(sa.select(editions.c.content).filter_by(id=edition_id)).scalar_one()
    lists = {section["key"]: section["stories"] for section in content["sections"]} | {"review": content["review"]}
    numbers = [story["number"] for stories in lists.values() for story in stories]
    rest = Edition.model_validate(content | {"sections": [], "review": []})
    return _Packed(rest, {key: list(map(to_json, ones)) for key, ones in lists.items()}, min(numbers), max(numbers))


def _entries(conn: Connection, date: str, shown: Sequence[tuple[str, Story]]) -> list[Entry]:
    ids, at = [story.item_id for _, story in shown], edition_items.c
    same = (run_items.c.run_id == at.run_id) & (run_items.c.position == at.position)
    query = sa.select(at.item_id, run_items.c.verdict).join_from(edition_items, run_items, same)
    rules = {row.item_id: row.verdict["matches"] for row in conn.execute(query.where(at.item_id.in_(ids)))}
    opinions, notes = feedback.opinions(conn, ids), progress.notes(conn, date)
    return [
        Entry(
            story=story,
            section=section,
            rules=rules.get(story.item_id, []),
            opinion=opinions.get(story.item_id),
            note=notes.get(story.number),
        )
        for section, story in shown
    ]


def _issued(conn: Connection, edition_id: int, packed: _Packed) -> Issued:
    by_destination = defaultdict(list)
    for row in store.sends(conn, store.edition_sends.c.edition_id == edition_id):
        by_destination[row.destination].append(row.send_id)
    deliveries = [
        Delivery(destination=name, edition_id=edition_id, send_ids=ids).given([*outbox.by_id(conn, ids).values()])
        for name, ids in by_destination.items()
    ]
    return Issued(
        id=edition_id, created_at=packed.rest.created_at, first=packed.first, last=packed.last, deliveries=deliveries
    )
