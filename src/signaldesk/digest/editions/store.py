"""Frozen editions, what went into them, and where they went."""

import datetime
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, batches, metadata, upsert
from signaldesk.core.errors import NotFound
from signaldesk.digest.models import Edition
from signaldesk.outbox.store import outbox
from signaldesk.reader.runs.store import runs

Approval = Literal["awaited", "given"]

editions = sa.Table(
    "editions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("date", sa.Text, nullable=False, index=True),
    sa.Column("kept", sa.Integer, nullable=False),
    sa.Column("approval", sa.Text),  # null until a destination needs it
    sa.Column("content", Json, nullable=False),  # the internal form
)

# The consumed runs that publishing has dealt with.
edition_runs = sa.Table(
    "edition_runs",
    metadata,
    sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("edition_id", sa.Integer, sa.ForeignKey("editions.id")),  # null if too old for the first edition
)

edition_items = sa.Table(
    "edition_items",
    metadata,
    sa.Column("item_id", sa.Text, primary_key=True),
    sa.Column("edition_id", sa.Integer, sa.ForeignKey("editions.id"), nullable=False, index=True),
    sa.Column("number", sa.Integer),  # null for another report of a story's event
    sa.Column("run_id", sa.Text, nullable=False),
    sa.Column("position", sa.Integer, nullable=False),
)

edition_sends = sa.Table(
    "edition_sends",
    metadata,
    sa.Column("edition_id", sa.Integer, sa.ForeignKey("editions.id"), primary_key=True),
    sa.Column("send_id", sa.Integer, sa.ForeignKey("outbox.id"), primary_key=True),
    sa.Column("destination", sa.Text, nullable=False),
)


def add(conn: Connection, edition: Edition, items: Sequence[Mapping[str, object]]) -> None:
    conn.execute(editions.insert().values(id=edition.id, date=edition.date, kept=len(edition.kept), content=edition))
    conn.execute(edition_items.insert(), [{**item, "edition_id": edition.id} for item in items])


def add_runs(conn: Connection, run_ids: Collection[str], edition_id: int | None) -> None:
    if run_ids:
        conn.execute(edition_runs.insert(), [{"run_id": run_id, "edition_id": edition_id} for run_id in run_ids])


def last_id(conn: Connection) -> int:
    """0 while there is no edition."""
    return conn.scalar(sa.select(sa.func.max(editions.c.id))) or 0


def find(conn: Connection, edition_id: int | None = None, day: datetime.date | None = None) -> Any:
    """The id and date of the latest edition that fits."""
    date = day.isoformat() if day else None
    wanted = {name: value for name, value in {"id": edition_id, "date": date}.items() if value is not None}
    latest = sa.select(editions.c.id, editions.c.date).order_by(editions.c.id.desc()).limit(1)
    if found := conn.execute(latest.filter_by(**wanted)).first():
        return found
    if (last := conn.execute(latest).first()) is None:
        raise NotFound("No edition has been published yet. Use `signaldesk digest publish`, or publish_digest.")
    asked = f"{edition_id or ''} {f'of {date}' if date else ''}".strip()
    raise NotFound(f"There is no edition {asked}. The latest is edition {last.id}, of {last.date}.")


def load(conn: Connection, *conditions: sa.ColumnElement[bool], most: int | None = None) -> list[Edition]:
    """Oldest first. With `most`, only the latest so many."""
    query = sa.select(editions.c.content).where(*conditions).order_by(editions.c.id.desc()).limit(most)
    return [Edition.model_validate(content) for content in conn.scalars(query)][::-1]


def get(conn: Connection, edition_id: int) -> Edition:
    return load(conn, editions.c.id == edition_id)[0]


def unpublished_runs(conn: Connection) -> list[Any]:
    """Oldest first."""
    is_new = ~sa.exists().where(edition_runs.c.run_id == runs.c.id)
    query = sa.select(runs.c.id, runs.c.date, runs.c.payload_at, runs.c.stats)
    return list(conn.execute(query.where(runs.c.mark_read, runs.c.payload_at > 0, is_new).order_by(runs.c.payload_at)))


def edition_of_run(conn: Connection, run_id: str) -> int | None:
    return conn.execute(sa.select(edition_runs.c.edition_id).filter_by(run_id=run_id)).scalar_one_or_none()


def published(conn: Connection, item_ids: Sequence[str]) -> set[str]:
    item_id = edition_items.c.item_id
    return {
        found for batch in batches(item_ids) for found in conn.scalars(sa.select(item_id).where(item_id.in_(batch)))
    }


def numbered(conn: Connection, date: str) -> dict[int, Any]:
    """Where the item behind each of a day's numbers is."""
    query = sa.select(edition_items).join(editions).where(editions.c.date == date, edition_items.c.number > 0)
    return {row.number: row for row in conn.execute(query)}


def ids(conn: Connection, *conditions: sa.ColumnElement[bool]) -> list[int]:
    return list(conn.scalars(sa.select(editions.c.id).where(*conditions).order_by(editions.c.id)))


def set_approval(conn: Connection, edition_id: int, approval: Approval) -> None:
    conn.execute(editions.update().filter_by(id=edition_id).values(approval=approval))


def add_sends(conn: Connection, edition_id: int, destination: str, send_ids: Sequence[int]) -> None:
    if rows := [{"edition_id": edition_id, "destination": destination, "send_id": send_id} for send_id in send_ids]:
        conn.execute(upsert(conn, edition_sends).on_conflict_do_nothing(), rows)


def stuck(conn: Connection, most: int) -> list[int]:
    """The latest editions with a send that failed, or may not have arrived."""
    query = sa.select(edition_sends.c.edition_id).join(outbox).where(outbox.c.status.in_(("failed", "unknown")))
    return sorted(conn.scalars(query.distinct().order_by(edition_sends.c.edition_id.desc()).limit(most)))


def was_sent_to(destination: str) -> sa.ColumnElement[bool]:
    """A condition on editions."""
    return sa.exists().where(edition_sends.c.edition_id == editions.c.id, edition_sends.c.destination == destination)


def sends(conn: Connection, *conditions: sa.ColumnElement[bool]) -> list[Any]:
    """Which outbox row (`send_id`) carried which edition (`edition_id`) to which `destination`, oldest first."""
    return list(conn.execute(sa.select(edition_sends).where(*conditions).order_by(edition_sends.c.send_id)))
