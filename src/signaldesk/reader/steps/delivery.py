"""`step candidate` and `step payload`."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from signaldesk.core.errors import InputError, validated
from signaldesk.core.files import read_json
from signaldesk.core.settings import Language
from signaldesk.core.text import fingerprint
from signaldesk.reader import candidates, ranking
from signaldesk.reader.filtering import Criteria
from signaldesk.reader.models import ArticleCandidateRecord, Extracted, OpenClawCandidateInput, Summarized, Summary
from signaldesk.reader.runs.models import Payload, Stats
from signaldesk.reader.taste import Taste
from signaldesk.rules.models import FilterDecisionResult

RECORD = "article-candidate-record.json"
INPUT = "openclaw-candidate-input.json"
PAYLOAD = "openclaw-delivery-payload.json"
_OPTIONAL: dict[str, object] = {"priority": 0, "cut": None, "error": None, "published_at": None, "also_reported_by": []}


def candidate(
    entry: Extracted,
    summary: Summary,
    verdict: FilterDecisionResult,
    criteria: Criteria,
    taste: Taste,
    language: Language,
    *,
    extracted_path: Path,
    rank: int = 1,
    section_hint: str | None = None,
) -> tuple[ArticleCandidateRecord, OpenClawCandidateInput]:
    """A summary file does not say who wrote it."""
    result, reason = Summarized(summary=summary, summarizer="unknown"), candidates.reason(verdict, language)
    brief = candidates.build(entry.item, result, verdict, reason=reason, rank=rank, extracted_path=str(extracted_path))
    (brief,) = ranking.in_order([ranking.appraised(brief, criteria, taste)], language)
    brief.section_hint = section_hint or brief.section_hint
    return ArticleCandidateRecord(**dict(brief), **dict(entry), filter_result=verdict), brief


def read_candidates(folder: Path) -> list[OpenClawCandidateInput]:
    """In the order of their files. A record and its slim twin are one, and a payload lying among them is none."""
    found: dict[str, OpenClawCandidateInput] = {}
    for path in sorted(folder.rglob("*.[jJ][sS][oO][nN]"), key=lambda path: (path.parent, len(path.name), path)):
        data = read_json(path)
        if not isinstance(data, dict) or "candidates" not in data:
            one = validated(OpenClawCandidateInput, _OPTIONAL | data if isinstance(data, dict) else data, path)
            if one.item_id not in found or "filter_result" not in data:
                found[one.item_id] = one
    if not found:
        raise InputError(f"{folder} is not a folder of candidates. `signaldesk step candidate` writes them.")
    return list(found.values())


def payload(given: Sequence[OpenClawCandidateInput], day: date, language: Language, *, sort_by_rank: bool) -> Payload:
    delivered = [one for one in given if one.decision != "drop"]
    if sort_by_rank:  # candidates that were built one by one all have rank 1
        delivered = sorted(ranking.in_order(delivered, language), key=lambda one: one.rank)
    return Payload(
        run_id=f"step-{fingerprint(day, *(one.item_id for one in delivered), length=8)}",
        date=day.isoformat(),
        stats=Stats(fetched=len(given), **Counter(str(one.decision) for one in given)),
        candidates=[one.model_copy(update={"rank": rank}) for rank, one in enumerate(delivered, 1)],
    )
