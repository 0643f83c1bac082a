"""Sorting a run's articles into stories."""

from collections.abc import Callable, Mapping

from signaldesk.reader.reposts.comparison import Copy, Likeness, compare
from signaldesk.reader.reposts.fingerprints import Fingerprint, Index


def group(
    fingerprints: Mapping[int, Fingerprint], load: Callable[[int], Copy], may_stand: Callable[[int], bool]
) -> dict[int, list[int]]:
    """For each article that stands for a story, its copies. Give the longest first, which saves comparisons.

    Every copy is itself a copy of the one that stands: likeness is never passed along a chain.
    """
    index: Index[int] = Index()
    copies: dict[int, list[int]] = {}

    def outranks(new: int, old: int, likeness: Likeness) -> bool:
        if may_stand(new) != may_stand(old):
            return may_stand(new)
        return _precedence(load(new), new) < _precedence(load(old), old) if likeness.is_even else likeness.surplus > 0

    for new, fingerprint in fingerprints.items():
        outranked = []
        for old in index.candidates(fingerprint):
            if likeness := compare(load(new), load(old)):
                if not outranks(new, old, likeness):
                    copies[old].append(new)
                    break
                outranked.append(old)
        else:
            index.add(new, fingerprint)
            copies[new] = []
            for old in outranked:
                if all(compare(load(new), load(copy)) for copy in copies[old]):
                    index.remove(old)
                    copies[new] += [old, *copies.pop(old)]
    return copies


def _precedence(copy: Copy, position: int) -> tuple[bool, float, int, int]:
    """Of equally full copies, the one published first is likely the original. So is the one with least around it."""
    published = copy.item.published_at
    return copy.is_partial, published.timestamp() if published else float("inf"), len(copy.content), position
