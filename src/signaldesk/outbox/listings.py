"""The operator's view of the outbox. Keys, payloads and addresses stay out of it, since any may hold a secret."""

import logging
from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.clients.addresses import redact_within, without_addresses
from signaldesk.core.db import now
from signaldesk.core.errors import NotFound
from signaldesk.core.paging import Page, Paging
from signaldesk.outbox import store
from signaldesk.outbox.models import UNFINISHED, Status

log = logging.getLogger(__name__)
Group = Literal["stuck", "waiting", "sent"]
GROUPS: dict[Group, tuple[Status, ...]] = {"stuck": ("failed", "unknown"), "waiting": UNFINISHED, "sent": ("sent",)}
_OVERDUE_SECONDS = 60


class Entry(BaseModel):
    id: int
    channel: str
    subject: str
    status: Status
    attempts: int
    last_error: str | None
    created_at: datetime
    due_at: datetime
    # Its channel is not set up, or an earlier send to the same place holds it up.
    is_overdue: bool
    may_have_arrived: bool
    # It changes with each try and each retry.
    version: str


class Outbox(Page[Entry]):
    channels: list[str]
    # Within the chosen channel.
    counts: dict[Group, int]


_c = store.outbox.c
_ENTRIES = sa.select(
    *_c["id", "channel", "subject", "status", "attempts", "last_error", "created_at", "due_at", "in_doubt_since"]
)


def listed(conn: Connection, paging: Paging, group: Group | None = None, channel: str | None = None) -> Outbox:
    """Newest first."""
    query = _ENTRIES.where(_c.status.in_(GROUPS[group])) if group else _ENTRIES
    rows, total = paging.of(conn, (query.filter_by(channel=channel) if channel else query).order_by(_c.id.desc()))
    found = conn.execute(sa.select(_c.status, _c.channel, sa.func.count()).group_by(_c.status, _c.channel)).all()
    counts = Counter[str]()
    for status, name, count in found:
        counts[status] += count if name == (channel or name) else 0
    return Outbox(
        items=_entries(conn, rows),
        total=total,
        channels=sorted({row.channel for row in found}),
        counts={name: sum(counts[status] for status in statuses) for name, statuses in GROUPS.items()},
    )


def count_stuck(conn: Connection) -> int:
    return conn.execute(sa.select(sa.func.count()).where(_c.status.in_(GROUPS["stuck"]))).scalar_one()


def with_parts(conn: Connection, send_ids: Collection[int]) -> list[Entry]:
    """These sends, and those keyed under them: a long text's other pieces, and a card's updates. Oldest first."""
    wanted = [
        (_c.channel == row.channel)
        & (_c.destination == row.destination)
        & _c.key.startswith(f"{row.key}/", autoescape=True)
        for row in conn.execute(sa.select(*_c["channel", "destination", "key"]).where(_c.id.in_(send_ids)))
    ]
    ids = {*send_ids, *(found for one in wanted for found in conn.scalars(sa.select(_c.id).where(one)))}
    return _entries(conn, conn.execute(_ENTRIES.where(_c.id.in_(ids)).order_by(_c.id)).all())


def retry_as_seen(conn: Connection, send_id: int, version: str) -> bool:
    """False, and nothing done, if it has moved on since the operator saw it: it may need a warning that they lack."""
    if (row := conn.execute(_ENTRIES.filter_by(id=send_id).with_for_update()).first()) is None:
        raise NotFound(f"There is no send {send_id}.")
    if _version(row) != version or row.status in ("sent", "sending"):
        return False
    store.retry(conn, send_id)
    log.info("The operator retried send %d, which was %s.", send_id, row.status)
    return True


def _version(row: Any) -> str:
    return f"{row.status}-{row.attempts}-{row.due_at:.6f}"


def _entries(conn: Connection, rows: Collection[Any]) -> list[Entry]:
    at = now(conn)

    def entry(row: Any) -> Entry:
        # A subject may be cut off within a key, which then does not look like one.
        texts = {"subject": without_addresses(row.subject), "last_error": redact_within(row.last_error or "") or None}
        return Entry(
            **row._asdict() | texts,
            is_overdue=row.status in ("pending", "retrying") and row.due_at < at - _OVERDUE_SECONDS,
            may_have_arrived=row.status == "unknown" or (row.status == "failed" and row.in_doubt_since is not None),
            version=_version(row),
        )

    return list(map(entry, rows))
