"""The facts are each article's keywords as its summary gave them. Counts are derived, so an alias can redo them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, batches, lock, metadata, upsert
from signaldesk.core.text import fingerprint
from signaldesk.terms.vocabulary import Vocabulary

term_articles = sa.Table(
    "term_articles",
    metadata,
    sa.Column("item_id", sa.Text, primary_key=True),
    sa.Column("day", sa.Text, nullable=False, index=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("keywords", Json, nullable=False),
)

# Facts too: days brought over from files, which have counts by spelling but no articles.
term_imports = sa.Table(
    "term_imports",
    metadata,
    sa.Column("day", sa.Text, primary_key=True),
    sa.Column("articles", sa.Integer, nullable=False),
    sa.Column("counts", Json, nullable=False),
)

# A day is one row, because a year's review then reads 365 rows and not 300,000.
term_days = sa.Table(
    "term_days",
    metadata,
    sa.Column("day", sa.Text, primary_key=True),
    sa.Column("articles", sa.Integer, nullable=False),
    sa.Column("vocabulary", sa.Text, nullable=False),  # the revision that it was counted under
    sa.Column("revision", sa.Text, nullable=False),
    sa.Column("counts", Json, nullable=False),  # by key
)

term_totals = sa.Table(
    "term_totals",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("term", sa.Text, nullable=False),  # its name, or its commonest spelling when it was first counted
    sa.Column("count", sa.Integer, nullable=False, index=True),
    sa.Column("days", sa.Integer, nullable=False),
    sa.Column("first_seen", sa.Text, nullable=False),
    sa.Column("last_seen", sa.Text, nullable=False),
)


@dataclass(frozen=True)
class Keywords:
    item_id: str
    title: str
    keywords: list[str]


@dataclass(frozen=True)
class ImportedDay:
    day: str
    articles: int
    counts: dict[str, int]


def record(conn: Connection, vocabulary: Vocabulary, day: str, articles: Sequence[Keywords]) -> int:
    """Returns how many were new. An article counts once, on the day that it was first seen with keywords."""
    refresh(conn, vocabulary)
    rows = [{**vars(article), "day": day} for article in articles if article.keywords]
    insert = upsert(conn, term_articles).on_conflict_do_nothing().returning(term_articles.c.item_id)
    new = len(conn.execute(insert, rows).all()) if rows else 0
    if new:
        _count(conn, vocabulary, [day])
    return new


def import_days(conn: Connection, vocabulary: Vocabulary, days: Sequence[ImportedDay]) -> None:
    """Importing a day again replaces it."""
    lock(conn, "terms")
    insert = upsert(conn, term_imports)
    changed = {"articles": insert.excluded.articles, "counts": insert.excluded.counts}
    conn.execute(insert.on_conflict_do_update(index_elements=["day"], set_=changed), [vars(day) for day in days])
    _recount(conn, vocabulary)


def refresh(conn: Connection, vocabulary: Vocabulary) -> None:
    """Count everything again if the aliases or stop words have changed."""
    lock(conn, "terms")
    if is_stale(conn, vocabulary):
        _recount(conn, vocabulary)


def is_stale(conn: Connection, vocabulary: Vocabulary) -> bool:
    return conn.scalar(sa.select(term_days.c.vocabulary).limit(1)) not in (None, vocabulary.revision)


def _recount(conn: Connection, vocabulary: Vocabulary) -> None:
    conn.execute(term_days.delete())
    conn.execute(term_totals.delete())
    _count(
        conn, vocabulary, sorted(conn.scalars(sa.union(sa.select(term_articles.c.day), sa.select(term_imports.c.day))))
    )


def _count(conn: Connection, vocabulary: Vocabulary, days: Iterable[str]) -> None:
    """Count these days from their facts, oldest first, and add to the totals what each has gained."""
    gains: dict[str, dict[str, Any]] = {}
    revision = vocabulary.revision
    for day in days:
        before = conn.scalar(sa.select(term_days.c.counts).where(term_days.c.day == day)) or {}
        articles, spellings = _spellings(conn, vocabulary, day)
        counts = {key: len(spelt) for key, spelt in spellings.items()}
        for key, count in counts.items():
            if count != before.get(key):
                if key not in gains:
                    term = max(dict.fromkeys(spellings[key]), key=spellings[key].count)
                    gains[key] = {"key": key, "term": term, "count": 0, "days": 0, "first_seen": day}
                gain = gains[key]
                gain["count"] += count - before.get(key, 0)
                gain["days"] += key not in before
                gain["last_seen"] = day
        row = {
            "articles": articles,
            "vocabulary": revision,
            "revision": fingerprint(articles, counts),
            "counts": counts,
        }
        conn.execute(
            upsert(conn, term_days).values(day=day, **row).on_conflict_do_update(index_elements=["day"], set_=row)
        )
    insert, old = upsert(conn, term_totals), term_totals.c
    new = insert.excluded
    added = {
        "count": old["count"] + new["count"],
        "days": old.days + new.days,
        "first_seen": sa.case((new.first_seen < old.first_seen, new.first_seen), else_=old.first_seen),
        "last_seen": sa.case((new.last_seen > old.last_seen, new.last_seen), else_=old.last_seen),
    }
    for batch in batches(list(gains.values()), 2000):
        conn.execute(insert.on_conflict_do_update(index_elements=["key"], set_=added), batch)


def _spellings(conn: Connection, vocabulary: Vocabulary, day: str) -> tuple[int, dict[str, list[str]]]:
    """The day's number of articles, and by key the spelling in each article that has the term."""
    lists = conn.scalars(sa.select(term_articles.c.keywords).filter_by(day=day).order_by(term_articles.c.item_id)).all()
    imported = conn.execute(sa.select(term_imports).filter_by(day=day)).first()
    spellings = defaultdict(list)
    for keywords in lists:
        for key, name in vocabulary.tidy(keywords).items():
            spellings[key].append(name)
    if imported is None:
        return len(lists), spellings
    theirs: defaultdict[str, list[str]] = defaultdict(list)
    for term, count in imported.counts.items():
        for key, name in vocabulary.tidy([term]).items():
            theirs[key] += [name] * count
    # They may be the same articles, so the larger count stands, not the sum.
    larger = {key: spelt for key, spelt in theirs.items() if len(spelt) > len(spellings.get(key, ()))}
    return max(len(lists), imported.articles), spellings | larger


