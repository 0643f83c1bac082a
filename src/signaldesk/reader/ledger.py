"""The record of consumed items. A row here is why an item is never delivered again."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import batches, metadata, upsert

ledger = sa.Table(
    "ledger",
    metadata,
    sa.Column("item_id", sa.Text, primary_key=True),
    sa.Column("run_id", sa.Text, nullable=False),
    sa.Column("feed", sa.Text, nullable=False),
    # Equal for one article, whichever feed brought it. Null unless delivered: another feed's copy may fare better.
    sa.Column("story", sa.Text, index=True),
    # The account and number under which a server knows the item.
    sa.Column("remote_id", sa.Text, index=True),
    sa.Column("consumed_at", sa.Double, nullable=False),
    sa.Index("ix_ledger_feed", "feed", "consumed_at"),
)


def consume(conn: Connection, rows: Sequence[dict[str, Any]]) -> set[str]:
    """Returns the ids won: those that no run had consumed before."""
    if not rows:
        return set()
    return set(conn.scalars(upsert(conn, ledger).on_conflict_do_nothing().returning(ledger.c.item_id), rows))


def find(conn: Connection, column: str, values: Sequence[str]) -> list[Any]:
    return [
        row for batch in batches(values) for row in conn.execute(sa.select(ledger).where(ledger.c[column].in_(batch)))
    ]


def last_served(conn: Connection) -> dict[str, float]:
    latest = sa.select(ledger.c.feed, sa.func.max(ledger.c.consumed_at)).group_by(ledger.c.feed)
    return dict(conn.execute(latest).all())
