"""One article that arrives by two feeds, as when a feed is both on the server and subscribed directly.

Within one feed nothing is merged here: a feed may well repeat an address and a title.
"""

from collections import defaultdict
from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.reader.ledger import ledger
from signaldesk.reader.runs import store
from signaldesk.reader.runs.store import run_items


def within_run(conn: Connection, run_id: str, sizes: Mapping[str, int]) -> None:
    """The fullest copy stands for the rest."""
    c = run_items.c
    stories = defaultdict(list)
    for row in conn.execute(
        sa.select(c.position, c.item_id, c.feed, c.story).where(c.run_id == run_id, c.story.is_not(None))
    ):
        stories[row.story].append(row)
    marks: dict[int, dict[str, str]] = {}
    for rows in stories.values():
        fullest = max(rows, key=lambda row: (sizes[row.item_id], -row.position))
        marks |= {
            row.position: _mark(fullest.item_id, f"Another feed brought it too, as item {fullest.item_id}.")
            for row in rows
            if row.feed != fullest.feed
        }
    store.save(conn, run_items, run_id, marks)


def already_consumed(conn: Connection, run_id: str) -> None:
    """Articles that an earlier run consumed from another feed."""
    c = run_items.c
    elsewhere = (ledger.c.story == c.story) & (ledger.c.feed != c.feed) & (ledger.c.run_id != run_id)
    query = (
        sa.select(c.position, ledger.c.item_id, ledger.c.run_id)
        .join(ledger, elsewhere)
        .where(c.run_id == run_id, c.duplicate_of.is_(None))
    )
    marks = {
        row.position: _mark(row.item_id, f"Run {row.run_id} consumed it from another feed.")
        for row in conn.execute(query)
    }
    store.save(conn, run_items, run_id, marks)


def lost(conn: Connection, run_id: str, item_ids: Mapping[int, str]) -> None:
    """Items, by position, that another run consumed while this one was at work or at rest."""
    store.save(
        conn,
        run_items,
        run_id,
        {at: _mark(item_id, "Another run consumed it first.") for at, item_id in item_ids.items()},
    )


def _mark(original: str, reason: str) -> dict[str, str]:
    return {"duplicate_of": original, "outcome": "duplicate", "reason": reason}
