"""Items that a run holds but must not deliver, as far as their ids and addresses show.

One article may arrive by two feeds, as when a feed is both on the server and subscribed directly.
Within one feed nothing is merged here: a feed may well repeat an address and a title.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import batches, lock
from signaldesk.reader.filtering import drops_unread
from signaldesk.reader.ledger import ledger
from signaldesk.reader.models import Item
from signaldesk.reader.reposts.store import fingerprints
from signaldesk.reader.runs import store
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.runs.store import run_items


def within_run(conn: Connection, run: Run, sizes: Mapping[str, int]) -> None:
    """The fullest copy stands for the rest, unless a rule mutes its source."""

    def fitness(row: Any) -> tuple[bool, int, int]:
        muted = drops_unread(run.inputs, Item.model_validate(row.item))
        return not muted, sizes[row.item_id], -row.position

    c, stories = run_items.c, defaultdict(list)
    repeated = sa.select(c.story).where(c.run_id == run.id).group_by(c.story).having(sa.func.count(c.story) > 1)
    for batch in batches(conn.scalars(repeated).all()):
        for row in store.items(conn, run.id, c.story.in_(batch)):
            stories[row.story].append(row)
    marks: dict[int, dict[str, str]] = {}
    for rows in stories.values():
        best = max(rows, key=fitness)
        copy = copy_of(best.item_id, f"Another feed brought it too, as item {best.item_id}.")
        marks |= {row.position: copy for row in rows if row.feed != best.feed}
    store.save(conn, run_items, run.id, marks)


def already_consumed(conn: Connection, run_id: str) -> None:
    """Articles that an earlier run consumed from another feed. If it had only a teaser, the texts must decide."""
    c, earlier, known = run_items.c, run_items.alias(), fingerprints.c
    teasers = (
        sa.select(earlier.c.item_id)
        .join(fingerprints, (known.run_id == earlier.c.run_id) & (known.position == earlier.c.position))
        .where(known.is_partial)
    )
    elsewhere = (ledger.c.story == c.story) & (ledger.c.feed != c.feed) & (ledger.c.run_id != run_id)
    query = (
        sa.select(c.position, ledger.c.item_id, ledger.c.run_id)
        .join(ledger, elsewhere)
        .where(c.run_id == run_id, c.duplicate_of.is_(None), ledger.c.item_id.not_in(teasers))
    )
    marks = {
        row.position: copy_of(row.item_id, f"Run {row.run_id} consumed it from another feed.")
        for row in conn.execute(query)
    }
    mark(conn, run_id, marks)


def yield_to_others(conn: Connection, run_id: str) -> None:
    """A run that stopped let go of its items. On resuming, it does not pay for those that others took."""
    lock(conn, "ledger")
    consumed = sa.select(ledger.c.item_id).join(run_items, run_items.c.item_id == ledger.c.item_id)
    taken = {
        *conn.scalars(consumed.where(run_items.c.run_id == run_id)),
        *store.held(conn, "item_id", except_run=run_id),
    }
    release(conn, run_id, taken)


def release(conn: Connection, run_id: str, item_ids: Collection[str]) -> None:
    """Leave these items, and their copies, to the run that has them."""
    c = run_items.c
    rows = conn.execute(sa.select(c.position, c.item_id, c.duplicate_of).where(c.run_id == run_id))
    marks = {
        row.position: copy_of(row.item_id, "Another run took it.")
        for row in rows
        if row.item_id in item_ids or row.duplicate_of in item_ids
    }
    store.save(conn, run_items, run_id, marks)


def mark(conn: Connection, run_id: str, marks: Mapping[int, dict[str, str]]) -> None:
    """Make copies of the items at these positions. The copies that they had go with them."""
    if not marks:
        return
    c = run_items.c
    rows = conn.execute(sa.select(c.position, c.item_id, c.duplicate_of).where(c.run_id == run_id)).all()
    moved = {row.item_id: marks[row.position] for row in rows if row.position in marks}
    following = {row.position: moved[row.duplicate_of] for row in rows if row.duplicate_of in moved}
    store.save(conn, run_items, run_id, {**following, **marks})


def copy_of(original: str, reason: str) -> dict[str, str]:
    return {"duplicate_of": original, "outcome": "duplicate", "reason": reason}
