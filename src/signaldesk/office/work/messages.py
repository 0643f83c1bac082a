"""Finding a message, and all that came of it. One that still waits in the inbox has no work item yet."""

import re
from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.chat.inbox import ingest_events
from signaldesk.chat.models import Message
from signaldesk.chat.people import chat_people
from signaldesk.chat.receipts import reply_receipts
from signaldesk.clients.addresses import redact_within
from signaldesk.core.errors import NotFound
from signaldesk.core.paging import Page, Paging
from signaldesk.core.text import printable
from signaldesk.llm.spending import calls_of
from signaldesk.llm.store import Call
from signaldesk.office import proposals
from signaldesk.office.dispatches import dispatches
from signaldesk.office.work import store, trace
from signaldesk.office.work.listings import Receipt
from signaldesk.office.work.states import State
from signaldesk.office.work.store import work_items
from signaldesk.office.world import people
from signaldesk.office.world import store as world
from signaldesk.office.world.snapshot import World
from signaldesk.outbox import listings as outbox

Group = Literal["open", "failed", "ignored"]
GROUPS: dict[Group, tuple[State, ...]] = {
    "open": ("received", "needs_input", "waiting_manual", "dispatched"),
    "failed": ("failed", "rejected"),
    "ignored": ("ignored",),
}


class Heard(BaseModel):
    id: int
    trace_id: str
    received_at: datetime
    message: Message
    sender_name: str
    intent: str | None
    status: State


class Step(BaseModel):
    step: str
    at: datetime
    detail: dict[str, Any]


class Story(Heard):
    # Of its sender, and of whoever decided on it.
    names: dict[str, str]
    attempts: int
    superseded_by: int | None
    steps: list[Step]
    calls: list[Call]
    plan: dict[str, Any] | None
    decisions: dict[str, Any]
    receipts: list[Receipt]
    sends: list[outbox.Entry]


_OPENING = 500  # characters of each text in a list
_e, _w, _r = ingest_events.c, work_items.c, reply_receipts.c
_STATUS = sa.func.coalesce(_w.status, "received")
_HEARD = sa.select(
    *_e["id", "trace_id", "received_at", "attempts", "message"], _w.intent, _w.superseded_by, _STATUS.label("status")
).select_from(ingest_events.outerjoin(work_items))


def find(conn: Connection, paging: Paging, asked: str = "", group: Group | None = None) -> Page[Heard]:
    """Newest first. `asked` is words of its text, or its message id, work item or trace id, which then comes first."""
    query = sa.select(_e.id).order_by(_e.id.desc())
    if group:
        begun = sa.select(_w.id).where(_w.status.in_(GROUPS[group]))
        queued = sa.select(_e.id).where(_e.waiting == sa.true()).correlate(None)
        query = query.where(_e.id.in_(begun.union(queued) if group == "open" else begun))
    if asked := printable(asked).strip():
        is_named = (
            (_e.trace_id == asked) | (_e.event_key == asked) | _e.event_key.endswith(f":{asked}", autoescape=True)
        )
        if number := re.fullmatch(r"[#＃]?(\d{1,9})", asked):
            is_named |= _e.id == int(number[1])
        says = sa.and_(
            *(_e.message["text"].as_string().icontains(word, autoescape=True) for word in asked.split()[:10])
        )
        # Every text is read, so once only: counting apart would read them twice.
        found = conn.scalars(query.where(is_named | says).order_by(None).order_by(is_named.desc(), _e.id.desc())).all()
        ids, total = found[paging.span], len(found)
    else:
        page, total = paging.of(conn, query)
        ids = [row.id for row in page]
    rows = sorted(conn.execute(_HEARD.where(_e.id.in_(ids))), key=lambda row: ids.index(row.id))
    names = _names(conn, set(map(_sender, rows)))

    def heard(row: Any) -> Heard:
        opening = _redacted(row.message | {"text": row.message["text"][:_OPENING]})
        return Heard(**row._asdict() | {"message": opening}, sender_name=names[_sender(row)])

    return Page(items=list(map(heard, rows)), total=total)


def story(conn: Connection, item_id: int) -> Story:
    if (row := conn.execute(_HEARD.where(_e.id == item_id)).first()) is None:
        raise NotFound(f"There is no message {item_id}.")
    message, steps = Message.model_validate(row.message), trace.steps(conn, row.trace_id)
    names = _names(conn, {message.sender, *(step["detail"]["by"] for step in steps if "by" in step["detail"])})
    is_its_own = (_r.source_system == message.channel) & (_r.source_message_id == message.key)
    said = sa.select(reply_receipts).where(is_its_own | (_r.about == f"{proposals.ABOUT}{item_id}")).order_by(_r.id)
    receipts = conn.execute(said).all()
    handed_over = conn.scalars(sa.select(dispatches.c.send_id).filter_by(work_item_id=item_id))
    return Story(
        **row._asdict() | {"message": _redacted(row.message)},
        sender_name=names[message.sender],
        names=names,
        steps=_redacted(steps),
        calls=calls_of(conn, row.trace_id),
        plan=_redacted(store.plan(conn, item_id)),
        decisions=_redacted(store.decisions(conn, item_id)),
        receipts=_redacted([one._asdict() for one in receipts]),
        sends=outbox.with_parts(conn, [*(one.send_id for one in receipts if one.send_id), *handed_over]),
    )


def behind(conn: Connection, send_ids: Collection[int]) -> dict[int, int]:
    """The message that each of these sends answers, if one does."""
    answers = (_e.channel == _r.source_system) & (_e.event_key == _r.source_message_id)
    replies = sa.select(_r.send_id, _e.id).join(ingest_events, answers).where(_r.send_id.in_(send_ids))
    handed_over = sa.select(*dispatches.c["send_id", "work_item_id"]).where(dispatches.c.send_id.in_(send_ids))
    return {row.send_id: row.id for row in conn.execute(replies.union_all(handed_over))}


def _sender(row: Any) -> str:
    return f"{row.message['channel']}:{row.message['sender_id']}"


def _names(conn: Connection, senders: Collection[str]) -> dict[str, str]:
    met = sa.select(*chat_people.c["id", "name"]).where(chat_people.c.id.in_(senders))
    known, team = {row.id: row.name for row in conn.execute(met)}, World(members=world.rows(conn, "members"))
    return {sender: people.name_of(team, sender, known.get(sender) or "") for sender in senders}


def _redacted(value: Any) -> Any:
    """A private feed's address may have been said in a chat."""
    if isinstance(value, dict):
        return {name: _redacted(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(_redacted, value))
    return redact_within(value) if isinstance(value, str) else value
