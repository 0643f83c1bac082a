"""Proposals, and the news that the office gave, as the operator reads them."""

from datetime import datetime
from typing import get_args

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.chat.inbox import ingest_events
from signaldesk.chat.receipts import reply_receipts
from signaldesk.core.errors import NotFound
from signaldesk.core.paging import Page, Paging
from signaldesk.core.settings import Language
from signaldesk.office import gate
from signaldesk.office.executors.project import ProjectPlan
from signaldesk.office.words import Words
from signaldesk.office.work import store
from signaldesk.office.work.states import State
from signaldesk.office.work.store import notifications, work_items
from signaldesk.rules.models import RuleMatch

_c, _told, _receipts = work_items.c, notifications.c, reply_receipts.c
_WAITS = _c.status == "waiting_manual"
_PROPOSALS = sa.select(work_items, _told.recipients, _told.created_at, _told.text).join(notifications)


class Listed(BaseModel):
    id: int
    title: str
    status: State
    chat: str
    requester: str
    recipients: list[str]
    created_at: datetime
    expires_at: datetime
    decided_by: str | None
    decided_at: datetime | None
    superseded_by: int | None


class Proposal(Listed):
    # The words that first asked for it, and those of each revision.
    asked: list[str]
    # The plan as its chat was shown it.
    shown: str
    project: ProjectPlan | None
    reasons: list[RuleMatch]


class News(BaseModel):
    """Of anything but a new proposal."""

    text: str
    created_at: datetime
    chat: str
    shown_at: datetime | None


def page(conn: Connection, paging: Paging, *, waiting: bool) -> Page[Listed]:
    rows, total = paging.of(conn, _PROPOSALS.where(_WAITS if waiting else ~_WAITS).order_by(_told.id.desc()))
    return Page(items=[Listed(**row._mapping) for row in rows], total=total)


def count_waiting(conn: Connection) -> int:
    return conn.execute(sa.select(sa.func.count()).where(_WAITS)).scalar_one()


def get(conn: Connection, item_id: int) -> Proposal:
    if (row := conn.execute(_PROPOSALS.where(_c.id == item_id)).first()) is None:
        raise NotFound(f"There is no proposal {item_id}.")
    plan, shown = gate.stored_plan(conn, item_id), row.text.partition("\n")[2]
    for language in get_args(Language):
        shown = f"\n{shown}".rsplit(f"\n{Words(language)('why_it_waits')}\n", 1)[0].strip()
    matches = store.decisions(conn, item_id)["policy"]["matches"]
    ids = [item.id for item in store.lineage(conn, row) if not (item.intent or "").endswith(("confirm", "continue"))]
    messages = conn.scalars(sa.select(ingest_events.c.message).where(ingest_events.c.id.in_(ids)).order_by("id"))
    return Proposal(
        **row._mapping,
        asked=[message["text"] for message in messages],
        shown=shown,
        project=plan if isinstance(plan, ProjectPlan) else None,
        reasons=[match for match in matches if match["decision"] == "review"],
    )


def news(conn: Connection, paging: Paging) -> Page[Listed | News]:
    """All that was said unasked, newest first. A proposal counts once, not once for each approver's copy."""
    is_news = (_receipts.receipt_phase != "reply") & _receipts.about.is_(None)
    both = sa.union_all(
        sa.select(sa.literal(0).label("is_receipt"), _told.id, _told.created_at),
        sa.select(sa.literal(1), _receipts.id, _receipts.created_at).where(is_news),
    ).subquery()
    keys, total = paging.of(conn, sa.select(both).order_by(both.c.created_at.desc(), both.c.id.desc()))
    ids = [key.id for key in keys]
    told = conn.execute(_PROPOSALS.add_columns(_told.id.label("told")).where(_told.id.in_(ids)))
    found: dict[tuple[int, int], Listed | News] = {(0, row.told): Listed(**row._mapping) for row in told}
    for row in conn.execute(sa.select(reply_receipts).where(_receipts.id.in_(ids))):
        found[1, row.id] = News(**row._mapping)
    return Page(items=[found[key.is_receipt, key.id] for key in keys], total=total)
