"""Counts from files that this database did not write: another reader folder's, or a lost database's."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from signaldesk.core.errors import InputError
from signaldesk.core.files import read_json
from signaldesk.core.text import one_line
from signaldesk.terms.store import ImportedDay

_LISTS = ("terms", "keywords", "term_counts", "counts")
_TERMS = ("term", "keyword", "name", "normalized_term", "canonical")
_COUNTS = ("count", "total_count", "article_count", "frequency")
_ARTICLES = ("articles", "article_count", "candidate_count", "total_candidates")
_MOST = 1_000_000


def read_days(paths: Iterable[Path]) -> tuple[list[ImportedDay], list[str]]:
    """The days, and what was wrong with the other files."""
    days, faults = {}, []
    for path in sorted(paths):
        try:
            day, data = _day(path.stem, path), read_json(path)
            counts: Counter[str] = Counter()
            for term, count, _ in _entries(data, path):
                counts[term] += count
            articles = _first(data, _ARTICLES, int) or max(counts.values(), default=0)
            days[day] = ImportedDay(day, min(articles, _MOST), counts)
        except InputError as error:
            faults.append(str(error))
    return list(days.values()), faults


def read_totals(path: Path) -> list[ImportedDay]:
    """For a folder that has no daily files. Each term's whole count goes to the day that it was last seen."""
    saved = datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat()
    by_day: dict[str, Counter[str]] = {}
    for term, count, entry in _entries(read_json(path), path):
        seen = _first(entry, ("last_seen", "last_seen_date", "first_seen"), str) or saved
        by_day.setdefault(_day(seen[:10], path), Counter())[term] += count
    return [ImportedDay(day, max(counts.values()), counts) for day, counts in by_day.items()]


def _entries(data: object, path: Path) -> list[tuple[str, int, object]]:
    """From a list of objects, or from an object by term."""
    listed = _first(data, _LISTS, list | dict) if isinstance(data, dict) else data
    if not isinstance(listed, list | dict):
        raise InputError(f'{path}: expected {{"terms": [{{"term": "…", "count": 1}}]}}.')
    found = []
    for name, entry in listed.items() if isinstance(listed, dict) else ((None, entry) for entry in listed):
        term = _first(entry, _TERMS, str) or name
        count = _count(_first(entry, _COUNTS, int | float | str) if isinstance(entry, dict) else entry)
        if not term or count is None:
            raise InputError(f"{path}: {one_line(repr(entry), 60)} is not a term with its count.")
        found.append((one_line(term, 100), count, entry))
    if sum(count for _, count, _ in found) > _MOST:
        raise InputError(f"{path} counts more than the limit of {_MOST:,} keywords.")
    return found


def _count(value: object) -> int | None:
    return int(found[1]) if (found := re.fullmatch(r"(\d{1,9})(?:\.0*)?", str(value).strip())) else None


def _first(data: object, names: Iterable[str], kind: Any) -> Any:
    values = map(data.get, names) if isinstance(data, dict) else ()
    return next((value for value in values if isinstance(value, kind)), None)


def _day(text: str, path: Path) -> str:
    try:
        return date.fromisoformat(re.sub(r"[-._/](\d\d?)", lambda part: f"-{part[1]:0>2}", text)).isoformat()
    except ValueError:
        raise InputError(f"{path}: '{one_line(text, 30)}' is not a date such as 2026-03-25.") from None
