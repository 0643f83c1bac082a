"""Signals, the reports behind each, and their projects."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, metadata, now, upsert
from signaldesk.core.errors import NotFound
from signaldesk.office.signals.models import Decision, Noticed, Report, Signal
from signaldesk.office.world.models import LEVELS
from signaldesk.office.world.store import projects

signals = sa.Table(
    "signals",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("priority", sa.Text, nullable=False),
    sa.Column("confidence", sa.Double, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    # The one chat in which it may be shown; null for an article's.
    sa.Column("chat", sa.Text, index=True),
    sa.Column("origin_key", sa.Text, unique=True),
    sa.Column("merged_into", sa.Integer, sa.ForeignKey("signals.id")),
    sa.Column("snoozed_until", sa.Double),
    sa.Column("created_at", sa.Double, nullable=False),
)
signal_reports = sa.Table(
    "signal_reports",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("signal_id", sa.Integer, sa.ForeignKey("signals.id"), nullable=False, index=True),
    sa.Column("work_item_id", sa.Integer, sa.ForeignKey("work_items.id")),
    sa.Column("url", sa.Text),
    sa.Column("text", sa.Text, nullable=False),
)
project_signal_links = sa.Table(
    "project_signal_links",
    metadata,
    sa.Column("signal_id", sa.Integer, sa.ForeignKey("signals.id"), primary_key=True),
    sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True, index=True),
)
signal_decisions = sa.Table(
    "signal_decisions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("signal_id", sa.Integer, sa.ForeignKey("signals.id"), nullable=False, index=True),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("decided_by", sa.Text, nullable=False),
    sa.Column("decided_at", sa.Double, nullable=False),
    sa.Column("undone_by", sa.Text),
    sa.Column("before", Json, nullable=False),
)

_c, _links = signals.c, project_signal_links.c
_COMPARED = 300
_JOINABLE = (
    sa.select(_c.id, _c.title)
    .where(_c.chat == sa.bindparam("chat"), _c.status.not_in(("declined", "converted")), _c.type != "source")
    .order_by(_c.id.desc())
    .limit(_COMPARED)
)


def add(
    conn: Connection, noticed: Noticed, report: Report, *, chat: str | None, origin_key: str | None = None
) -> int | None:
    """None if `origin_key`, which stands for an article or a source, has its signal already."""
    row = {**noticed.model_dump(), "status": "open", "chat": chat, "origin_key": origin_key, "created_at": now(conn)}
    signal_id: int | None = conn.scalar(upsert(conn, signals).on_conflict_do_nothing().returning(_c.id), row)
    if signal_id:
        conn.execute(signal_reports.insert(), {"signal_id": signal_id, **report.model_dump()})
    return signal_id


def join(conn: Connection, signal_id: int, noticed: Noticed, report: Report) -> tuple[int, int]:
    """The signal that the report went to, and how many it now has. A repeat may raise its priority."""
    row = held(conn, signal_id)
    row = held(conn, row.merged_into) if row.merged_into else row
    conn.execute(signal_reports.insert(), {"signal_id": row.id, **report.model_dump()})
    priority = min(row.priority, noticed.priority, key=LEVELS.index)
    update(conn, row.id, priority=priority, confidence=max(row.confidence, noticed.confidence))
    return row.id, conn.execute(sa.select(sa.func.count()).where(signal_reports.c.signal_id == row.id)).scalar_one()


def link(conn: Connection, signal_id: int, project_ids: Iterable[int]) -> None:
    if rows := [{"signal_id": signal_id, "project_id": project_id} for project_id in project_ids]:
        conn.execute(upsert(conn, project_signal_links).on_conflict_do_nothing(), rows)


def joinable(conn: Connection, chat: str) -> Sequence[Any]:
    return conn.execute(_JOINABLE, {"chat": chat}).all()


def listed(
    conn: Connection, *, chat: str | None = None, status: str | None = None, project_id: int | None = None
) -> sa.Select[Any]:
    """Newest first. With `chat`, only what may be shown there."""
    shown = sa.case(((_c.status == "open") & (_c.snoozed_until > now(conn)), "snoozed"), else_=_c.status)
    query = sa.select(*(column for column in _c if column.name != "status"), shown.label("status"))
    if chat:
        query = query.where((_c.chat == chat) | _c.chat.is_(None))
    if project_id:
        query = query.where(_c.id.in_(sa.select(_links.signal_id).filter_by(project_id=project_id)))
    return (query.where(shown == status) if status else query).order_by(_c.id.desc())


def get(conn: Connection, signal_id: int, chat: str | None = None) -> Signal:
    if not (found := describe(conn, conn.execute(listed(conn, chat=chat).where(_c.id == signal_id)).all())):
        raise NotFound(f"There is no signal {signal_id}.")
    return found[0]


def describe(conn: Connection, rows: Sequence[Any]) -> list[Signal]:
    ids, names, reports = [row.id for row in rows], defaultdict(list), defaultdict(list)
    for signal_id, name in conn.execute(
        sa.select(_links.signal_id, projects.c.name).join(projects).where(_links.signal_id.in_(ids))
    ):
        names[signal_id].append(name)
    for report in conn.execute(
        sa.select(signal_reports).where(signal_reports.c.signal_id.in_(ids)).order_by(signal_reports.c.id)
    ):
        reports[report.signal_id].append(Report(**report._mapping))
    decisions = defaultdict(list)
    for made in conn.execute(sa.select(signal_decisions).where(signal_decisions.c.signal_id.in_(ids)).order_by("id")):
        decisions[made.signal_id].append(Decision(**made._mapping))
    return [
        Signal(**row._mapping, projects=names[row.id], reports=reports[row.id], decisions=decisions[row.id])
        for row in rows
    ]


def held(conn: Connection, signal_id: int) -> Any:
    if (row := conn.execute(sa.select(signals).where(_c.id == signal_id).with_for_update()).first()) is None:
        raise NotFound(f"There is no signal {signal_id}.")
    return row


def update(conn: Connection, signal_id: int, **values: object) -> None:
    conn.execute(signals.update().where(_c.id == signal_id).values(**values))
