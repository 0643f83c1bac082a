"""What is said about a message: at most one receipt for each phase of it."""

from typing import Literal

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.chat.models import Message
from signaldesk.core.db import metadata, now, upsert

# The reply itself, and then news of what the message set going.
Phase = Literal["reply", "decided", "expired", "timed_out", "reported"]
Scene = Literal["execute", "pending", "qa", "persona", "error"]

reply_receipts = sa.Table(
    "reply_receipts",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("source_system", sa.Text, nullable=False),
    sa.Column("source_message_id", sa.Text, nullable=False),
    sa.Column("receipt_phase", sa.Text, nullable=False),
    sa.Column("chat", sa.Text, nullable=False),
    sa.Column("recipient", sa.Text),  # null for anyone in the chat
    sa.Column("scene", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("shown_at", sa.Double),
    sa.UniqueConstraint("source_system", "source_message_id", "receipt_phase"),
    sa.Index("ix_reply_receipts_chat", "chat", "shown_at"),
)

_c = reply_receipts.c
_IS_FOR_THEM = (_c.chat == sa.bindparam("chat")) & (_c.recipient.is_(None) | (_c.recipient == sa.bindparam("sender")))
_UNSHOWN = sa.select(_c.id, _c.text).where(_IS_FOR_THEM, _c.shown_at.is_(None)).order_by(_c.id)


def issue(
    conn: Connection, message: Message, phase: Phase, scene: Scene, text: str, recipient: str | None = None
) -> None:
    """Call it in the transaction of what it reports. A reply is shown at once; news waits to be collected."""
    at = now(conn)
    row = {"source_system": message.channel, "source_message_id": message.key, "receipt_phase": phase}
    said = {"chat": message.chat, "scene": scene, "text": text, "shown_at": at if phase == "reply" else None}
    conn.execute(
        upsert(conn, reply_receipts).on_conflict_do_nothing(), {**row, **said, "recipient": recipient, "created_at": at}
    )


def collect(conn: Connection, message: Message) -> list[str]:
    """The news that this sender, in this chat, has not been given yet."""
    rows = conn.execute(_UNSHOWN, {"chat": message.chat, "sender": message.sender}).all()
    if rows:
        conn.execute(reply_receipts.update().where(_c.id.in_([row.id for row in rows])).values(shown_at=now(conn)))
    return [row.text for row in rows]
