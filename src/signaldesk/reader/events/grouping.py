"""Finds each report's likeliest partners through its rarest terms, so that the cost is linear."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from operator import mul

from signaldesk.reader.events.reports import Report, is_report
from signaldesk.reader.models import OpenClawCandidateInput as Candidate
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


def group(candidates: Sequence[Candidate]) -> list[int]:
    """For each candidate, a number that it shares with the other reports of its event, whatever their order."""
    event_of = list(range(len(candidates)))
    reports = {n: Report(one) for n, one in enumerate(candidates) if is_report(one)}
    weights = _Weights(reports.values())
    posted: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    members = {n: [report] for n, report in reports.items()}
    for n in sorted(reports, key=lambda n: (candidates[n].timestamp, candidates[n].item_id)):
        report = reports[n]
        lists = [posted[candidates[n].decision, term] for term in weights.telling(report)]
        shared = Counter(chain.from_iterable(earlier[-_POSTED:] for earlier in lists))
        near = (other for other, count in shared.most_common(_COMPARED) if count > 1)
        for cosine, other in sorted(((weights.cosine(report, reports[m]), m) for m in near), key=lambda pair: -pair[0]):
            event = members[event_of[other]]
            consulted = {reports[other], *event[:_CONSULTED]}
            if _is_alike(cosine, report, reports[other]) and all(map(report.may_share_event, consulted)):
                event_of[n] = event_of[other]
                event.append(report)
                break
        for earlier in lists:
            earlier.append(n)
    return event_of


def _is_alike(cosine: float, one: Report, other: Report) -> bool:
    wanting = (_ALIKE - cosine) / _PER_FIGURE
    return wanting <= 0 or (wanting <= _MOST_FIGURES and wanting <= len(one.numbers & other.numbers))


class _Weights:
    """A term weighs by its stress in a report and its rarity among them all."""

    def __init__(self, reports: Collection[Report]) -> None:
        self._uses = Counter(chain.from_iterable(report.terms for report in reports))
        self._rarity = {term: math.log(1 + (len(reports) + _UNSEEN) / uses) for term, uses in self._uses.items()}
        self._rarity |= dict.fromkeys(empty_terms(), 0)
        self._length = {report: math.hypot(*self._of(report)) or 1 for report in reports}

    def _of(self, report: Report) -> Iterator[float]:
        return map(mul, report.stress.values(), map(self._rarity.__getitem__, report.terms))

    def telling(self, report: Report) -> list[str]:
        """Its weightiest terms among those that another report has too."""
        weighed = zip(self._of(report), report.terms, strict=True)
        return [term for _, term in sorted(pair for pair in weighed if self._uses[pair[1]] > 1)[-_PROBES:]]

    def cosine(self, one: Report, other: Report) -> float:
        products = (one.stress[term] * other.stress[term] * self._rarity[term] ** 2 for term in one.terms & other.terms)
        return math.fsum(products) / self._length[one] / self._length[other]
