"""Which entries of a feed we have seen before.

No single field will do. Feeds repeat one GUID for every entry, make up new ones on each
request, point all links at the home page, stamp entries with the current time, and edit titles
and bodies. So five marks are compared, and a value that several entries share proves nothing.
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from turbohtml.extract import clean_url

from signaldesk.core.text import fingerprint
from signaldesk.reader.sources.feed_formats import Entry, body_text

_SKETCH = 8
_COMPARED = ("guid", "link", "title", "body", "date")


class Marks(NamedTuple):
    """Hashes; empty where the entry has no such field."""

    guid: str
    link: str
    title: str
    body: str
    date: str  # of publication, which an edit leaves alone
    # A sample of the body's sentences, to tell an edited body from another one.
    sketch: str

    @property
    def content(self) -> tuple[str, str, str]:
        return self.link, self.title, self.body


def marks_of(entry: Entry) -> Marks:
    link, text = clean_url(entry.link) or entry.link, body_text(entry.html)
    values = (entry.guid, link, entry.title, text or entry.html, entry.published)
    hashes = {zlib.crc32(part.strip().encode()) for part in re.split(r"[。！？]|[.!?] ", text) if len(part) > 5}
    sketch = " ".join(f"{number:x}" for number in sorted(hashes)[:_SKETCH])
    return Marks._make([*(fingerprint(value, length=12) if value else "" for value in values), sketch])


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
    pairs = [
        (likeness, position, entry_id)
        for position, marks in enumerate(document)
        if position not in known
        for entry_id in {owners[mark] for mark in _telling(marks, shared) if mark in owners}
        if (likeness := _likeness(unclaimed[entry_id], marks, shared))
    ]
    for _, position, entry_id in sorted(pairs, reverse=True):
        if position not in known and entry_id in unclaimed:
            known[position] = entry_id
            del unclaimed[entry_id]
    return known


_Mark = tuple[str, str]  # a field's name and its value


def _telling(marks: Marks, shared: set[_Mark]) -> list[_Mark]:
    return [mark for mark in zip(_COMPARED, marks, strict=False) if mark[1] and mark not in shared]


def _shared(entries: Sequence[Marks]) -> set[_Mark]:
    counts = Counter(mark for marks in entries for mark in _telling(marks, set()))
    return {mark for mark, count in counts.items() if count > 1}


def _likeness(old: Marks, new: Marks, shared: set[_Mark]) -> int:
    """Zero unless `new` is `old` in a changed form; higher for a surer match."""
    agree = {name for name, value in _telling(new, shared) if getattr(old, name) == value}
    differ = {name for name in _COMPARED if getattr(old, name) != getattr(new, name)}
    before, after = set(old.sketch.split()), set(new.sketch.split())
    in_common = len(before & after)
    is_reissue = {"title", "body"} <= agree and in_common >= 3  # there is nothing new to read
    # Editions of a daily post share a template. Overlap is no evidence against a new GUID with a new date.
    needed = 1 if {"guid", "link"} <= agree else max(2, 0.7 * len(before), 0.7 * len(after))
    if "body" in differ and in_common >= needed and not {"guid", "date"} <= differ:
        agree, differ = agree | {"body"}, differ - {"body"}
    if is_reissue or len(agree) >= max(2, len(differ)):
        return len(agree) + (5 if {"title", "body"} <= agree else 0)
    return 0
