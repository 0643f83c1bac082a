"""Finds each report's likeliest partners through its rarest terms, so that the cost is linear."""

import heapq
import math
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from itertools import chain

from signaldesk.reader.events.reports import Report, is_report
from signaldesk.reader.models import OpenClawCandidateInput as Candidate
from signaldesk.reader.wording import empty_terms

_ALIKE = 0.38
# Reports of one event may share few words, but they quote the same figures.
_PER_FIGURE = 0.05
_MOST_FIGURES = 3
_PROBES = 16  # terms by which a report is looked up
_POSTED = 12  # the latest reports remembered under a term
_COMPARED = 6
_CONSULTED = 12  # members of a group, any of which can refuse a newcomer
# As if there were this many more reports, so that a short digest weighs terms much as a long one does.
_UNSEEN = 100


def group(candidates: Sequence[Candidate]) -> list[int]:
    """For each candidate, a number that it shares with the other reports of its event, whatever their order."""
    event_of = list(range(len(candidates)))
    reports = {n: Report(one) for n, one in enumerate(candidates) if is_report(one)}
    uses = Counter(chain.from_iterable(report.terms for report in reports.values()))
    rarity = {term: math.log(1 + (len(reports) + _UNSEEN) / count) for term, count in uses.items()}
    rarity |= dict.fromkeys(empty_terms(), 0)
    vectors = {n: _vector(report, rarity) for n, report in reports.items()}
    posted: defaultdict[tuple[str, str], deque[int]] = defaultdict(lambda: deque(maxlen=_POSTED))
    members = {n: [report] for n, report in reports.items()}
    for n in sorted(reports, key=lambda n: (candidates[n].timestamp, candidates[n].item_id)):
        vector = vectors[n]
        probes = heapq.nlargest(_PROBES, ((weight, term) for term, weight in vector.items() if uses[term] > 1))
        lists = [posted[candidates[n].decision, term] for _, term in probes]
        near = [other for other, shared in Counter(chain(*lists)).most_common(_COMPARED) if shared > 1]
        for likeness, other in sorted(((_cosine(vector, vectors[other]), other) for other in near), reverse=True):
            event = members[event_of[other]]
            consulted = {reports[other], *event[:_CONSULTED]}
            if _is_alike(likeness, reports[n], reports[other]) and all(map(reports[n].may_share_event, consulted)):
                event_of[n] = event_of[other]
                event.append(reports[n])
                break
        for earlier in lists:
            earlier.append(n)
    return event_of


def _vector(report: Report, rarity: dict[str, float]) -> dict[str, float]:
    weights = {term: rarity[term] for term in report.terms}
    for part in (report.title, report.keywords, report.summary):
        for term in part:
            weights[term] += rarity[term]
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items() if weight}


def _is_alike(likeness: float, one: Report, other: Report) -> bool:
    wanting = (_ALIKE - likeness) / _PER_FIGURE
    return wanting <= 0 or (wanting <= _MOST_FIGURES and wanting <= len(one.numbers & other.numbers))


def _cosine(one: dict[str, float], other: dict[str, float]) -> float:
    return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())