def revisions(conn: Connection) -> dict[str, str]:
    return dict(conn.execute(sa.select(term_days.c.day, term_days.c.revision).order_by(term_days.c.day)).all())


def days(conn: Connection, first: str, last: str) -> Iterable[Any]:
    c = term_days.c
    return conn.execute(sa.select(c.day, c.articles, c.counts).where(c.day.between(first, last)).order_by(c.day))


def totals(conn: Connection, keys: Collection[str]) -> Mapping[str, Any]:
    query = sa.select(term_totals)
    return {
        row.key: row for batch in batches(list(keys)) for row in conn.execute(query.where(term_totals.c.key.in_(batch)))
    }


def commonest(conn: Connection, most: int) -> list[dict[str, Any]]:
    # Plain strings: a column's own name is of a subclass that is several times slower to write as JSON.
    names = ("term", "count", "days", "first_seen", "last_seen")
    rows = conn.execute(sa.select(*term_totals.c[names]).order_by(term_totals.c["count"].desc()).limit(most)).all()
    return [dict(zip(names, row, strict=True)) for row in rows]


def sizes(conn: Connection) -> tuple[int, int]:
    """How many articles and how many terms there are."""
    articles = conn.scalar(sa.select(sa.func.sum(term_days.c.articles))) or 0
    return articles, conn.scalar(sa.select(sa.func.count()).select_from(term_totals)) or 0


def latest_articles(conn: Connection, first: str, last: str, most: int) -> Iterable[Any]:
    c = term_articles.c
    return conn.execute(
        sa.select(c.title, c.keywords).where(c.day.between(first, last)).order_by(c.day.desc()).limit(most)
    )
