"""The terms that a day has much more of than the days before it."""

from collections import Counter
from datetime import date, timedelta

from sqlalchemy import Connection

from signaldesk.terms import store

_DAYS_BEFORE = 14
_LEAST_ARTICLES = 2
_LEAST_GROWTH = 2
_MOST = 8


def rising(conn: Connection, day: str) -> list[tuple[str, int]]:
    """Each term with its count, largest gain first. Shares are compared, so that a busy day lifts nothing."""
    days = list(store.days(conn, (date.fromisoformat(day) - timedelta(_DAYS_BEFORE)).isoformat(), day))
    if len(days) < 2 or days[-1].day != day:
        return []
    *earlier, today = days
    before = Counter[str]()
    for row in earlier:
        before.update(row.counts)
    scale = today.articles / max(1, sum(row.articles for row in earlier))
    gains = {
        key: count - before[key] * scale
        for key, count in today.counts.items()
        if count >= max(_LEAST_ARTICLES, _LEAST_GROWTH * before[key] * scale)
    }
    keys = sorted(gains, key=lambda key: (-gains[key], key))[:_MOST]
    totals = store.totals(conn, keys)
    return [(totals[key].term, today.counts[key]) for key in keys]
