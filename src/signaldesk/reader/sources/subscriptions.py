"""Adding, listing, removing, importing and exporting direct subscriptions."""

import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.clients.addresses import AllowList, redact
from signaldesk.clients.fetcher import Fetcher
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError, suggest
from signaldesk.core.files import read_bytes
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.core.text import fold, one_line
from signaldesk.reader.models import MAX_NAME
from signaldesk.reader.sources import opml, store
from signaldesk.reader.sources.discovery import discover
from signaldesk.reader.sources.models import FeedAddress
from signaldesk.reader.sources.refresh import validators

_TIMEOUT = 30


class Subscription(BaseModel):
    id: str
    title: str
    url: str
    folder: str
    waiting: int
    failures: int
    last_error: str | None
    checked_at: datetime | None
    retry_at: datetime | None


class Subscriptions(BaseModel):
    sources: list[Subscription]


class Imported(BaseModel):
    added: int
    already_subscribed: int


def resolve(home: Home, given: str) -> list[FeedAddress]:
    """The feeds that an address, a feed file or an OPML file stands for."""
    if re.match(r"(?i)https?://", url := opml.normalise(given)):
        return [FeedAddress(url=url)]
    path = home.find(given)
    return _listed_in(path) if opml.is_opml(read_bytes(path)) else [FeedAddress(url=path.as_uri())]


def _listed_in(path: Path) -> list[FeedAddress]:
    if not (feeds := opml.read_opml(read_bytes(path), path)):
        raise InputError(f"{path} names no feed. An OPML file has <outline> elements with an xmlUrl.")
    return feeds


async def add(db: Database, settings: Settings, url: str, *, title: str = "", folder: str = "") -> Subscription:
    """Find the feed behind `url`, read it once, and subscribe."""
    address = FeedAddress(
        url=opml.as_typed(url, Path()), title=one_line(title, MAX_NAME), folder=one_line(folder, MAX_NAME)
    )
    async with Fetcher(AllowList(settings.signaldesk_allow_hosts), _TIMEOUT) as fetcher:
        found = await discover(fetcher, address)
    feed = store.feed_id(found.address.url)
    prepared = store.prepare(found.document, validators(found.response), settings.timezone)

    def save(conn: Connection) -> Subscription:
        store.register(conn, [found.address], subscribe=True)
        store.save(conn, feed, prepared)
        return _describe(conn, [store.by_id(conn, [feed])[feed]])[0]

    return await db.write(save)


def list_all(db: Database) -> Subscriptions:
    with db.reading() as conn:
        return Subscriptions(sources=_describe(conn, store.subscriptions(conn)))


def remove(db: Database, name: str) -> Subscription:
    """By id, address or title."""
    with db.writing() as conn:
        feeds = store.subscriptions(conn)
        matches = [feed for feed in feeds if fold(name) in map(fold, (feed.id, feed.url, store.name_of(feed)))]
        if not matches:
            raise InputError(f"No subscription is called '{redact(name)}'. {suggest(name, map(store.name_of, feeds))}")
        if len(matches) > 1:
            raise InputError(
                f"Several subscriptions are called '{name}'. Give an id: {', '.join(f.id for f in matches)}."
            )
        store.update(conn, matches[0].id, subscribed=False)
        return _describe(conn, matches)[0]


def import_opml(db: Database, path: Path) -> Imported:
    listed = _listed_in(path)
    with db.writing() as conn:
        before = {feed.url for feed in store.subscriptions(conn)}
        store.register(conn, listed, subscribe=True)
    known = sum(address.url in before for address in listed)
    return Imported(added=len(listed) - known, already_subscribed=known)


def export_opml(db: Database) -> bytes:
    with db.reading() as conn:
        feeds = store.subscriptions(conn)
    return opml.write_opml(FeedAddress(url=feed.url, title=store.name_of(feed), folder=feed.folder) for feed in feeds)


def _describe(conn: Connection, feeds: list[Any]) -> list[Subscription]:
    waiting = Counter(entry.feed for entry in store.waiting(conn, [feed.id for feed in feeds]))
    return [
        Subscription(
            id=feed.id,
            title=store.name_of(feed),
            url=redact(feed.url),
            folder=feed.folder,
            waiting=waiting[feed.id],
            failures=feed.failures,
            last_error=feed.last_error,
            checked_at=feed.checked_at and datetime.fromtimestamp(feed.checked_at, UTC),
            retry_at=feed.retry_at and datetime.fromtimestamp(feed.retry_at, UTC),
        )
        for feed in feeds
    ]


def nothing_to_read(home: Home) -> InputError:
    return InputError(
        "There is nothing to read. Subscribe with `signaldesk sources add URL` or `signaldesk sources import "
        f"FILE.opml`, or set FRESHRSS_API_BASE_URL, FRESHRSS_USERNAME and FRESHRSS_API_PASSWORD in {home.env}."
    )
