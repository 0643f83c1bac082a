"""Which entries of a feed we have seen before.

No single field will do. Feeds repeat one GUID for every entry, make up new ones on each
request, point all links at the home page, stamp entries with the current time, and edit titles
and bodies. So five marks are compared, and a value that several entries share proves nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from turbohtml.extract import clean_url

from signaldesk.core.text import fingerprint
from signaldesk.reader.sources.feed_formats import Entry, body_text


class Marks(NamedTuple):
    """Hashes; empty where the entry has no such field."""

    guid: str
    link: str
    title: str
    body: str
    date: str

    @property
    def content(self) -> tuple[str, str, str]:
        return self.link, self.title, self.body


def marks_of(entry: Entry) -> Marks:
    link = clean_url(entry.link) or entry.link
    values = (entry.guid, link, entry.title, body_text(entry.html) or entry.html, entry.date)
    return Marks(*(fingerprint(value, length=12) if value else "" for value in values))


def distinct(document: Sequence[Marks]) -> list[int]:
    """The positions left when an entry that is listed twice counts once."""
    seen: set[object] = set()
    kept = []
    for position, marks in enumerate(document):
        keys = {(marks.content, "date", marks.date), (marks.content, "guid", marks.guid)}
        if seen.isdisjoint(keys):
            kept.append(position)
        seen |= keys
    return kept


def recognise(document: Sequence[Marks], stored: Mapping[str, Marks]) -> dict[int, str]:
    """For each position in the document that holds a known entry, that entry's id."""
    known: dict[int, str] = {}
    unclaimed = dict(stored)

    # Unchanged entries claim their own rows first, so that a look-alike cannot take them.
    for key in (lambda marks: marks, lambda marks: (marks.content, marks.guid), lambda marks: marks.content):
        rows = defaultdict(list)
        for entry_id, marks in unclaimed.items():
            rows[key(marks)].append(entry_id)
        for position, marks in enumerate(document):
            if position not in known and rows[key(marks)]:
                known[position] = rows[key(marks)].pop()
                del unclaimed[known[position]]

    shared = _shared(document) | _shared(list(stored.values()))
    owners = {mark: entry_id for entry_id, marks in unclaimed.items() for mark in _telling(marks, shared)}
    for position, marks in enumerate(document):
        if position in known:
            continue
        votes = Counter(owners[mark] for mark in _telling(marks, shared) if mark in owners)
        for entry_id, _ in votes.most_common():
            if entry_id in unclaimed and _is_edit(unclaimed[entry_id], marks, shared):
                known[position] = entry_id
                del unclaimed[entry_id]
                break
    return known


_Mark = tuple[str, str]  # a field's name and its value


def _telling(marks: Marks, shared: set[_Mark]) -> list[_Mark]:
    return [mark for mark in zip(Marks._fields, marks, strict=True) if mark[1] and mark not in shared]


def _shared(entries: Sequence[Marks]) -> set[_Mark]:
    counts = Counter(mark for marks in entries for mark in _telling(marks, set()))
    return {mark for mark, count in counts.items() if count > 1}


def _is_edit(old: Marks, new: Marks, shared: set[_Mark]) -> bool:
    agree = {name for name, value in _telling(new, shared) if getattr(old, name) == value}
    differ = sum(before != after for before, after in zip(old, new, strict=True))
    return {"guid", "link"} <= agree or (len(agree) >= 2 and len(agree) >= differ)
