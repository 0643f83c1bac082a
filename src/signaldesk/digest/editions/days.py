"""A day's editions as one list, with what the reader has made of each story."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.paging import Page, Paging
from signaldesk.digest.config import Config
from signaldesk.digest.editions import store
from signaldesk.digest.editions.store import edition_items, editions
from signaldesk.digest.models import FailingSource, RisingTerm, Story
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


def day(conn: Connection, config: Config, asked: datetime.date | None, queue: Queue, paging: Paging) -> Day:
    date, c = store.find(conn, day=asked).date, editions.c
    # Left as plain data, since a day may have thousands of stories and a page shows few.
    contents = list(conn.scalars(sa.select(c.content).where(c.date == date).order_by(c.id)))
    sections = defaultdict(list)
    for content in contents:
        for section in content["sections"]:
            sections[section["key"]] += section["stories"]
    queues: dict[Queue, list[tuple[str, Any]]] = {
        "keep": [(key, story) for key in config.section_order for story in sections[key]],
        "review": [("review", story) for content in contents for story in content["review"]],
    }
    shown = queues[queue][paging.offset : paging.offset + paging.limit]
    return Day(
        entries=_entries(conn, date, shown),
        totals={name: len(stories) for name, stories in queues.items()},
        titles=config.sections,
        date=date,
        earlier=conn.scalar(sa.select(sa.func.max(c.date)).where(c.date < date)),
        later=conn.scalar(sa.select(sa.func.min(c.date)).where(c.date > date)),
        editions=[_issued(conn, content) for content in contents],
        failing_sources=contents[-1]["failing_sources"],
        rising_terms=contents[-1]["rising_terms"],
    )


def listed(conn: Connection, paging: Paging) -> Page[Listed]:
    c = editions.c
    query = sa.select(c.date, sa.func.count().label("editions"), sa.func.sum(c.kept).label("kept")).group_by(c.date)
    rows, total = paging.of(conn, query.order_by(c.date.desc()))
    return Page(items=[Listed(**row._mapping) for row in rows], total=total)


def _entries(conn: Connection, date: str, shown: Sequence[tuple[str, Any]]) -> list[Entry]:
    ids, at = [story["item_id"] for _, story in shown], edition_items.c
    same = (run_items.c.run_id == at.run_id) & (run_items.c.position == at.position)
    query = sa.select(at.item_id, run_items.c.verdict).join_from(edition_items, run_items, same)
    rules = {row.item_id: row.verdict["matches"] for row in conn.execute(query.where(at.item_id.in_(ids)))}
    opinions, notes = feedback.opinions(conn, ids), progress.notes(conn, date)
    return [
        Entry(
            story=story,
            section=section,
            rules=rules.get(story["item_id"], []),
            opinion=opinions.get(story["item_id"]),
            note=notes.get(story["number"]),
        )
        for section, story in shown
    ]


def _issued(conn: Connection, content: Any) -> Issued:
    stories = (*(story for section in content["sections"] for story in section["stories"]), *content["review"])
    numbers, by_destination = [story["number"] for story in stories], defaultdict(list)
    for row in store.sends(conn, store.edition_sends.c.edition_id == content["id"]):
        by_destination[row.destination].append(row.send_id)
    deliveries = [
        Delivery(destination=name, edition_id=content["id"], send_ids=ids).given([*outbox.by_id(conn, ids).values()])
        for name, ids in by_destination.items()
    ]
    return Issued(
        id=content["id"], created_at=content["created_at"], first=min(numbers), last=max(numbers), deliveries=deliveries
    )
