"""The ledger of messages. One is committed here before anything is done about it."""

import secrets
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.chat.models import Answer, Event, Message
from signaldesk.core.db import Json, metadata, now, upsert

ingest_events = sa.Table(
    "ingest_events",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("channel", sa.Text, nullable=False),
    sa.Column("event_key", sa.Text, nullable=False),
    sa.Column("chat", sa.Text, nullable=False),
    sa.Column("trace_id", sa.Text, nullable=False),
    sa.Column("received_at", sa.Double, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("waiting", sa.Boolean, nullable=False),
    # While earlier messages of its chat may be missing.
    sa.Column("held_until", sa.Double),
    sa.Column("message", Json, nullable=False),
    sa.Column("answer", Json),
    sa.UniqueConstraint("channel", "event_key"),
    sa.Index("ix_ingest_events_waiting", "waiting", "chat", "id"),
)

_c = ingest_events.c
_IS_WAITING = _c.waiting == sa.true()
_BY_KEY = sa.select(_c.id).where(_c.channel == sa.bindparam("channel"), _c.event_key == sa.bindparam("event_key"))
_EVENTS = sa.select(*_c["id", "trace_id", "received_at", "attempts", "held_until", "message"])
_HEAD = _EVENTS.where(_IS_WAITING, _c.chat == sa.bindparam("chat")).order_by(_c.received_at, _c.id).limit(1)
_UPDATE = ingest_events.update().where(_c.id == sa.bindparam("event"))
_WAITING_CHATS = sa.select(_c.chat).where(_IS_WAITING).distinct()
_HOLD_SECONDS = 60  # should nobody come to release it


def accept(conn: Connection, message: Message, *, held: bool = False) -> int:
    """A message that was seen before keeps its first id, and its first text."""
    key = {"channel": message.channel, "event_key": message.key}
    at = now(conn)
    row = {"chat": message.chat, "trace_id": secrets.token_hex(8), "message": message, "attempts": 0, "waiting": True}
    times = {"received_at": message.sent_at or at, "held_until": at + _HOLD_SECONDS if held else None}
    conn.execute(upsert(conn, ingest_events).on_conflict_do_nothing(), {**key, **row, **times})
    return int(conn.execute(_BY_KEY, key).scalar_one())


def has(conn: Connection, channel: str, key: str) -> bool:
    return conn.execute(_BY_KEY, {"channel": channel, "event_key": key}).first() is not None


def release(conn: Connection, chat: str) -> None:
    conn.execute(ingest_events.update().where(_IS_WAITING, _c.chat == chat).values(held_until=None))


def head(conn: Connection, chat: str) -> Event | None:
    """The earliest that waits, unless it is held."""
    row = conn.execute(_HEAD, {"chat": chat}).first()
    return _event(row) if row and not (row.held_until and row.held_until > now(conn)) else None


def amend(conn: Connection, event: Event) -> None:
    conn.execute(_UPDATE, {"event": event.id, "message": event.message})


def get(conn: Connection, event_id: int) -> Event:
    return _event(conn.execute(_EVENTS.where(_c.id == event_id)).one())


def before(conn: Connection, event: Event) -> Message | None:
    earlier = sa.select(_c.message).where(_c.waiting == sa.false(), _c.chat == event.message.chat, _c.id < event.id)
    stored = conn.scalar(earlier.order_by(_c.id.desc()).limit(1))
    return Message.model_validate(stored) if stored else None


def is_group(conn: Connection, chat: str) -> bool:
    """Only a group has messages that are not addressed to us."""
    overheard = _c.message["addressed"].as_boolean() == sa.false()
    return (
        conn.scalar(sa.select(_c.id).where(_c.waiting == sa.false(), _c.chat == chat, overheard).limit(1)) is not None
    )


def _event(row: Any) -> Event:
    return Event(row.id, row.trace_id, row.received_at, row.attempts, Message.model_validate(row.message))


def waiting_chats(conn: Connection) -> list[str]:
    return list(conn.scalars(_WAITING_CHATS))


def count_attempt(conn: Connection, event: Event) -> None:
    conn.execute(_UPDATE, {"event": event.id, "attempts": event.attempts + 1})


def finish(conn: Connection, event: Event, answer: Answer) -> None:
    conn.execute(_UPDATE, {"event": event.id, "waiting": False, "answer": answer})


def answer(conn: Connection, event_id: int) -> Answer | None:
    stored = conn.scalar(sa.select(_c.answer).where(_c.id == event_id))
    return Answer.model_validate(stored) if stored else None
