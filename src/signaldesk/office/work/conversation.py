"""The operator's own chat with the office."""

from collections import defaultdict
from datetime import datetime

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.chat.inbox import ingest_events
from signaldesk.chat.models import Message
from signaldesk.chat.receipts import reply_receipts
from signaldesk.core.errors import InputError, validated
from signaldesk.core.paging import Page, Paging
from signaldesk.knowledge.models import Place
from signaldesk.office.work.store import work_items
from signaldesk.office.work.trace import ai_processing_logs

# Not the chat that buttons speak in, so that no press is taken as the answer to a question asked here.
_CHAT_ID = "console"
_CHAT = f"operator:{_CHAT_ID}"
_events, _logs, _receipts = ingest_events.c, ai_processing_logs.c, reply_receipts.c


class Turn(BaseModel):
    id: int
    text: str
    received_at: datetime
    # None while it is being worked on.
    reply: str | None
    # What the reply's [1], [2], … stand for.
    cited: list[Place]
    is_proposal: bool
    # What became of it later, such as an expiry.
    news: list[str]


def message(text: str) -> Message:
    if not text.strip():
        raise InputError("text: must not be empty")
    return validated(Message, {"channel": "operator", "chat_id": _CHAT_ID, "sender_id": "operator", "text": text})


def turns(conn: Connection, paging: Paging) -> Page[Turn]:
    """Newest first."""
    # Both values are named, so that the index on waiting and chat serves.
    query = sa.select(_events.id).where(_events.waiting.in_((True, False)), _events.chat == _CHAT)
    ids, total = paging.of(conn, query.order_by(_events.id.desc()))
    rows = conn.execute(
        sa.select(ingest_events, work_items.c.requester)
        .outerjoin(work_items)
        .where(_events.id.in_([row.id for row in ids]))
        .order_by(_events.id.desc())
    ).all()
    cited = sa.select(_logs.trace_id, _logs.detail).where(_logs.trace_id.in_([row.trace_id for row in rows]))
    places = {trace_id: detail["places"] for trace_id, detail in conn.execute(cited.filter_by(step="cited"))}
    later, news = sa.select(_receipts.source_message_id, _receipts.text), defaultdict(list)
    for key, text in conn.execute(
        later.filter_by(source_system="operator")
        .where(_receipts.source_message_id.in_([row.event_key for row in rows]), _receipts.receipt_phase != "reply")
        .order_by(_receipts.id)
    ):
        news[key].append(text)
    items = [
        Turn(
            id=row.id,
            text=row.message["text"],
            received_at=row.received_at,
            reply=row.answer and row.answer["reply"],
            cited=places.get(row.trace_id, []),
            is_proposal=row.requester is not None,
            news=news[row.event_key],
        )
        for row in rows
    ]
    return Page(items=items, total=total)
