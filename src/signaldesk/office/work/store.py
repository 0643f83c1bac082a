"""Work items, their plans and decisions, and the notifications of those that wait for a person."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.chat.models import Event, Message
from signaldesk.core.db import Json, metadata, now
from signaldesk.office.work import states
from signaldesk.office.work.states import State

work_items = sa.Table(
    "work_items",
    metadata,
    # Its message's id in the inbox.
    sa.Column("id", sa.Integer, sa.ForeignKey("ingest_events.id"), primary_key=True, autoincrement=False),
    sa.Column("source_system", sa.Text, nullable=False),
    sa.Column("source_message_id", sa.Text, nullable=False),
    sa.Column("trace_id", sa.Text, nullable=False),
    sa.Column("chat", sa.Text, nullable=False),
    sa.Column("sender", sa.Text, nullable=False),
    sa.Column("intent", sa.Text),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("title", sa.Text),
    # Of a proposal: who first asked for it, which a revision by somebody else does not change.
    sa.Column("requester", sa.Text),
    sa.Column("shown_at", sa.Double),
    sa.Column("expires_at", sa.Double),
    sa.Column("decided_by", sa.Text),
    sa.Column("decided_at", sa.Double),
    sa.Column("superseded_by", sa.Integer),
    sa.Column("question", Json),
    sa.UniqueConstraint("source_system", "source_message_id"),
    sa.Index("ix_work_items_status", "status", "chat"),
    sa.Index("ix_work_items_chat", "chat", "shown_at"),
)


def _of_work_item(name: str, *columns: sa.Column[Any]) -> sa.Table:
    item = sa.Column("work_item_id", sa.Integer, sa.ForeignKey("work_items.id"), nullable=False, index=True)
    at = sa.Column("created_at", sa.Double, nullable=False)
    return sa.Table(name, metadata, sa.Column("id", sa.Integer, primary_key=True), item, at, *columns)


plan_bundles = _of_work_item("plan_bundles", sa.Column("plan", Json, nullable=False))
decision_records = _of_work_item(
    "decision_records", sa.Column("stage", sa.Text, nullable=False), sa.Column("detail", Json, nullable=False)
)
notifications = _of_work_item(
    "notifications",
    sa.Column("recipients", Json, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("settled_at", sa.Double),
)

_c = work_items.c
_IN_STATE = sa.select(work_items).where(_c.status == sa.bindparam("state"), _c.chat == sa.bindparam("chat"))
_NEWEST_IN_STATE = _IN_STATE.order_by(_c.id.desc()).limit(50)
_MOVE = work_items.update().where(_c.id == sa.bindparam("item"), _c.status == sa.bindparam("before"))


def create(conn: Connection, event: Event) -> None:
    message = event.message
    source = {"source_system": message.channel, "source_message_id": message.key, "trace_id": event.trace_id}
    conn.execute(
        work_items.insert(),
        {"id": event.id, **source, "chat": message.chat, "sender": message.sender, "status": "received"},
    )


def move(conn: Connection, item_id: int, path: Sequence[State], **values: object) -> bool:
    """False, and nothing changed, if the item is no longer where `path` starts."""
    states.check(path)
    moved = conn.execute(_MOVE, {"item": item_id, "before": path[0], "status": path[-1], **values}).rowcount == 1
    if moved and path[0] == "waiting_manual":
        conn.execute(notifications.update().filter_by(work_item_id=item_id).values(settled_at=now(conn)))
    return moved


def get(conn: Connection, item_id: int, *, hold: bool = False) -> Any:
    query = sa.select(work_items).where(_c.id == item_id)
    return conn.execute(query.with_for_update() if hold else query).first()


def quoted(conn: Connection, message: Message) -> Any:
    key = message.key_of(message.reply_to or "")
    return conn.execute(sa.select(work_items).filter_by(source_system=message.channel, source_message_id=key)).first()


def in_state(conn: Connection, chat: str, state: State) -> Sequence[Any]:
    """Newest first."""
    return conn.execute(_NEWEST_IN_STATE, {"chat": chat, "state": state}).all()


def proposals(conn: Connection, chat: str, most: int) -> Sequence[Any]:
    """Newest first, whatever became of them."""
    query = sa.select(work_items).where(_c.chat == chat, _c.shown_at.is_not(None), _c.status != "superseded")
    return conn.execute(query.order_by(_c.shown_at.desc()).limit(most)).all()


def lineage(conn: Connection, item: Any) -> list[Any]:
    """It, and the proposals that it replaced, oldest first."""
    earlier = conn.execute(sa.select(work_items).filter_by(status="superseded", superseded_by=item.id)).all()
    return [*(each for old in earlier if old.requester for each in lineage(conn, old)), item]


def waiting(conn: Connection, most: int) -> Sequence[Any]:
    """In any chat, newest first."""
    query = sa.select(work_items).where(_c.status == "waiting_manual", _c.expires_at > now(conn))
    return conn.execute(query.order_by(_c.id.desc()).limit(most)).all()


def overdue(conn: Connection) -> Sequence[Any]:
    return conn.execute(sa.select(work_items).where(_c.status == "waiting_manual", _c.expires_at < now(conn))).all()


def save_plan(conn: Connection, item_id: int, plan: object) -> None:
    conn.execute(plan_bundles.insert(), {"work_item_id": item_id, "created_at": now(conn), "plan": plan})


def plan(conn: Connection, item_id: int) -> Any:
    return conn.scalar(sa.select(plan_bundles.c.plan).filter_by(work_item_id=item_id))


def record(conn: Connection, item_id: int, decisions: Mapping[str, object]) -> None:
    head = {"work_item_id": item_id, "created_at": now(conn)}
    conn.execute(decision_records.insert(), [{**head, "stage": stage, "detail": d} for stage, d in decisions.items()])


def decisions(conn: Connection, item_id: int) -> dict[str, Any]:
    query = sa.select(*decision_records.c["stage", "detail"]).filter_by(work_item_id=item_id)
    return dict(conn.execute(query.order_by(decision_records.c.id)).all())


def notify(conn: Connection, item_id: int, recipients: Sequence[str], text: str) -> None:
    row = {"work_item_id": item_id, "created_at": now(conn), "recipients": recipients, "text": text}
    conn.execute(notifications.insert(), row)


def notified(conn: Connection, item_id: int) -> str:
    return conn.scalar(sa.select(notifications.c.text).filter_by(work_item_id=item_id)) or ""
