"""What the bot remembers: who it is, how far it has read each chat, and which messages are its own."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, lock, metadata, now, upsert

# One row, from the first connection on.
feishu_bot = sa.Table(
    "feishu_bot",
    metadata,
    sa.Column("app_id", sa.Text, primary_key=True),
    sa.Column("open_id", sa.Text, nullable=False),
    # Nothing earlier is ever fetched.
    sa.Column("started_at", sa.Double, nullable=False),
    # The last moment at which a connection is known to have worked.
    sa.Column("alive_at", sa.Double, nullable=False),
    # From when a group, or a direct chat, that is not in `feishu_chats` may have unseen messages.
    sa.Column("groups_cursor", sa.Double),
    sa.Column("directs_cursor", sa.Double),
)
feishu_chats = sa.Table(
    "feishu_chats",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("is_direct", sa.Boolean, nullable=False),
    # From when it may have unseen messages. Null while it has none.
    sa.Column("cursor", sa.Double),
    sa.Column("active_at", sa.Double, nullable=False),
    # When each of its latest threads was last written in. History does not list their replies with the chat.
    sa.Column("threads", Json, nullable=False),
)
feishu_sent = sa.Table(
    "feishu_sent",
    metadata,
    sa.Column("message_id", sa.Text, primary_key=True),
    sa.Column("send_id", sa.Integer, sa.ForeignKey("outbox.id"), nullable=False, index=True),
    sa.Column("about", sa.Text),
    sa.Column("is_card", sa.Boolean, nullable=False),
)

_OVERLAP = 60  # seconds. An event may have been on its way when the last pong came
_MOST_THREADS = 10
_chats = feishu_chats.c
_CHAT = sa.select(feishu_chats).where(_chats.id == sa.bindparam("chat"))
_UPDATE = feishu_chats.update().where(_chats.id == sa.bindparam("chat"))


def bot(conn: Connection) -> Any:
    return conn.execute(sa.select(feishu_bot)).first()


def connect(conn: Connection, app_id: str, open_id: str, own_alive_at: float | None) -> None:
    """Opens a gap in every chat. Another node's pongs say nothing of the events that were sent to this one."""
    lock(conn, "feishu")
    at, known = now(conn), bot(conn)
    if known is None or known.app_id != app_id:
        conn.execute(feishu_bot.delete())
        conn.execute(feishu_chats.delete())
        conn.execute(feishu_bot.insert().values(app_id=app_id, open_id=open_id, started_at=at, alive_at=at))
        return
    since = max(min(known.alive_at, own_alive_at or at) - _OVERLAP, known.started_at)
    cursors = {name: min(getattr(known, name) or since, since) for name in ("groups_cursor", "directs_cursor")}
    conn.execute(feishu_bot.update().values(alive_at=at, **cursors))
    conn.execute(feishu_chats.update().where(_chats.cursor.is_(None) | (_chats.cursor > since)).values(cursor=since))


def mark_alive(conn: Connection) -> None:
    conn.execute(feishu_bot.update().values(alive_at=now(conn)))


def chat(conn: Connection, chat_id: str) -> Any:
    return conn.execute(_CHAT, {"chat": chat_id}).first()


def meet(conn: Connection, chat_id: str, *, is_direct: bool) -> Any:
    """Its row, made if it is new."""
    if (row := chat(conn, chat_id)) is None:
        known = bot(conn)
        cursor = known and (known.directs_cursor if is_direct else known.groups_cursor)
        values = {"id": chat_id, "is_direct": is_direct, "cursor": cursor, "active_at": 0, "threads": {}}
        conn.execute(upsert(conn, feishu_chats).on_conflict_do_nothing(), values)
    return row or chat(conn, chat_id)


def touch(conn: Connection, row: Any, at: float, thread_id: str | None) -> None:
    if thread_id:
        latest = sorted((row.threads | {thread_id: at}).items(), key=lambda thread: thread[1])[-_MOST_THREADS:]
        conn.execute(_UPDATE, {"chat": row.id, "active_at": at, "threads": dict(latest)})
    elif at - row.active_at > _OVERLAP:
        conn.execute(_UPDATE, {"chat": row.id, "active_at": at})


def list_groups(conn: Connection, ids: Iterable[str]) -> None:
    """All that the bot is in. Any other that it hears from later, it has joined since."""
    for chat_id in ids:
        meet(conn, chat_id, is_direct=False)
    conn.execute(feishu_bot.update().values(groups_cursor=None))


def behind(conn: Connection) -> list[str]:
    """The liveliest first."""
    return list(conn.scalars(sa.select(_chats.id).where(_chats.cursor.is_not(None)).order_by(_chats.active_at.desc())))


def is_read_up_to(conn: Connection, at: float) -> bool:
    known = bot(conn)
    return not known or (known.alive_at >= at and not conn.scalar(sa.select(sa.exists().where(_chats.cursor < at))))


def catch_up(conn: Connection, chat_id: str) -> None:
    conn.execute(_UPDATE, {"chat": chat_id, "cursor": None})


def leave(conn: Connection, chat_id: str) -> None:
    conn.execute(feishu_chats.delete().filter_by(id=chat_id))


def add_sent(conn: Connection, message_id: str, send_id: int, about: str | None, *, is_card: bool) -> None:
    row = {"message_id": message_id, "send_id": send_id, "about": about, "is_card": is_card}
    conn.execute(upsert(conn, feishu_sent).on_conflict_do_nothing(), row)


def sent(conn: Connection, **by: object) -> Any:
    return conn.execute(sa.select(feishu_sent).filter_by(**by)).first()
