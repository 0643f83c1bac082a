"""Adding, listing, removing, importing and exporting direct subscriptions."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.clients.addresses import may_hold_a_key, redact
from signaldesk.clients.fetcher import fetcher_for
from signaldesk.clients.greader import GReader
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError, NotFound, suggest
from signaldesk.core.files import read_bytes
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.core.text import fold, one_line
from signaldesk.reader.models import MAX_NAME
from signaldesk.reader.sources import opml, store
from signaldesk.reader.sources.discovery import Discovered, discover
from signaldesk.reader.sources.feed_formats import web_link
from signaldesk.reader.sources.models import FeedAddress, Onboarded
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
    skipped: int = 0


def resolve(home: Home, given: str) -> list[FeedAddress]:
    """The feeds that an address, a feed file or an OPML file stands for."""
    if re.match(r"(?i)https?://", url := opml.normalise(given)):
        return [FeedAddress(url=url)]
    path = home.find(given)
    return _listed_in(path) if opml.is_opml(read_bytes(path)) else [FeedAddress(url=path.as_uri())]


def _listed_in(path: Path) -> list[FeedAddress]:
    return _listed(read_bytes(path), path)


def _listed(data: bytes, path: Path) -> list[FeedAddress]:
    if not (feeds := opml.read_opml(data, path)):
        raise InputError(f"{path} names no feed. An OPML file has <outline> elements with an xmlUrl.")
    return feeds


async def add(db: Database, settings: Settings, url: str, *, title: str = "", folder: str = "") -> Subscription:
    """Find the feed behind `url`, read it once, and subscribe."""
    address = FeedAddress(
        url=opml.as_typed(url, Path()), title=one_line(title, MAX_NAME), folder=one_line(folder, MAX_NAME)
    )
    return await db.write(_subscriber(await _discover(settings, address), settings))


async def onboard(settings: Settings, url: str) -> Callable[[Connection], Onboarded]:
    """For an address from chat or an agent: guarded, and into FreshRSS if there is one. The result finishes it."""
    found = await _discover(settings, FeedAddress(url=opml.normalise(url), trusted=False))
    url = found.address.url
    title = one_line(found.document.title, MAX_NAME) or redact(url)
    onboarded = partial(Onboarded, title=title, url=redact(url), entries=len(found.document.entries))
    if account := settings.server():
        async with GReader(account, _TIMEOUT) as client:
            is_new = await client.subscribe(url)
        return lambda conn: onboarded(where="freshrss", is_new=is_new)
    subscribe = _subscriber(found, settings)

    def finish(conn: Connection) -> Onboarded:
        is_new = url not in (feed.url for feed in store.subscriptions(conn))
        subscribe(conn)
        return onboarded(where="direct", is_new=is_new)

    return finish


async def titles(db: Database, settings: Settings) -> list[str]:
    """Of every source, FreshRSS's too."""
    names = [store.name_of(feed) for feed in await db.read(store.subscriptions)]
    if account := settings.server():
        async with GReader(account, _TIMEOUT) as client:
            names += (one_line(feed.title, MAX_NAME) for feed in await client.feeds())
    return names


async def _discover(settings: Settings, address: FeedAddress) -> Discovered:
    async with fetcher_for(settings, _TIMEOUT) as fetcher:
        return await discover(fetcher, address)


def _subscriber(found: Discovered, settings: Settings) -> Callable[[Connection], Subscription]:
    feed = store.feed_id(found.address.url)
    prepared = store.prepare(found.document, validators(found.response), settings.timezone)

    def save(conn: Connection) -> Subscription:
        store.register(conn, [found.address], subscribe=True)
        store.save(conn, feed, prepared)
        return _describe(conn, [store.by_id(conn, [feed])[feed]])[0]

    return save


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


def set_subscribed(db: Database, feed_id: str, subscribed: bool) -> Subscription:
    """Harmless when repeated. A removed feed keeps its address, title and folder, and so can come back."""
    with db.writing() as conn:
        if (feed := store.by_id(conn, [feed_id := one_line(feed_id, 60)]).get(feed_id)) is None:
            raise NotFound(f"There is no subscription '{feed_id}'.")
        store.update(conn, feed_id, subscribed=subscribed)
        return _describe(conn, [feed])[0]


def web_address(typed: str) -> str:
    """For an address from another machine, which must not name a file of this one."""
    url = opml.normalise(typed)
    if not typed.strip() or not web_link(url := url if "://" in url else f"https://{url}"):
        raise InputError("Give the address of a site or feed, beginning with http:// or https://.")
    return url


def import_opml(db: Database, path: Path) -> Imported:
    return _subscribe_all(db, _listed_in(path))


def import_upload(db: Database, name: str, data: bytes) -> Imported:
    """A list from another machine. The files that it names are that machine's, and are left out."""
    listed = _listed(data, Path(Path(one_line(name, MAX_NAME)).name))
    on_the_web = [address for address in listed if web_link(address.url)]
    return _subscribe_all(db, on_the_web).model_copy(update={"skipped": len(listed) - len(on_the_web)})


def _subscribe_all(db: Database, listed: list[FeedAddress]) -> Imported:
    with db.writing() as conn:
        before = {feed.url for feed in store.subscriptions(conn)}
        store.register(conn, listed, subscribe=True)
    known = sum(address.url in before for address in listed)
    return Imported(added=len(listed) - known, already_subscribed=known)


def export_opml(db: Database, *, with_private: bool = True) -> bytes:
    with db.reading() as conn:
        feeds = [feed for feed in store.subscriptions(conn) if with_private or not may_hold_a_key(feed.url)]
    return opml.write_opml(FeedAddress(url=feed.url, title=store.name_of(feed), folder=feed.folder) for feed in feeds)


def _describe(conn: Connection, feeds: list[Any]) -> list[Subscription]:
    waiting = store.waiting_counts(conn, [feed.id for feed in feeds])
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
