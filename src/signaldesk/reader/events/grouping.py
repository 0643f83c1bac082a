"""Finds each report's likeliest partners through its rarest terms, so that the cost is linear."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, compress, repeat
from operator import mul

from signaldesk.reader.events.gist import Rankable
from signaldesk.reader.events.reports import Report, is_report, stress_of
from signaldesk.reader.wording import empty_terms

_ALIKE = 0.38
# Reports of one event may share few words, but they quote the same figures.
_PER_FIGURE = 0.05
_MOST_FIGURES = 3
_PROBES = 16  # terms by which a report is looked up
_POSTED = 12  # the latest reports looked at under a term
_COMPARED = 6
_CONSULTED = 12  # members of a group, any of which can refuse a newcomer
# As if there were this many more reports, so that a short digest weighs terms much as a long one does.
_UNSEEN = 100
_UNPACKED = 300


def group(candidates: Sequence[Rankable]) -> list[int]:
    """For each candidate, a number that it shares with the other reports of its event, whatever their order."""
    event_of = list(range(len(candidates)))
    members = {n: [n] for n, one in enumerate(candidates) if is_report(one)}
    reports = _Reports({n: candidates[n] for n in members})
    posted: defaultdict[str, dict[str, tuple[int, ...]]] = defaultdict(dict)
    for n in sorted(members, key=lambda n: (candidates[n].timestamp, candidates[n].item_id)):
        report, telling, under = reports.get(n), reports.telling(n), posted[candidates[n].decision]
        shared = Counter(chain.from_iterable(under.get(term, ()) for term in telling))
        near = (other for other, count in shared.most_common(_COMPARED) if count > 1)
        for cosine, other in sorted(((reports.cosine(n, m), m) for m in near), key=lambda pair: -pair[0]):
            event = members[event_of[other]]
            consulted = map(reports.get, {other, *event[:_CONSULTED]})
            if _is_alike(cosine, report, reports.get(other)) and all(map(report.may_share_event, consulted)):
                event_of[n] = event_of[other]
                event.append(n)
                break
        for term in telling:
            under[term] = (*under.get(term, ()), n)[-_POSTED:]
    return event_of


def _is_alike(cosine: float, one: Report, other: Report) -> bool:
    wanting = (_ALIKE - cosine) / _PER_FIGURE
    return wanting <= 0 or (wanting <= _MOST_FIGURES and wanting <= len(one.numbers & other.numbers))


class _Reports:
    """A term weighs by its stress in a report and its rarity among them all.

    Terms are kept packed, and only the reports in use are unpacked: thousands would take hundreds of megabytes.
    """

    def __init__(self, candidates: Mapping[int, Rankable]) -> None:
        packed: dict[int, tuple[str, bytes]] = {}
        uses: Counter[str] = Counter()
        for n, candidate in candidates.items():
            stress = stress_of(candidate)
            uses.update(stress.keys())
            packed[n] = " ".join(stress), bytes(stress.values())
        by_uses = {count: math.log(1 + (len(candidates) + _UNSEEN) / count) for count in {1, *uses.values()}}
        self._unique = by_uses[1]
        self._shared = {term: by_uses[count] for term, count in uses.items() if count > 1}
        self._empty = empty_terms()
        self._length: dict[int, float] = {}

        @lru_cache(_UNPACKED)
        def unpack(n: int) -> Report:
            terms, stress = packed[n]
            return Report(candidates[n], dict(zip(terms.split(), stress, strict=True)))

        self.get = unpack

    def telling(self, n: int) -> list[str]:
        """Its weightiest terms among those that another report has too. This must come before its cosines."""
        stress = self.get(n).stress
        rarities = map(self._shared.get, stress, repeat(self._unique))
        weights = dict(zip(stress, map(mul, stress.values(), rarities), strict=True))
        weights |= dict.fromkeys(self._empty.intersection(stress), 0)
        self._length[n] = math.hypot(*weights.values()) or 1
        weighed = compress(zip(weights.values(), weights, strict=True), map(self._shared.__contains__, weights))
        return [term for _, term in sorted(weighed)[-_PROBES:]]

    def cosine(self, n: int, m: int) -> float:
        one, other = self.get(n), self.get(m)
        common = (one.terms & other.terms) - self._empty
        products = (one.stress[term] * other.stress[term] * self._shared[term] ** 2 for term in common)
        return math.fsum(products) / self._length[n] / self._length[m]
