"""The one order of payloads and digests, and the words for it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from signaldesk.core.settings import Language
from signaldesk.core.text import fold
from signaldesk.reader.events.gist import Rankable
from signaldesk.reader.events.grouping import group
from signaldesk.reader.filtering import Criteria
from signaldesk.reader.models import OpenClawCandidateInput as Candidate
from signaldesk.reader.taste import Taste, affinity
from signaldesk.rules.operators import mentions

# In units of one interest matched, which is also the worth of a second source.
_FULL_AFFINITY = 3
_WORTH_KEEPING = 0.25
_WORDS = {
    "priority": {"zh": "规则优先级 {}", "en": "Rule priority {}"},
    "interests": {"zh": "你的兴趣：{}", "en": "Your interests: {}"},
    "sources": {"zh": "{} 个来源报道", "en": "Reported by {} sources"},
    "picked": {"zh": "像你精选过的：{}", "en": "Like what you picked: {}"},
    "dismissed": {"zh": "像你略过的：{}", "en": "Like what you dismissed: {}"},
    "and": {"zh": "、", "en": ", "},
}
_MOST_NAMED = 5


@dataclass(frozen=True)
class Ranked:
    lead: Candidate
    # Separate reports of the same event, best first.
    others: list[Candidate]


def appraised(candidate: Candidate, criteria: Criteria, taste: Taste) -> Candidate:
    """With what the user's interests and feedback make of it, which later rankings need not look up again."""
    words, context = criteria.vocabulary, criteria.context
    terms = words.with_aliases(words.tidy([*candidate.keywords, *candidate.topics]).values())
    about, wanted = [candidate.title, *terms], [*context.interest_topics, *context.interest_keywords]
    matched = [term for term in wanted if mentions(about, term)] if mentions(about, wanted) else []
    strength, shared = affinity(candidate, taste, words)
    interests = {words.key(term): words.name(term) for term in matched}
    return candidate.model_copy(
        update={"interests": list(interests.values()), "affinity": strength, "affinity_terms": shared}
    )


def in_order(candidates: Sequence[Candidate], language: Language) -> list[Candidate]:
    """Best first, each with its `why` and `same_event_as` brought up to date. Equals keep their order."""
    unique = {candidate.item_id: candidate for candidate in candidates}
    return [unique[one.item_id].model_copy(update=found) for one, found in standings(list(unique.values()), language)]


def standings(candidates: Sequence[Rankable], language: Language) -> Iterator[tuple[Rankable, dict[str, Any]]]:
    """As `in_order`, for distinct candidates: each with the fields of its `Standing`."""
    event_of = group(candidates)
    reports: dict[int, list[Rankable]] = {}
    for event, candidate in zip(event_of, candidates, strict=True):
        reports.setdefault(event, []).append(candidate)
    sources = {event: _count_sources(members) for event, members in reports.items()}
    leads: dict[int, str] = {}
    for event, one in sorted(
        zip(event_of, candidates, strict=True), key=lambda pair: _merit(pair[1], sources[pair[0]]), reverse=True
    ):
        appraisal = {"interests": one.interests, "affinity": one.affinity, "affinity_terms": one.affinity_terms}
        yield one, {"why": _why(one, sources[event], language), **appraisal, "same_event_as": leads.get(event)}
        leads.setdefault(event, one.item_id)


def stories(candidates: Sequence[Candidate], language: Language) -> list[Ranked]:
    """The candidates of one or several runs, best first, with the reports of one event under the best of them."""
    found: dict[str, Ranked] = {}
    for candidate in in_order(candidates, language):
        if candidate.same_event_as is None:
            found[candidate.item_id] = Ranked(candidate, [])
        else:
            found[candidate.same_event_as].others.append(candidate)
    return list(found.values())


def _count_sources(reports: Iterable[Rankable]) -> int:
    names = (name for one in reports for name in (one.source_name, *(c.source_name for c in one.also_reported_by)))
    return len(set(map(fold, names)))


def _merit(one: Rankable, sources: int) -> tuple[float, ...]:
    """Higher is better. The rules come first, so that nothing learnt can outweigh them."""
    appeal = (
        math.log2(1 + len(one.interests))
        + math.log2(sources)
        + _FULL_AFFINITY * one.affinity
        + _WORTH_KEEPING * one.worth_keeping
    )
    return one.decision == "keep", one.priority, appeal, one.timestamp


def _why(one: Rankable, sources: int, language: Language) -> list[str]:
    def listed(terms: list[str]) -> str:
        return _WORDS["and"][language].join(terms[:_MOST_NAMED])

    facts = {
        "priority": str(one.priority),
        "interests": listed(one.interests),
        "sources": str(sources) if sources > 1 else "",
        "picked" if one.affinity > 0 else "dismissed": listed(one.affinity_terms),
    }
    return [_WORDS[name][language].format(value) for name, value in facts.items() if value]
