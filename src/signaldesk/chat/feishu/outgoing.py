"""What is to be sent to Feishu, as outbox rows. Each row is one call, under one uuid."""

import uuid
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from signaldesk.chat.feishu import cards
from signaldesk.chat.models import Message, Offer
from signaldesk.core.text import cut, one_line
from signaldesk.outbox import store as outbox

CHANNEL = "feishu"
# Characters. At four bytes each, and escaped, a piece still fits a card's 30 KB.
PIECE = 4000


class Outgoing(BaseModel):
    uuid: str = Field(default_factory=lambda: uuid.uuid4().hex)
    # With a card, it is what is sent should Feishu refuse that.
    text: str
    card: dict[str, Any] | None = None
    about: str | None = None
    reply_to: str | None = None
    thread_id: str | None = None
    # The row whose card this one replaces, instead of being a message itself.
    updates: int | None = None


def enqueue(conn: Connection, to: str, key: str, outgoing: Outgoing) -> int:
    return outbox.enqueue(conn, CHANNEL, to, key, one_line(outgoing.text[:200], 60), outgoing)


def reply(conn: Connection, message: Message, key: str, text: str, offer: Offer | None) -> int:
    parent = message.reply_to if message.kind == "click" else message.message_id
    return say(conn, message.chat_id, key, text, offer, reply_to=parent, thread_id=message.thread_id)


def say(conn: Connection, to: str, key: str, text: str, offer: Offer | None = None, **place: Any) -> int:
    """Returns the row of the last piece, which is the one with the buttons."""
    *first, last = [piece for piece in cut(text, PIECE) if piece.strip()]
    if offer and first:
        first, last = [*first, last], offer.title
    for number, piece in enumerate(first, 1):
        enqueue(conn, to, f"{key}/{number}", Outgoing(text=piece, **place))
    card = cards.offering(offer, with_body=not first) if offer else None
    return enqueue(conn, to, key, Outgoing(text=last, card=card, about=offer.about if offer else None, **place))


def close(conn: Connection, row: Any, title: str, outcome: str, *, is_good: bool) -> None:
    """In the card's own lane, so never before the card."""
    card = cards.closed(row.payload["card"], title, outcome, is_good=is_good)
    enqueue(conn, row.destination, f"{row.key}/closed", Outgoing(text=outcome, card=card, updates=row.id))


def closed_card(conn: Connection, send_id: int) -> Any:
    row = outbox.get(conn, send_id)
    closing = outbox.find(conn, CHANNEL, row.destination, f"{row.key}/closed")
    return closing and closing.payload["card"]
