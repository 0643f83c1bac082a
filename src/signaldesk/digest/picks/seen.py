"""Which edition's numbers a message means."""

import datetime

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.chat.models import Message
from signaldesk.digest.editions.store import edition_sends, editions
from signaldesk.outbox.store import outbox

# How an edition's cards are marked.
ABOUT = "edition:"


def edition_for(
    conn: Connection, message: Message, sent_at: float, day: datetime.date | None
) -> tuple[int, str] | None:
    """Its id, and the destination that showed it: the card that is pressed or quoted, else the chat's latest.

    A custom bot's group is not known, so its editions serve any chat that the bot has sent none to. Whoever writes
    on another channel is sent nothing, and means the latest there is.
    """
    if (number := (message.about or "").removeprefix(ABOUT)).isdecimal():
        return int(number), "feishu"
    latest = sa.select(editions.c.id).order_by(editions.c.id.desc()).limit(1)
    latest = latest.filter_by(date=day.isoformat()) if day else latest
    if message.channel != "feishu":
        return (found, "") if (found := conn.scalar(latest)) else None
    arrived = (outbox.c.created_at <= sent_at) & ((outbox.c.status == "sent") | outbox.c.in_doubt_since.is_not(None))
    places = [message.chat_id, *([message.sender_id] if message.private else [])]
    for name, here in (("feishu", outbox.c.destination.in_(places)), ("feishu_webhook", sa.true())):
        sent = latest.select_from(editions.join(edition_sends).join(outbox)).where(
            outbox.c.channel == name, arrived, here
        )
        if found := conn.scalar(sent):
            return found, name
    return None
