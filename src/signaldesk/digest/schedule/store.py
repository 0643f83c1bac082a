"""When the schedule is next due, and how far each morning has come. A morning is one firing, at whatever hour."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core import db
from signaldesk.core.db import Json, metadata, upsert

# By line and zone, so that workers whose settings differ do not keep resetting each other's time.
schedules = sa.Table(
    "schedules",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("due_at", sa.Double, nullable=False),
)

mornings = sa.Table(
    "mornings",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("started_at", sa.Double, nullable=False),
    # `running` until its run has ended for good, `sending` until its sends have, then `done`.
    sa.Column("step", sa.Text, nullable=False, index=True),
    sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id")),  # null if it could not start
    sa.Column("waits", Json, nullable=False),  # before each resume that is left
    sa.Column("published", Json),  # the result, less the destinations whose end has been dealt with
    sa.Column("error", sa.Text),
)


def lock(conn: Connection) -> None:
    db.lock(conn, "schedule")


def due_at(conn: Connection, key: str) -> float | None:
    return conn.execute(sa.select(schedules.c.due_at).filter_by(key=key)).scalar_one_or_none()


def set_due(conn: Connection, key: str, at: float) -> None:
    insert = upsert(conn, schedules).values(key=key, due_at=at)
    conn.execute(insert.on_conflict_do_update(index_elements=["key"], set_={"due_at": at}))


def forget_others(conn: Connection, key: str) -> None:
    """Or a line that is taken up again would catch up on the time when it was not wanted."""
    conn.execute(schedules.delete().where(schedules.c.key != key))


def add(conn: Connection, **values: object) -> None:
    conn.execute(mornings.insert().values(step="running", **values))


def update(conn: Connection, morning_id: int, **values: object) -> None:
    conn.execute(mornings.update().filter_by(id=morning_id).values(**values))


def stop_watching(conn: Connection, before: float) -> None:
    conn.execute(mornings.update().filter_by(step="sending").where(mornings.c.started_at < before).values(step="done"))


def unfinished(conn: Connection) -> list[Any]:
    return list(conn.execute(sa.select(mornings).where(mornings.c.step.in_(("running", "sending"))).order_by("id")))


def last(conn: Connection) -> Any:
    query = sa.select(mornings.c.started_at, mornings.c.run_id, mornings.c.error)
    return conn.execute(query.order_by(mornings.c.id.desc()).limit(1)).first()


def last_trouble(conn: Connection) -> str | None:
    morning = last(conn)
    return f"The last scheduled digest had trouble. {morning.error}" if morning and morning.error else None
