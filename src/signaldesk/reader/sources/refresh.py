"""Bring the stored entries of direct subscriptions up to date."""

import asyncio
import hashlib
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from sqlalchemy import Connection

from signaldesk.clients.addresses import host_of, redact
from signaldesk.clients.fetcher import Fetcher, FetchError, NotTried, Response
from signaldesk.clients.hosts import USUAL
from signaldesk.core.db import Database
from signaldesk.core.errors import ServiceError, explain
from signaldesk.core.files import read_bytes
from signaldesk.reader.sources import opml, store
from signaldesk.reader.sources.feed_formats import NotAFeed, parse_feed
from signaldesk.reader.sources.models import FeedAddress, SourceReport
from signaldesk.reader.sources.spool import Spool

_FIRST_WAIT = 600
_LONGEST_WAIT = 20 * 3600  # under a day, so that a daily run tries every feed
_ACCEPT = "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.5"


def backoff(failures: int, retry_after: float | None) -> float:
    """Seconds to leave a feed alone. One failure is an accident, and earns no wait."""
    own = _FIRST_WAIT * 2.0 ** min(failures - 2, 10) if failures > 1 else 0
    return min(max(own, retry_after or 0), _LONGEST_WAIT)


async def download(
    fetcher: Fetcher, address: FeedAddress, headers: dict[str, str] | None = None, *, routine: bool = False
) -> Response:
    if address.trusted and address.url.startswith("file:"):
        parts = urlsplit(address.url)
        path = Path(url2pathname(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path))
        return Response(address.url, 200, {}, None, await asyncio.to_thread(read_bytes, path))
    headers = {"Accept": _ACCEPT, **(headers or {})}
    return await fetcher.get(address.url, trusted=address.trusted, routine=routine, headers=headers)


def validators(response: Response) -> store.Validators:
    etag, modified = (response.headers.get(name, "") for name in ("ETag", "Last-Modified"))
    digest = hashlib.sha256(response.body).hexdigest()[:32]
    return store.Validators(etag if etag.isascii() else None, modified if modified.isascii() else None, digest)


@dataclass
class Refresher:
    db: Database
    fetcher: Fetcher
    zone: tzinfo
    # Feeds arrive faster than they are parsed, and parsing more at once is no faster.
    _bodies: Spool[bytes] = field(default_factory=Spool)
    _parsing: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))
    _feeds_at: Counter[str] = field(default_factory=Counter)
    # By feed, the validators to store. They are written together, since losing them costs only a download.
    _unchanged: dict[str, store.Validators] = field(default_factory=dict)

    async def refresh(
        self, addresses: Sequence[FeedAddress], *, insist: bool = False, follow_lists: bool = False
    ) -> list[tuple[FeedAddress, SourceReport]]:
        """`insist` overrides back-off. With `follow_lists`, an OPML address stands for its feeds."""
        ids = [store.feed_id(address.url) for address in addresses]
        await self.db.write(lambda conn: store.register(conn, addresses, subscribe=False))
        feeds = await self.db.read(lambda conn: store.by_id(conn, ids))
        # With every feed resting, a run could only fail without having tried.
        insist = insist or all(map(_resting, feeds.values()))
        listed: list[FeedAddress] = []
        # Longest unread first: a host that throttles us, or hangs, must not cut off the same feeds each day.
        queue = sorted(zip(addresses, ids, strict=True), key=lambda pair: feeds[pair[1]].checked_at or 0)
        self._feeds_at.update(host_of(address.url) for address in addresses)
        reports = await asyncio.gather(
            *(self._one(address, feeds[feed], insist, listed if follow_lists else None) for address, feed in queue)
        )
        await self.db.write(self._record_unchanged)
        done = [(address, report) for (address, _), report in zip(queue, reports, strict=True) if report]
        more = {address.url: address for address in listed if store.feed_id(address.url) not in feeds}
        return done + (await self.refresh(list(more.values()), insist=insist) if more else [])

    def _record_unchanged(self, conn: Connection) -> None:
        store.record_unchanged(conn, self._unchanged)
        self._unchanged.clear()

    async def _one(
        self, address: FeedAddress, feed: Any, insist: bool, listed: list[FeedAddress] | None
    ) -> SourceReport | None:
        report = SourceReport(
            name=store.name_of(feed, address), url=redact(address.url)[:500], unreadable_entries=feed.unreadable
        )
        if _resting(feed) and not insist:
            report.status, report.error = "backing_off", feed.last_error
            return report
        conditions = {"If-None-Match": feed.etag, "If-Modified-Since": feed.last_modified}
        headers = {name: value for name, value in conditions.items() if value}
        if self._feeds_at[host_of(address.url)] <= USUAL:  # hundreds of idle connections would use up our file handles
            headers["Connection"] = "close"
        try:
            response = await download(self.fetcher, address, headers, routine=not feed.failures)
            fresh = validators(response)
            if response.status == 304 or fresh.digest == feed.digest:
                known = store.Validators(feed.etag, feed.last_modified, feed.digest)
                self._unchanged[feed.id] = known if response.status == 304 else fresh
                report.status = "unchanged"
            elif listed is not None and opml.is_opml(response.body):
                if not (children := opml.read_opml(response.body, address.url)):
                    raise NotAFeed("the OPML list names no feed")
                listed += children
                return None
            else:
                self._bodies[feed.id], url = response.body, response.url
                del response
                async with self._parsing:
                    document = await asyncio.to_thread(parse_feed, self._bodies[feed.id], url)
                    prepared = await asyncio.to_thread(store.prepare, document, fresh, self.zone)
                    await self.db.write(lambda conn: store.save(conn, feed.id, prepared))
                report.name = address.title or feed.title or document.title or report.name
                report.unreadable_entries = document.unreadable
        except Exception as error:
            if isinstance(error, ServiceError) and not isinstance(error, FetchError):
                raise  # the database, not this feed
            report.status, report.error = "failed", explain(error)
            if not isinstance(error, NotTried):
                status, asked = (error.status, error.retry_after) if isinstance(error, FetchError) else (None, None)
                wait = backoff(feed.failures + 1, asked)
                await self.db.write(
                    partial(
                        store.record_failure, feed=feed.id, error=report.error, wait=wait, had_its_turn=status != 429
                    )
                )
        return report


def _resting(feed: Any) -> bool:
    return bool(feed.retry_at and feed.retry_at > time.time())
