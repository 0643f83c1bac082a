"""A review at a glance: the commonest terms day by day, and what is suggested for them."""

from datetime import date, timedelta
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.home import Home
from signaldesk.core.settings import Language
from signaldesk.core.text import term_key
from signaldesk.terms import bundle, store, suggestions
from signaldesk.terms.apply import Change, Kind
from signaldesk.terms.vocabulary import Vocabulary

_TOP = 50
Followed = Literal["interest", "watch"]


class Trend(BaseModel):
    term: str
    count: int
    previous_count: int
    # Articles on each day, through the window before and then the window itself.
    daily: list[int]
    followed: Followed | None


class Suggested(Change):
    reason: str
    examples: list[str]


class Overview(BaseModel):
    window: bundle.Window
    trends: list[Trend]
    suggested: list[Suggested]
    rejected: list[str]
    # Aliases or stop words have changed, and the next run will count everything again.
    is_stale: bool


def build(
    conn: Connection,
    home: Home,
    words: Vocabulary,
    today: date,
    days: int,
    leanings: list[bundle.Leaning],
    language: Language,
) -> Overview:
    made = bundle.build(conn, home, words, today, days, _TOP, leanings)

    def still_counts(term: str) -> bool:
        return words.key(term) == term_key(term) and not words.is_stopped(term)

    made.terms = [term for term in made.terms if still_counts(term.term)]
    for term in made.terms:
        term.lookalikes = [other for other in term.lookalikes if still_counts(other.term)]
    span = [(made.window.last_day - timedelta(back)).isoformat() for back in reversed(range(2 * days))]
    counts = {row.day: row.counts for row in store.days(conn, span[0], span[-1])}
    followed: dict[str, Followed] = dict.fromkeys(map(words.key, made.watchlist), "watch")
    followed |= dict.fromkeys(map(words.key, made.interest_keywords + made.interest_topics), "interest")
    found = suggestions.suggest(made, language)
    lists: dict[Kind, list[suggestions.Suggestion]] = {
        "interest": found.interest_keyword_suggestions,
        "watch": found.watch_terms,
        "alias": [*found.alias_suggestions],
        "stopword": found.stopword_suggestions,
    }
    return Overview(
        window=made.window,
        trends=[
            Trend(
                **term.model_dump(include={"term", "count", "previous_count"}),
                daily=[counts.get(day, {}).get(term_key(term.term), 0) for day in span],
                followed=followed.get(term_key(term.term)),
            )
            for term in made.terms
        ],
        suggested=[
            Suggested(kind=kind, **one.model_dump(), examples=one.evidence.get("examples", []))
            for kind, listed in lists.items()
            for one in listed
        ],
        rejected=made.rejected,
        is_stale=store.is_stale(conn, words),
    )
