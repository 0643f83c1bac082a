"""The Feishu users who have written or been mentioned. Nobody knows their own open id, so this is where to find it."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.chat.models import Event
from signaldesk.core.db import metadata, upsert
from signaldesk.core.text import one_line

chat_people = sa.Table(
    "chat_people",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text),
    sa.Column("last_text", sa.Text),
    sa.Column("last_chat", sa.Text),
    sa.Column("seen_at", sa.Double, nullable=False),
)
LATEST = sa.select(chat_people).order_by(chat_people.c.seen_at.desc(), chat_people.c.id)


class Person(BaseModel):
    id: str
    # Feishu names people only when they are mentioned.
    name: str | None
    last_text: str | None
    last_chat: str | None
    seen_at: datetime


def note(conn: Connection, event: Event) -> None:
    def save(own_id: str, **values: object) -> None:
        values["seen_at"] = event.received_at
        insert = upsert(conn, chat_people).on_conflict_do_update(index_elements=["id"], set_=values)
        conn.execute(insert, {"id": f"{message.channel}:{own_id}", **values})

    if (message := event.message).channel == "feishu":
        # In one order, so that two chats' transactions cannot wait for each other.
        seen: dict[str, dict[str, Any]] = {mention.id: {"name": mention.name} for mention in message.mentions}
        seen.setdefault(message.sender_id, {}).update(
            last_text=one_line(message.text[:200], 60), last_chat=message.chat
        )
        for own_id in sorted(seen):
            save(own_id, **seen[own_id])


def get(conn: Connection, person: str) -> Any:
    return conn.execute(sa.select(chat_people).filter_by(id=person)).first()
