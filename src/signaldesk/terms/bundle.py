"""The review bundle: recent counts, and all the settings that a reviewer of them needs."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.home import Home
from signaldesk.terms import configs, lookalikes, store
from signaldesk.terms.lookalikes import Likeness
from signaldesk.terms.vocabulary import Vocabulary

FILE = "keyword-cleanup-bundle.json"
_COMPARED = 2000  # of the commonest terms, in search of lookalikes
_SAMPLED = 1000  # of the latest articles, in search of examples
_EXAMPLES = 3
_RECENT_CHANGES = 20


class Lookalike(BaseModel):
    term: str
    count: int
    why: Likeness


class Evidence(BaseModel):
    # In the window: articles, and days with any.
    count: int
    days: int
    # In the window of the same length before it.
    previous_count: int
    total_count: int
    first_seen: date
    last_seen: date
    examples: list[str]


class Term(Evidence):
    term: str
    lookalikes: list[Lookalike]


class Leaning(BaseModel):
    """A keyword that sets the user's picks, or their dismissals, apart from other articles."""

    term: str
    strength: float  # below 0 for dismissals
    picks: int
    dismissals: int
    examples: list[str]


class Window(BaseModel):
    first_day: date
    last_day: date
    days_with_data: int
    articles: int


class Bundle(BaseModel):
    schema_version: str = "1"
    window: Window
    terms: list[Term]
    leanings: list[Leaning] = []
    policy: configs.Policy
    interest_keywords: list[str]
    interest_topics: list[str]
    watchlist: list[str]
    rejected: list[str] = []
    vocabulary: Vocabulary
    recent_changes: list[Any]


def build(
    conn: Connection, home: Home, vocabulary: Vocabulary, today: date, days: int, top: int, leanings: list[Leaning]
) -> Bundle:
    """The window ends on the latest day that has counts, so that a pause in reading does not empty it."""
    counted = [date.fromisoformat(day) for day in store.revisions(conn)]
    last = max((day for day in counted if day <= today + timedelta(days=1)), default=today)
    first = last - timedelta(days=days - 1)
    rows = list(store.days(conn, first.isoformat(), last.isoformat()))
    counts: defaultdict[str, int] = defaultdict(int)
    for row in rows:
        for key, count in row.counts.items():
            counts[key] += count
    ranked = sorted(sorted(counts), key=counts.__getitem__, reverse=True)[: max(top, _COMPARED)]
    totals, chosen = store.totals(conn, ranked), ranked[:top]
    previous: Counter[str] = Counter()
    for row in store.days(conn, (first - timedelta(days=days)).isoformat(), (first - timedelta(days=1)).isoformat()):
        previous.update({key: row.counts[key] for key in chosen if key in row.counts})
    alike = defaultdict(list)
    for one, other, why in lookalikes.pairs({key: totals[key].term for key in ranked}):
        alike[one].append(Lookalike(term=totals[other].term, count=counts[other], why=why))
        alike[other].append(Lookalike(term=totals[one].term, count=counts[one], why=why))
    examples = defaultdict(list)
    for article in store.latest_articles(conn, first.isoformat(), last.isoformat(), _SAMPLED):
        for key in vocabulary.tidy(article.keywords):
            examples[key].append(article.title)
    return Bundle(
        window=Window(
            first_day=first, last_day=last, days_with_data=len(rows), articles=sum(row.articles for row in rows)
        ),
        terms=[
            Term(
                term=totals[key].term,
                count=counts[key],
                days=sum(key in row.counts for row in rows),
                previous_count=previous[key],
                total_count=totals[key]._mapping["count"],
                first_seen=totals[key].first_seen,
                last_seen=totals[key].last_seen,
                examples=examples[key][:_EXAMPLES],
                lookalikes=alike[key],
            )
            for key in chosen
        ],
        leanings=leanings,
        policy=configs.policy(home.cleanup_policy),
        interest_keywords=configs.interests(home.context).terms(),
        interest_topics=configs.interests(home.context, "interest_topics").terms(),
        watchlist=configs.watchlist(home.watchlist).terms(),
        rejected=configs.rejections(home.rejected_terms).terms(),
        vocabulary=vocabulary,
        recent_changes=configs.change_log(home.change_log).entries[-_RECENT_CHANGES:],
    )
