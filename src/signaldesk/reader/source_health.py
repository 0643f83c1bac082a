"""Every source with its health and what the rules made of its articles, from what is stored."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.clients.addresses import host_of, may_hold_a_key
from signaldesk.core.db import now
from signaldesk.core.jobs import jobs
from signaldesk.core.paging import Page, Paging
from signaldesk.core.text import fold
from signaldesk.reader.runs.store import run_items, runs
from signaldesk.reader.sources import store

DAYS = 30
_MOST_DECISIONS = 15_000
_MOST_RUNS = 100

Shown = Literal["all", "failing", "direct", "server"]
Order = Literal["name", "keep", "articles"]


class Health(BaseModel):
    failures: int = 0  # in a row
    last_error: str | None = None
    checked_at: datetime | None = None
    retry_at: datetime | None = None


class Source(Health):
    id: str
    title: str
    # None for a server's feed, whose address and health only the server knows.
    host: str | None = None
    is_private: bool = False
    folder: str = ""
    waiting: int = 0
    decided: int = 0
    kept: int = 0


class Overview(BaseModel):
    sources: Page[Source]
    counts: dict[Shown, int]
    private: int
    server: Health | None


def overview(conn: Connection, shown: Shown, order: Order, words: str, paging: Paging, *, has_server: bool) -> Overview:
    """A server's feed is known once a run has decided one of its articles."""
    outcomes, latest = _recent_outcomes(conn)
    direct = [_direct(feed) for feed in store.subscriptions(conn)]
    served = _served(conn, latest) if has_server else []
    for source in direct + served:
        source.decided, source.kept = outcomes[source.id].total(), outcomes[source.id]["keep"]
    groups: dict[Shown, list[Source]] = {
        "all": direct + served,
        "failing": [source for source in direct if source.failures],
        "direct": direct,
        "server": served,
    }
    wanted = fold(words).split()
    found = [s for s in groups[shown] if all(word in fold(f"{s.title} {s.folder} {s.host or ''}") for word in wanted)]
    found.sort(key=lambda s: (not s.failures, s.folder, s.title.casefold()))
    if order != "name":
        found.sort(key=lambda s: -s.decided if order == "articles" else s.kept / s.decided if s.decided else 2)
    page = found[paging.span]
    waiting = store.waiting_counts(conn, [source.id for source in page if source.host is not None])
    for source in page:
        source.waiting = waiting[source.id]
    return Overview(
        sources=Page(items=page, total=len(found)),
        counts={name: len(group) for name, group in groups.items()},
        private=sum(source.is_private for source in direct),
        server=_server_health(conn) if has_server else None,
    )


def has_feeds(conn: Connection) -> bool:
    return bool(conn.scalar(sa.select(sa.exists().where(store.feeds.c.subscribed))))


def folders(conn: Connection) -> list[str]:
    c = store.feeds.c
    return sorted(conn.scalars(sa.select(c.folder).where(c.subscribed, c.folder != "").distinct()))


def _recent_outcomes(conn: Connection) -> tuple[defaultdict[str, Counter[str]], dict[str, tuple[str, int]]]:
    """By feed: its items' outcomes, each as the latest run decided it, and the run and position of a late item."""
    c = run_items.c
    query = sa.select(c.item_id, c.feed, c.outcome, c.run_id, c.position).join_from(
        jobs, run_items, c.run_id == jobs.c.id
    )
    query = query.where(jobs.c.created_at >= now(conn) - DAYS * 86_400, c.outcome.in_(("keep", "review", "drop")))
    rows = conn.execute(query.order_by(jobs.c.created_at.desc()).limit(_MOST_DECISIONS)).all()
    outcomes, latest = defaultdict[str, Counter[str]](Counter), {}
    for _, feed, outcome, run_id, position in {row[0]: row for row in reversed(rows)}.values():
        outcomes[feed][outcome] += 1
        latest[feed] = run_id, position
    return outcomes, latest


def _direct(feed: Any) -> Source:
    return Source(
        id=feed.id,
        title=store.name_of(feed),
        host=host_of(feed.url),
        is_private=may_hold_a_key(feed.url),
        folder=feed.folder,
        failures=feed.failures,
        last_error=feed.last_error,
        checked_at=feed.checked_at and datetime.fromtimestamp(feed.checked_at, UTC),
        retry_at=feed.retry_at and datetime.fromtimestamp(feed.retry_at, UTC),
    )


def _served(conn: Connection, latest: dict[str, tuple[str, int]]) -> list[Source]:
    c, by_run = run_items.c, defaultdict(list)
    for feed, (run_id, position) in latest.items():
        if ":" in feed:  # an account and its stream
            by_run[run_id].append(position)
    return [
        Source(id=feed, title=item["source_name"], folder=next(iter(item["folders"]), ""))
        for run_id, positions in by_run.items()
        for feed, item in conn.execute(sa.select(c.feed, c.item).where(c.run_id == run_id, c.position.in_(positions)))
    ]


def _server_health(conn: Connection) -> Health:
    """As the latest runs found it. A run puts the server's report first."""
    query = sa.select(runs.c.sources[0], jobs.c.created_at).join_from(jobs, runs).order_by(jobs.c.created_at.desc())
    health = Health()
    with conn.execute(query.limit(_MOST_RUNS)) as rows:
        for report, at in rows:
            if report and report["kind"] == "server":
                health.checked_at = health.checked_at or datetime.fromtimestamp(at, UTC)
                if not report["error"]:
                    break
                health.failures, health.last_error = health.failures + 1, health.last_error or report["error"]
    return health
