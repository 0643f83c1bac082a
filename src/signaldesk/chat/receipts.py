"""All that we say: at most one receipt for each phase of a message, or of whatever else is told of.

On Feishu a receipt is sent through the outbox. Elsewhere a reply goes back with its call, and news with the next one.
"""

from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.chat.feishu import outgoing
from signaldesk.chat.feishu import store as feishu
from signaldesk.chat.models import Message, Offer
from signaldesk.core.db import metadata, now, upsert
from signaldesk.outbox.store import outbox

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
    sa.Column("about", sa.Text, index=True),  # its offer's
    sa.Column("send_id", sa.Integer, index=True),  # the outbox row of its last part
    sa.UniqueConstraint("source_system", "source_message_id", "receipt_phase"),
    sa.Index("ix_reply_receipts_chat", "chat", "shown_at"),
)

_c = reply_receipts.c
_IS_FOR_THEM = (_c.chat == sa.bindparam("chat")) & (_c.recipient.is_(None) | (_c.recipient == sa.bindparam("sender")))
_UNSHOWN = sa.select(_c.id, _c.text).where(_IS_FOR_THEM, _c.shown_at.is_(None), _c.send_id.is_(None)).order_by(_c.id)
_UPDATE = reply_receipts.update().where(_c.id == sa.bindparam("receipt"))
_SHOW = reply_receipts.update().where(_c.send_id == sa.bindparam("send"))


def issue(
    conn: Connection,
    message: Message,
    phase: Phase,
    scene: Scene,
    text: str,
    recipient: str | None = None,
    *,
    offer: Offer | None = None,
    is_given: bool = False,
) -> None:
    """Call it in the transaction of what it reports. `is_given` says that the sender gets it some other way."""
    is_sent = message.channel == "feishu" and not is_given
    row = {"source_system": message.channel, "source_message_id": message.key, "receipt_phase": phase}
    shown = {"recipient": recipient, "shown_at": now(conn) if phase == "reply" and not is_sent else None}
    if (receipt_id := _add(conn, row | shown, message.chat, scene, text, offer)) and is_sent:
        send_id = outgoing.reply(conn, message, f"{message.key}/{phase}", text, offer)
        conn.execute(_UPDATE, {"receipt": receipt_id, "send_id": send_id})


def can_tell(conn: Connection) -> bool:
    """Whether there is a bot. Without one, word to Feishu users would pile up, and one day come all at once."""
    return feishu.bot(conn) is not None


def tell(conn: Connection, to: str, key: str, text: str, offer: Offer | None = None) -> None:
    """Unasked, and once for a key, to a chat, or to a person on Feishu."""
    row = {"source_system": "office", "source_message_id": key, "receipt_phase": f"told {to}"}
    receipt_id = _add(conn, row, to, "pending" if offer else "execute", text, offer)
    if receipt_id and to.startswith("feishu:"):
        send_id = outgoing.say(conn, to.removeprefix("feishu:"), key, text, offer)
        conn.execute(_UPDATE, {"receipt": receipt_id, "send_id": send_id})


def _add(conn: Connection, row: dict[str, Any], chat: str, scene: Scene, text: str, offer: Offer | None) -> Any:
    said = {"chat": chat, "scene": scene, "text": text, "about": offer and offer.about, "created_at": now(conn)}
    return conn.scalar(upsert(conn, reply_receipts).on_conflict_do_nothing().returning(_c.id), row | said)


def cards(conn: Connection, about: str) -> list[Any]:
    """The outbox rows that carry this offer."""
    return list(
        conn.execute(sa.select(outbox).join(reply_receipts, _c.send_id == outbox.c.id).where(_c.about == about))
    )


def close(conn: Connection, about: str, title: str, outcome: str, *, is_good: bool) -> None:
    """Each card of this offer loses its buttons, and shows what became of it."""
    for card in cards(conn, about):
        outgoing.close(conn, card, title, outcome, is_good=is_good)


def mark_shown(conn: Connection, send_id: int, at: float) -> None:
    conn.execute(_SHOW, {"send": send_id, "shown_at": at})


def offered(conn: Connection, about: str, places: list[str]) -> list[float | None]:
    """When each of its receipts for these chats or people was shown. One that may have arrived counts as shown."""
    shown = sa.func.coalesce(_c.shown_at, outbox.c.in_doubt_since)
    query = sa.select(shown).select_from(reply_receipts.outerjoin(outbox, _c.send_id == outbox.c.id))
    return list(conn.scalars(query.where(_c.about == about, _c.chat.in_(places))))


def offers_to(conn: Connection, person: str, kind: str, most: int) -> list[str]:
    """What was put to them in person, newest first."""
    query = sa.select(_c.about).where(_c.chat == person, _c.about.startswith(kind))
    return list(conn.scalars(query.order_by(_c.id.desc()).limit(most)))


def collect(conn: Connection, message: Message) -> list[str]:
    """The news that this sender, in this chat, has not been given yet."""
    rows = conn.execute(_UNSHOWN, {"chat": message.chat, "sender": message.sender}).all()
    if rows:
        conn.execute(reply_receipts.update().where(_c.id.in_([row.id for row in rows])).values(shown_at=now(conn)))
    return [row.text for row in rows]
