"""The outbox's rows."""

from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, batches, metadata, now, upsert
from signaldesk.core.errors import InputError, NotFound
from signaldesk.outbox.models import UNFINISHED, Send, Sends

outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("channel", sa.Text, nullable=False),
    sa.Column("destination", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("last_error", sa.Text),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("due_at", sa.Double, nullable=False),
    sa.Column("in_doubt_since", sa.Double),
    sa.Column("checkpoint", Json),
    sa.Column("receipt", Json),
    sa.Column("payload", Json, nullable=False),
    sa.UniqueConstraint("channel", "destination", "key"),
    sa.Index("ix_outbox_status", "status", "channel", "destination", "id"),
)

_SENDS = sa.select(*(outbox.c[name] for name in Send.model_fields))
_IS_UNFINISHED = outbox.c.status.in_(UNFINISHED)
_UPDATE = outbox.update().where(outbox.c.id == sa.bindparam("send"))
_IDENTITY = ("channel", "destination", "key")
_ID = sa.select(outbox.c.id).where(*(outbox.c[name] == sa.bindparam(name) for name in _IDENTITY))
_OLDEST = sa.select(sa.func.min(outbox.c.id)).where(_IS_UNFINISHED)
_HEAD = sa.select(outbox).where(
    outbox.c.id == _OLDEST.where(*(outbox.c[name] == sa.bindparam(name) for name in _IDENTITY[:2])).scalar_subquery()
)
_HEADS = sa.select(
    *outbox.c["id", "channel", "destination"], (outbox.c.due_at - sa.bindparam("now")).label("due")
).where(outbox.c.id.in_(_OLDEST.group_by(outbox.c.channel, outbox.c.destination)))


def enqueue(conn: Connection, channel: str, destination: str, key: str, subject: str, payload: object) -> int:
    """Call it in the transaction that causes the send. A key is sent once; asking again revives only a failure."""
    at = now(conn)
    fresh = {"subject": subject, "payload": payload, "status": "pending", "attempts": 0, "due_at": at}
    identity = {"channel": channel, "destination": destination, "key": key}
    insert = upsert(conn, outbox).on_conflict_do_nothing()
    is_new = conn.execute(insert.returning(outbox.c.id), {**identity, **fresh, "created_at": at}).first()
    if is_new:
        return int(is_new.id)
    conn.execute(outbox.update().filter_by(**identity, status="failed").values(**fresh))
    return int(conn.execute(_ID, identity).scalar_one())


def get(conn: Connection, send_id: int) -> Any:
    return conn.execute(sa.select(outbox).filter_by(id=send_id)).one()


def status(conn: Connection, send_id: int) -> str | None:
    found: str | None = conn.scalar(sa.select(outbox.c.status).filter_by(id=send_id).with_for_update())
    return found


def last_error(conn: Connection, channel: str) -> str | None:
    """Of the newest send that has one and has not arrived."""
    stuck = sa.select(outbox.c.last_error).where(outbox.c.status.in_(("retrying", "failed", "unknown")))
    error: str | None = conn.scalar(stuck.filter_by(channel=channel).order_by(outbox.c.id.desc()).limit(1))
    return error


def find(conn: Connection, channel: str, destination: str, key: str) -> Any:
    return conn.execute(sa.select(outbox).filter_by(channel=channel, destination=destination, key=key)).first()


def retry(conn: Connection, send_id: int) -> None:
    """A person's decision, so it also covers a send whose outcome is unknown."""
    if (found := status(conn, send_id)) is None:
        raise NotFound(f"There is no send {send_id}. `signaldesk outbox list` gives the ids.")
    if found == "sent":
        raise InputError(f"Send {send_id} has arrived, and is not sent twice.")
    if found != "sending":
        settled = {"in_doubt_since": None} if found == "unknown" else {}
        update(conn, send_id, status="pending", attempts=0, due_at=now(conn), **settled)


def hasten(conn: Connection, channel: str) -> None:
    """The service is known to be back, so its sends need not sit out their waits."""
    conn.execute(outbox.update().filter_by(status="retrying", channel=channel).values(due_at=now(conn)))


def withdraw(conn: Connection, send_id: int, reason: str) -> None:
    """A send that is no longer wanted, unless it is under way or has ended."""
    is_waiting = outbox.c.status.in_(("pending", "retrying"))
    conn.execute(outbox.update().where(outbox.c.id == send_id, is_waiting).values(status="failed", last_error=reason))


def series(conn: Connection, channel: str, destination: str, key: str) -> list[Any]:
    """The payloads of `key/1`, `key/2` and so on. What was once split must be sent as it was, or parts would repeat."""
    payloads: list[Any] = []
    while row := find(conn, channel, destination, f"{key}/{len(payloads) + 1}"):
        payloads.append(row.payload)
    return payloads


def update(conn: Connection, send_id: int, **values: object) -> None:
    conn.execute(_UPDATE, {"send": send_id, **values})


def heads(conn: Connection) -> list[Any]:
    """Each destination's oldest unfinished send, with the seconds until it is `due`. Later ones wait for it."""
    return list(conn.execute(_HEADS, {"now": now(conn)}))


def head(conn: Connection, channel: str, destination: str) -> Any:
    """The destination's oldest unfinished send, if it is due."""
    row = conn.execute(_HEAD, {"channel": channel, "destination": destination}).first()
    return row if row and row.due_at <= now(conn) else None


def unfinished(conn: Connection, ids: Collection[int] | None = None) -> list[Any]:
    rows = conn.execute(sa.select(outbox.c.id, outbox.c.channel, outbox.c.destination).where(_IS_UNFINISHED))
    return [row for row in rows if ids is None or row.id in ids]


def by_id(conn: Connection, ids: Sequence[int]) -> dict[int, Send]:
    rows = (row for batch in batches(ids) for row in conn.execute(_SENDS.where(outbox.c.id.in_(batch))))
    return {row.id: Send.model_validate(row, from_attributes=True) for row in rows}


def latest(conn: Connection, limit: int, *, unsent: bool) -> Sends:
    query = _SENDS.order_by(outbox.c.id.desc()).limit(limit)
    rows = conn.execute(query.where(outbox.c.status != "sent") if unsent else query)
    return Sends(items=[Send.model_validate(row, from_attributes=True) for row in rows])


def count_unsent(conn: Connection) -> int:
    return conn.scalar(sa.select(sa.func.count()).where(outbox.c.status != "sent")) or 0


def checkpoints(conn: Connection, channel: str) -> list[dict[str, Any]]:
    saved = outbox.c.checkpoint
    return list(conn.scalars(sa.select(saved).where(outbox.c.channel == channel, saved.is_not(None))))
