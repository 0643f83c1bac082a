"""A FreshRSS or Miniflux account as a source."""

import asyncio
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from signaldesk.clients.greader import GReader, ServerFeed, item_number
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError
from signaldesk.core.settings import ServerAccount
from signaldesk.core.text import fingerprint
from signaldesk.core.values import storable
from signaldesk.reader import ledger
from signaldesk.reader.sources.feed_formats import plain_title, web_link
from signaldesk.reader.sources.items import Fetched, make_item
from signaldesk.reader.sources.models import Waiting
from signaldesk.reader.sources.sharing import rounds_needed
from signaldesk.reader.sources.spool import Spool

# FreshRSS swaps these for their full-width forms, which nobody types in `Vec<T>` or `R&D`.
_NARROW = str.maketrans("＆＜＞", "&<>")


@dataclass
class Offer:
    """The server's items that a run may choose from."""

    waiting: list[Waiting] = field(default_factory=list)
    items: Spool[Fetched] = field(default_factory=Spool)
    not_fetched: int = 0
    unreadable: int = 0


class Server:
    def __init__(self, db: Database, client: GReader, account: ServerAccount) -> None:
        self._db, self._client = db, client
        self._account = fingerprint(account.url.partition("://")[2].lower(), account.username, length=8)

    async def offer(
        self,
        *,
        limit: int,
        include_read: bool,
        since: float | None,
        within: Sequence[ServerFeed] | None,
        held: Collection[str],
    ) -> Offer:
        """Contents are fetched only for the items that a fair share of `limit` can reach."""
        numbers = await self._client.ids(include_read=include_read, since=since)
        if not include_read:
            numbers = [number for number in numbers if self._remote_id(number) not in held]
            consumed = await self._consumed(numbers, known=())
            numbers = [number for number in numbers if number not in consumed]
        # FreshRSS applies `since` to the time of fetching, so only the contents tell what is recent.
        too_many = len(numbers) > limit and since is None
        if within is not None or too_many:
            queues = await self._by_feed(numbers, within, include_read, since)
            depth = rounds_needed([len(queue) for queue in queues], limit) if too_many else len(numbers)
            numbers = [number for queue in queues for number in queue]
            wanted = [number for queue in queues for number in queue[:depth]]
        else:
            wanted = numbers
        offer, now = Offer(not_fetched=len(numbers) - len(wanted)), time.time()
        fetched: dict[int, Waiting] = {}
        async for raw in self._client.contents(wanted):
            with suppress(InputError, TypeError, ValueError, AttributeError, LookupError, OverflowError):
                entry = self._read(raw)
                at = min(entry.item.published_at.timestamp(), now) if entry.item.published_at else now
                if since is None or at >= since:
                    offer.items[entry.item.item_id] = entry
                fetched[item_number(raw)] = Waiting(entry.item.item_id, entry.feed, at)
        offer.unreadable = len(wanted) - len(fetched)
        offer.waiting = [fetched[n] for n in wanted if n in fetched and (since is None or fetched[n].at >= since)]
        return offer

    async def reconcile(self, own: Collection[str], held: Collection[str]) -> None:
        """Mark what is both in the ledger and unread. `held` items are left to the live runs that have them."""
        unread = [n for n in await self._client.ids() if self._remote_id(n) in own or self._remote_id(n) not in held]
        if consumed := await self._consumed(unread, known=own):
            await self._client.mark_read(consumed)

    async def _consumed(self, numbers: Sequence[int], known: Collection[str]) -> set[int]:
        """A reinstalled Miniflux counts from 1 again, so a number in the ledger is checked against its item."""
        remote_ids = {self._remote_id(number): number for number in numbers}
        rows = await self._db.read(lambda conn: ledger.find(conn, "remote_id", list(remote_ids)))
        certain = {remote_ids[row.remote_id] for row in rows if row.remote_id in known}
        doubtful = self._client.contents(sorted({remote_ids[row.remote_id] for row in rows} - certain))
        item_ids = {row.item_id for row in rows}
        return certain | {item_number(raw) async for raw in doubtful if self._item_id(raw) in item_ids}

    async def _by_feed(
        self, numbers: list[int], within: Sequence[ServerFeed] | None, include_read: bool, since: float | None
    ) -> list[list[int]]:
        """Through feed streams, since Miniflux has no folder streams and FreshRSS ignores unknown ones."""
        feeds = await self._client.feeds() if within is None else within
        listed = await asyncio.gather(
            *(self._client.ids(feed.stream, include_read=include_read, since=since) for feed in feeds)
        )
        stream_of = {number: feed.stream for feed, ids in zip(feeds, listed, strict=True) for number in ids}
        queues: dict[str | None, list[int]] = {}
        for number in numbers:
            if within is None or number in stream_of:
                queues.setdefault(stream_of.get(number), []).append(number)
        return list(queues.values())

    def _remote_id(self, number: int) -> str:
        return f"{self._account}:{number}"

    def _item_id(self, raw: dict[str, Any]) -> str:
        return fingerprint(self._remote_id(item_number(raw)), _link(raw))

    def _read(self, raw: dict[str, Any]) -> Fetched:
        origin = raw.get("origin") or {}
        try:
            published = datetime.fromtimestamp(int(raw["published"]), UTC) if int(raw["published"]) > 0 else None
        except (KeyError, TypeError, ValueError, OverflowError, OSError):
            published = None
        item = make_item(
            item_id=self._item_id(raw),
            title=plain_title(raw.get("title") or "").translate(_NARROW),
            url=_link(raw),
            site_url=origin.get("htmlUrl") or "",
            source_name=(origin.get("title") or "").translate(_NARROW),
            author=(raw.get("author") or "").translate(_NARROW),
            published_at=published,
            folders=[name.partition("/label/")[2] for name in raw.get("categories") or []],
            content_html=(raw.get("content") or raw.get("summary") or {}).get("content") or "",
        )
        head = storable({key: value for key, value in raw.items() if key not in ("summary", "content")}, "The item")
        return Fetched(item, f"{self._account}:{origin.get('streamId')}", head, self._remote_id(item_number(raw)))


def _link(raw: dict[str, Any]) -> str:
    return web_link((raw.get("canonical") or raw.get("alternate") or [{}])[0].get("href"))
