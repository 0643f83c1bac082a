"""A decided item, as a payload holds it."""

from collections.abc import Mapping, Sequence
from typing import Any

from signaldesk.core.settings import Language
from signaldesk.core.text import one_line
from signaldesk.reader.models import SECTIONS, Item, OpenClawCandidateInput, OtherReport, Summarized, Summary
from signaldesk.rules.models import FilterDecisionResult

_NO_MATCH = {"zh": "没有命中任何规则。", "en": "No rule matched."}


def reason(verdict: FilterDecisionResult, language: Language) -> str:
    """In the words of the rules that decided."""
    deciding = [match.reason or match.rule_id for match in verdict.matches if match.decision == verdict.decision]
    return one_line(" ".join(deciding or verdict.reasons), 1000) or _NO_MATCH[language]


def build(
    item: Item,
    result: Summarized,
    verdict: FilterDecisionResult,
    *,
    reason: str,
    rank: int,
    extracted_path: str,
    copies: Sequence[OtherReport] = (),
    standing: Mapping[str, Any] | None = None,
) -> OpenClawCandidateInput:
    # An item without a summary says so. Nothing is made up to fill the gap.
    summary = result.summary or Summary(
        title=item.title,
        url=item.url,
        summary="",
        highlights=[],
        keywords=[],
        topics=[],
        category="其他",
        worth_keeping=False,
        reason=result.error or "",
    )
    return OpenClawCandidateInput(
        **summary.model_dump(),
        **(standing or {}),
        item_id=item.item_id,
        rank=rank,
        decision=verdict.decision,
        reasons=verdict.reasons or [reason],
        labels=verdict.labels,
        priority=verdict.priority,
        section_hint=SECTIONS[summary.category],
        source_name=item.source_name,
        published_at=item.published_at,
        summarizer=result.summarizer,
        cut=result.cut,
        error=result.error,
        extracted_path=extracted_path,
        also_reported_by=list(copies),
    )
