"""Choosing a run's items from what its sources offer, and storing them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sqlalchemy import Connection

from signaldesk.core.db import batches, lock
from signaldesk.reader import ledger
from signaldesk.reader.runs import store
from signaldesk.reader.runs.models import Stats
from signaldesk.reader.runs.stages import duplicates
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.sources import store as feed_store
from signaldesk.reader.sources.items import Fetched
from signaldesk.reader.sources.models import FeedAddress
from signaldesk.reader.sources.server import Offer
from signaldesk.reader.sources.sharing import fair_share

_BATCH = 50


@dataclass
class Choice:
    """The choice is made under one lock, so that two runs at once divide the items instead of both paying for them.

    The texts of the likely choice are written before that, a few at a time, so that no other writer waits for them.
    """

    run: Run
    feeds: dict[str, FeedAddress]
    offer: Offer
    # Of the texts that are written. Until these rows join them, nothing reads those.
    _items: list[dict[str, Any]] = field(default_factory=list)
    _sizes: dict[str, int] = field(default_factory=dict)

    async def make(self, sources_failed: int) -> bool:
        """False if another run has just taken what the server offered, and the server has more."""
        if (likely := await self.run.db.read(self._choose)) is None:
            return False
        await self.run.attempt.commit(self._clear)
        for batch in batches(likely[0], _BATCH):
            await self.run.attempt.commit(partial(self._write, item_ids=batch))
        return await self.run.attempt.commit(partial(self._settle, sources_failed=sources_failed))

    def _choose(self, conn: Connection) -> tuple[list[str], int] | None:
        """The ids, and how many are left behind."""
        run, offer, options = self.run, self.offer, self.run.inputs.options
        waiting = offer.waiting + feed_store.waiting(
            conn, list(self.feeds), since=run.inputs.since, include_read=options.include_read
        )
        if not options.include_read:
            taken = {row.item_id for row in ledger.find(conn, "item_id", list(offer.items))}
            taken.update(store.held(conn, "item_id", except_run=run.id) if options.mark_read else ())
            waiting = [entry for entry in waiting if entry.item_id not in taken]
            if offer.not_fetched and len(waiting) < options.limit and not taken.isdisjoint(offer.items):
                return None
        chosen = fair_share(waiting, options.limit, ledger.last_served(conn) if len(waiting) > options.limit else {})
        return [entry.item_id for entry in chosen], len(waiting) - len(chosen) + offer.not_fetched

    def _clear(self, conn: Connection) -> None:
        conn.execute(store.run_texts.delete().filter_by(run_id=self.run.id))
        self._items.clear()

    def _write(self, conn: Connection, item_ids: Sequence[str]) -> None:
        """An entry that another run has just removed is skipped. The choice then differs, and is made anew."""
        loaded = {entry.item.item_id: entry for entry in feed_store.load(conn, item_ids, self.feeds)}
        entries = [entry for item_id in item_ids if (entry := self.offer.items.get(item_id) or loaded.get(item_id))]
        if rows := [_rows(self.run.id, at, entry) for at, entry in enumerate(entries, len(self._items) + 1)]:
            conn.execute(store.run_texts.insert(), [text for _, text in rows])
        self._items += [item for item, _ in rows]
        self._sizes |= {entry.item.item_id: len(entry.item.content_html) for entry in entries}

    def _settle(self, conn: Connection, sources_failed: int) -> bool:
        lock(conn, "ledger")
        if (choice := self._choose(conn)) is None:
            return False
        item_ids, left_behind = choice
        if item_ids != [item["item_id"] for item in self._items]:
            self._clear(conn)
            for batch in batches(item_ids, _BATCH):
                self._write(conn, batch)
        if self._items:
            conn.execute(store.run_items.insert(), self._items)
        duplicates.within_run(conn, self.run, self._sizes)
        if not self.run.inputs.options.include_read:
            duplicates.already_consumed(conn, self.run.id)
        stats = Stats(fetched=len(self._items), left_behind=left_behind, sources_failed=sources_failed)
        store.update(conn, self.run.id, stats=stats)
        return True


def _rows(run_id: str, position: int, entry: Fetched) -> tuple[dict[str, Any], dict[str, Any]]:
    key = {"run_id": run_id, "position": position}
    item = {
        "item_id": entry.item.item_id,
        "feed": entry.feed,
        "story": entry.story,
        "remote_id": entry.remote_id,
        "item": entry.item.model_dump(mode="json", exclude={"content_html"}),
        "extracted": False,
        "cached": False,
    }
    return key | item, key | {"raw": entry.raw, "content_html": entry.item.content_html}
