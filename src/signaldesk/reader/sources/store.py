"""Feeds and their entries. Entries are kept, so a preview or a 304 hides nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.clients.addresses import host_of, may_hold_a_key, redact
from signaldesk.core.db import Json, batches, metadata, now, upsert
from signaldesk.core.markup import absolute_links
from signaldesk.core.text import fingerprint, has_cjk
from signaldesk.reader.ledger import ledger
from signaldesk.reader.sources import identity
from signaldesk.reader.sources.dates import parse_date
from signaldesk.reader.sources.feed_formats import Entry, FeedDocument
from signaldesk.reader.sources.items import Fetched, make_item
from signaldesk.reader.sources.models import FeedAddress, Waiting

feeds = sa.Table(
    "feeds",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("url", sa.Text, nullable=False),
    # False after removal, and for a feed given to one run: its entries must still be recognised.
    sa.Column("subscribed", sa.Boolean, nullable=False),
    sa.Column("trusted", sa.Boolean, nullable=False),
    sa.Column("title", sa.Text, nullable=False),  # the user's
    sa.Column("folder", sa.Text, nullable=False),
    sa.Column("own_title", sa.Text),
    sa.Column("site_url", sa.Text),
    sa.Column("etag", sa.Text),
    sa.Column("last_modified", sa.Text),
    sa.Column("digest", sa.Text),
    sa.Column("checked_at", sa.Double),
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("last_error", sa.Text),
    sa.Column("retry_at", sa.Double),
    sa.Column("unreadable", sa.Integer, nullable=False),
)

feed_entries = sa.Table(
    "feed_entries",
    metadata,
    sa.Column("item_id", sa.Text, primary_key=True),
    sa.Column("feed_id", sa.Text, sa.ForeignKey("feeds.id"), nullable=False),
    # The publication time, or when we first saw an entry that is undated or dated ahead.
    sa.Column("sort_at", sa.Double, nullable=False),
    sa.Column("published_at", sa.Double),
    sa.Column("marks", Json, nullable=False),
    sa.Column("entry", Json, nullable=False),
    sa.Column("content_html", sa.Text, nullable=False),
    sa.Index("ix_feed_entries_feed_id", "feed_id", "sort_at", "item_id"),
)

_GOOD = {"failures": 0, "last_error": None, "retry_at": None}


@dataclass(frozen=True)
class Validators:
    etag: str | None
    last_modified: str | None
    digest: str


def feed_id(url: str) -> str:
    return fingerprint(url, length=12)


def name_of(feed: Any, address: FeedAddress | None = None) -> str:
    shown = host_of(feed.url) if may_hold_a_key(feed.url) else None
    return (address and address.title) or feed.title or feed.own_title or shown or redact(feed.url)[:100]


def register(conn: Connection, addresses: Sequence[FeedAddress], *, subscribe: bool) -> None:
    """Subscribing again keeps the title and folder unless new ones are given."""
    rows = [
        {"id": feed_id(a.url), **a.model_dump(), "subscribed": subscribe, "failures": 0, "unreadable": 0}
        for a in addresses
    ]
    insert = upsert(conn, feeds)
    if subscribe:
        named = {n: sa.func.coalesce(sa.func.nullif(insert.excluded[n], ""), feeds.c[n]) for n in ("title", "folder")}
        trusted = feeds.c.trusted | insert.excluded.trusted
        insert = insert.on_conflict_do_update(
            index_elements=["id"], set_={"subscribed": True, "trusted": trusted, **named}
        )
    else:
        insert = insert.on_conflict_do_nothing()
    if rows:
        conn.execute(insert, sorted(rows, key=lambda row: row["id"]))  # one locking order for all writers


def subscriptions(conn: Connection) -> list[Any]:
    return list(conn.execute(sa.select(feeds).where(feeds.c.subscribed).order_by(feeds.c.folder, feeds.c.url)))


def addresses(conn: Connection) -> list[FeedAddress]:
    return [FeedAddress.model_validate(row, from_attributes=True) for row in subscriptions(conn)]


def by_id(conn: Connection, ids: Sequence[str]) -> dict[str, Any]:
    return {
        row.id: row for batch in batches(ids) for row in conn.execute(sa.select(feeds).where(feeds.c.id.in_(batch)))
    }


def update(conn: Connection, feed: str, **values: object) -> None:
    conn.execute(feeds.update().where(feeds.c.id == feed).values(**values))


def record_success(conn: Connection, feed: str, **values: object) -> None:
    update(conn, feed, checked_at=now(conn), **_GOOD, **values)


def record_unchanged(conn: Connection, found: Mapping[str, Validators]) -> None:
    """A feed that another run has meanwhile stored anew is left as it is."""
    good = {"checked_at": now(conn), **_GOOD}
    rows = [{"feed": feed, "seen": found[feed].digest, **vars(found[feed]), **good} for feed in sorted(found)]
    same = (feeds.c.id == sa.bindparam("feed"), feeds.c.digest.is_not_distinct_from(sa.bindparam("seen")))
    if rows:
        conn.execute(feeds.update().where(*same), rows)


def record_failure(conn: Connection, feed: str, error: str, wait: float, *, had_its_turn: bool) -> None:
    at = now(conn)
    turn = {"checked_at": at} if had_its_turn else {}
    update(conn, feed, failures=feeds.c.failures + 1, last_error=error, retry_at=at + wait, **turn)


@dataclass(frozen=True)
class _PreparedEntry:
    marks: identity.Marks
    published_at: float | None
    content: dict[str, Any]  # the columns that an edit replaces


@dataclass(frozen=True)
class Prepared:
    """A feed's document, with all the slow work done, so that saving it holds the write lock briefly."""

    head: dict[str, Any]
    entries: list[_PreparedEntry]


