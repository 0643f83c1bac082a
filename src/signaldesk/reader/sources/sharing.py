"""Sharing a run's `limit` among feeds."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from signaldesk.reader.sources.models import Waiting


def fair_share(waiting: Iterable[Waiting], limit: int, last_served: Mapping[str, float]) -> list[Waiting]:
    """Feeds take turns, each giving its newest item; the result is newest first.

    When the last round has no room for all, the feeds that have waited longest go first.
    So a busy feed starves no other, within a run or over many.
    """
    turns: Counter[str] = Counter()
    queue: list[tuple[int, float, int, Waiting]] = []
    for entry in sorted(waiting, key=lambda entry: -entry.at):
        queue.append((turns[entry.feed], last_served.get(entry.feed, 0), len(queue), entry))
        turns[entry.feed] += 1
    return [entry for *_, entry in sorted(sorted(queue)[:limit], key=lambda place: place[2])]


def rounds_needed(queue_lengths: Sequence[int], limit: int) -> int:
    """How deep into each feed `fair_share` can reach."""
    rounds, lengths = 0, list(queue_lengths)
    while limit > 0 and (lengths := [length for length in lengths if length > rounds]):
        limit -= len(lengths)
        rounds += 1
    return rounds
