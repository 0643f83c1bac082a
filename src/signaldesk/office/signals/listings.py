"""Signals as the operator sifts them."""

from datetime import datetime
from typing import Annotated

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, Field
from sqlalchemy import Connection

from signaldesk.chat.inbox import ingest_events
from signaldesk.core.paging import Page, Paging
from signaldesk.core.text import printable
from signaldesk.office.language.matching import sharing, wording
from signaldesk.office.signals import store
from signaldesk.office.signals.models import Report, Signal, SignalStatus, SignalType
from signaldesk.office.signals.store import signals
from signaldesk.office.work.store import work_items
from signaldesk.office.world.models import Id, Level

_c = signals.c
_COMPARED = 300


class Sieve(BaseModel):
    status: SignalStatus | None = None
    type: SignalType | None = None
    priority: Level | None = None
    project: Id | None = None
    q: Annotated[str, Field(max_length=200), AfterValidator(printable)] = ""


class Reporter(BaseModel):
    sender: str
    received_at: datetime


def page(conn: Connection, paging: Paging, sieve: Sieve) -> Page[Signal]:
    query = store.listed(conn, status=sieve.status, project_id=sieve.project).where(
        *(_c[name] == value for name, value in sieve.model_dump(include={"type", "priority"}).items() if value),
        *(_c.title.icontains(word, autoescape=True) for word in sieve.q.split()),
    )
    rows, total = paging.of(conn, query)
    return Page(items=store.describe(conn, rows), total=total)


def counts(conn: Connection) -> dict[str, int]:
    """By status."""
    shown = store.listed(conn).order_by(None).subquery().c.status
    return dict(conn.execute(sa.select(shown, sa.func.count()).group_by(shown)).all())


def reporters(conn: Connection, reports: list[Report]) -> dict[int, Reporter]:
    """By work item."""
    query = sa.select(*work_items.c["id", "sender"], ingest_events.c.received_at).join(ingest_events)
    rows = conn.execute(query.where(work_items.c.id.in_([report.work_item_id for report in reports])))
    return {row.id: Reporter(**row._mapping) for row in rows}


def alike(conn: Connection, signal: Signal, words: str = "", most: int = 8) -> list[Signal]:
    """Those that it could be merged into: the latest whose titles hold `words`, or else resemble its own."""
    query = store.listed(conn).where(_c.id != signal.id, _c.merged_into.is_(None))
    if (number := words.strip().lstrip("#＃Ss")).isdecimal() and len(number) < 10:
        query = query.where((_c.id == int(number)) | _c.title.contains(number))
    else:
        query = query.where(*(_c.title.icontains(word, autoescape=True) for word in words.split()))
    rows, own = conn.execute(query.limit(_COMPARED)).all(), wording(signal.title)
    near = rows if words.strip() else sharing(signal.title, rows, lambda row: row.title)
    best = sorted(near, key=lambda row: (str(row.id) != number, -own.share_in(wording(row.title))))
    return store.describe(conn, best[:most])