def prepare(document: FeedDocument, validators: Validators, zone: tzinfo) -> Prepared:
    def one(entry: Entry, marks: identity.Marks) -> _PreparedEntry:
        fields = {
            "id": entry.guid,
            "link": entry.link,
            "title": entry.title,
            "author": entry.author,
            "date": entry.date,
        }
        content = {"marks": list(marks), "entry": fields, "content_html": absolute_links(entry.html, entry.base)}
        date = parse_date(entry.date, zone, chinese=has_cjk(entry.title + document.title))
        return _PreparedEntry(marks, date.timestamp() if date else None, content)

    all_marks = [identity.marks_of(entry) for entry in document.entries]
    head = {"own_title": document.title, "site_url": document.site_url, "unreadable": document.unreadable}
    entries = [one(document.entries[index], all_marks[index]) for index in identity.distinct(all_marks)]
    return Prepared(head | vars(validators), entries)


def save(conn: Connection, feed: str, document: Prepared) -> None:
    """Validators and entries commit together: the first must never vouch for entries that we lack."""
    # First, because the row's lock makes two runs that fetched this feed take turns.
    record_success(conn, feed, **document.head)
    rows = conn.execute(sa.select(feed_entries.c.item_id, feed_entries.c.marks).where(feed_entries.c.feed_id == feed))
    stored = {row.item_id: identity.Marks(*row.marks) for row in rows}
    known = identity.recognise([entry.marks for entry in document.entries], stored)
    at, new, edited = now(conn), [], []
    for position, entry in enumerate(document.entries):
        if position not in known:
            first_seen = at - position / 1000  # undated entries keep the feed's order
            times = {"published_at": entry.published_at, "sort_at": min(entry.published_at or first_seen, first_seen)}
            new.append({"item_id": fingerprint(feed, *entry.marks), "feed_id": feed, **times, **entry.content})
        elif stored[known[position]] != entry.marks:
            edited.append({"known": known[position], **entry.content})
    if new:
        conn.execute(upsert(conn, feed_entries).on_conflict_do_nothing(), new)
    if edited:
        conn.execute(feed_entries.update().where(feed_entries.c.item_id == sa.bindparam("known")), edited)


def waiting(
    conn: Connection, feed_ids: Sequence[str], *, since: float | None = None, include_read: bool = False
) -> list[Waiting]:
    c = feed_entries.c
    query = sa.select(c.item_id, c.feed_id, c.sort_at)
    if not include_read:
        query = query.where(~sa.exists().where(ledger.c.item_id == c.item_id))
    if since is not None:
        query = query.where(c.sort_at >= since)
    return [Waiting(*row) for batch in batches(feed_ids) for row in conn.execute(query.where(c.feed_id.in_(batch)))]


def waiting_counts(conn: Connection, feed_ids: Sequence[str]) -> Counter[str]:
    """Entries less consumed ones, since no entry is ever deleted. Both are counted from an index."""

    def counts(feed: sa.Column[str]) -> Counter[str]:
        query = sa.select(feed, sa.func.count()).group_by(feed)
        return Counter({k: n for batch in batches(feed_ids) for k, n in conn.execute(query.where(feed.in_(batch)))})

    return counts(feed_entries.c.feed_id) - counts(ledger.c.feed)


def load(conn: Connection, item_ids: Sequence[str], given: dict[str, FeedAddress]) -> list[Fetched]:
    """`given` holds the run's feeds by id, with the titles and folders that the run knows them by."""
    names = (feeds.c.url, feeds.c.title, feeds.c.own_title, feeds.c.site_url)
    rows = conn.execute(sa.select(feed_entries, *names).join(feeds).where(feed_entries.c.item_id.in_(item_ids)))
    return [
        Fetched(
            make_item(
                item_id=row.item_id,
                title=row.entry["title"],
                url=row.entry["link"],
                site_url=row.site_url or "",
                source_name=name_of(row, given[row.feed_id]),
                author=row.entry["author"],
                published_at=datetime.fromtimestamp(row.published_at, UTC) if row.published_at else None,
                folders=[given[row.feed_id].folder],
                content_html=row.content_html,
            ),
            feed=row.feed_id,
            raw={**row.entry, "feed": redact(row.url)},
        )
        for row in rows
    ]
