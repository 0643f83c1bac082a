"""The operator's view of work items, and of what was said about them."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.chat.inbox import ingest_events
from signaldesk.chat.models import Attachment
from signaldesk.chat.receipts import reply_receipts
from signaldesk.core.errors import NotFound
from signaldesk.core.paging import Page, Paging
from signaldesk.office.work import store, trace
from signaldesk.office.work.states import State
from signaldesk.office.work.store import notifications, work_items


class WorkItem(BaseModel):
    """A list of these is also what `office replay` takes as recorded messages."""

    id: int
    channel: str
    chat_id: str
    sender_id: str
    message_id: str
    reply_to: str | None
    kind: str = "text"
    text: str
    attachments: list[Attachment] = []
    mentioned: bool
    intent: str | None
    status: State
    title: str | None
    reply: str | None
    trace_id: str
    received_at: datetime
    expires_at: datetime | None
    decided_by: str | None
    superseded_by: int | None


class WorkItemInFull(WorkItem):
    plan: dict[str, Any] | None
    decisions: dict[str, Any]
    trace: list[dict[str, Any]]


class Notification(BaseModel):
    id: int
    work_item_id: int
    recipients: list[str]
    text: str
    created_at: datetime
    settled_at: datetime | None


class Receipt(BaseModel):
    id: int
    chat: str
    receipt_phase: str
    scene: str
    text: str
    created_at: datetime
    shown_at: datetime | None


_ITEMS = sa.select(work_items, *ingest_events.c["message", "answer", "received_at"]).join(ingest_events)


def _fields(row: Any) -> dict[str, Any]:
    return {
        **row._mapping,
        **row.message,
        "mentioned": row.message["addressed"],
        "reply": (row.answer or {}).get("reply"),
    }


def items(conn: Connection, paging: Paging, status: State | None) -> Page[WorkItem]:
    """Counted without their messages, which are most of the bytes."""
    ids = sa.select(work_items.c.id).order_by(newest_first := work_items.c.id.desc())
    page, total = paging.of(conn, ids.filter_by(status=status) if status else ids)
    rows = conn.execute(_ITEMS.where(work_items.c.id.in_([row.id for row in page])).order_by(newest_first))
    return Page(items=[WorkItem(**_fields(row)) for row in rows], total=total)


def item(conn: Connection, item_id: int) -> WorkItemInFull:
    if (row := conn.execute(_ITEMS.where(work_items.c.id == item_id)).first()) is None:
        raise NotFound(f"There is no work item {item_id}.")
    kept = {"plan": store.plan(conn, item_id), "decisions": store.decisions(conn, item_id)}
    return WorkItemInFull(**_fields(row), **kept, trace=trace.steps(conn, row.trace_id))


def pending(conn: Connection, paging: Paging, *, settled_too: bool) -> Page[Notification]:
    query = sa.select(notifications).order_by(notifications.c.id.desc())
    rows, total = paging.of(conn, query if settled_too else query.where(notifications.c.settled_at.is_(None)))
    return Page(items=[Notification(**row._mapping) for row in rows], total=total)


def receipts(conn: Connection, paging: Paging, chat: str | None) -> Page[Receipt]:
    query = sa.select(reply_receipts).order_by(reply_receipts.c.id.desc())
    rows, total = paging.of(conn, query.filter_by(chat=chat) if chat else query)
    return Page(items=[Receipt(**row._mapping) for row in rows], total=total)
