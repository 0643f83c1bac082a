"""What ranking needs of a candidate, in a third of the memory. A whole run's are held at once."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from signaldesk.reader.models import OpenClawCandidateInput, OtherReport


@dataclass(frozen=True, slots=True)
class Gist:
    item_id: str
    title: str
    url: str
    source_name: str
    published_at: datetime | None
    timestamp: float
    summary: str
    highlights: list[str]
    keywords: list[str]
    category: str
    worth_keeping: bool
    decision: str
    priority: int
    also_reported_by: list[OtherReport]
    interests: list[str]
    affinity: float
    affinity_terms: list[str]

    @classmethod
    def of(cls, candidate: OpenClawCandidateInput) -> Self:
        return cls(*(getattr(candidate, name) for name in cls.__match_args__))


Rankable = Gist | OpenClawCandidateInput
