"""Reading what an earlier step wrote."""

from pathlib import Path

from signaldesk.core.errors import InputError, validated
from signaldesk.core.files import read_json
from signaldesk.reader import extracted
from signaldesk.reader.models import Extracted, Summary
from signaldesk.rules.models import FilterDecisionResult


def summary(path: Path) -> Summary:
    return validated(Summary, read_json(path), path)


def verdict(path: Path) -> FilterDecisionResult:
    data = read_json(path)
    unmatched = {"matched_rules": [], "reasons": [], "labels": [], "priority": 0, "matches": []}
    return validated(FilterDecisionResult, unmatched | data if isinstance(data, dict) else data, path)


def article(path: Path, item_id: str | None, *, url: object = None, title: object = None) -> Extracted:
    """Of a batch, the one with this id, or else the one that a summary with this address and title is about."""
    if item_id is None:
        entries = extracted.read(path)
        same_address = [entry for entry in entries if entry.article.url == url]
        for found in (entries, same_address, [entry for entry in same_address if entry.article.title == title]):
            if len(found) == 1:
                return found[0]
    return extracted.select(path, [item_id] if item_id else [], "--id")[0][0]


def article_of(given: Summary, path: Path, item_id: str | None) -> Extracted:
    """A note that joined one article's summary to another's address would be wrong for good."""
    entry = article(path, item_id, url=given.url, title=given.title)
    if given.url != entry.article.url and given.title != entry.article.title:
        raise InputError(f"The summary is of '{given.title}', but {path} holds '{entry.article.title}'.")
    return entry
