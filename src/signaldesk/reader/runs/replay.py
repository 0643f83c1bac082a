"""Rules tried on stored runs. Nothing is fetched, asked of a model or written."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from signaldesk.core.db import Database, now
from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.core.jobs import inputs_of
from signaldesk.core.settings import Language
from signaldesk.reader import candidates, filtering
from signaldesk.reader.filtering import Context, Criteria
from signaldesk.reader.models import Article, Summarized
from signaldesk.reader.runs import store
from signaldesk.rules.models import Decision, FilterDecisionResult

_DAYS = 7
_MOST_DAYS = 36_500
_NEEDS_SUMMARY = {
    "zh": "不再被直接丢弃。它当时没有生成摘要，结果要看摘要。",
    "en": "No longer dropped unread. It was never summarised, and the decision depends on its summary.",
}


class Verdict(BaseModel):
    decision: Decision | Literal["unknown"] = Field(description="`unknown`: it takes a summary that was never made.")
    rules: list[str] = Field(description="The matching rules that gave this decision.")
    reason: str


class Change(BaseModel):
    run_id: str
    item_id: str
    title: str
    url: str
    source_name: str
    before: Verdict
    after: Verdict


class Replay(BaseModel):
    runs: int = 0
    items: int = Field(default=0, description="Each counts once, as the latest of the runs decided it.")
    matches: dict[str, int] = Field(description="For each enabled rule, how many of the items it matches.")
    changes: list[Change] = []
    truncated: bool = Field(default=False, description="Older items were left out.")


def replay(
    db: Database,
    home: Home,
    language: Language,
    *,
    rules: list[Any] | Path | None = None,
    context: dict[str, Any] | Path | None = None,
    saved_context: dict[str, Any] | None = None,
    days: int | None = None,
    run_id: str | None = None,
    most: int | None = None,
) -> Replay:
    """`rules` and `context` are files or their unsaved content, and default to the home's. `most` bounds the items.

    `saved_context` stands in for the home's alone, so a run that was given its own keeps that.
    """
    if days is not None and run_id is not None:
        raise InputError("Give a number of days or a run, not both.")
    if days is not None and not 1 <= days <= _MOST_DAYS:
        raise InputError(f"days: give a number from 1 to {_MOST_DAYS}.")
    criteria = filtering.load_criteria(
        home, language, context=saved_context if context is None else context, rules=rules
    )
    result = Replay(matches={rule.rule_id: 0 for rule in filtering.CheckedRules.of(criteria.rules).rules})
    seen: set[str] = set()
    with db.reading() as conn:
        since = now(conn) - (days or _DAYS) * 86_400
        for run in store.created_since(conn, since) if run_id is None else [store.whole(store.get(conn, run_id)).id]:
            result.runs += 1
            its_criteria = criteria if context is not None else _with_own_context(conn, run, criteria)
            for row in _decided(conn, run, seen):
                if result.items == most:
                    result.truncated = True
                    return result
                result.items += 1
                time.sleep(0)  # in a server, other threads would otherwise wait 5 ms for each of their turns
                verdict = _judge_again(its_criteria, row)
                for rule_id in verdict.matched_rules if verdict else ():
                    result.matches[rule_id] += 1
                if verdict is None or verdict.decision != row.outcome:
                    result.changes.append(_change(row, verdict, language))
    return result


def _with_own_context(conn: Connection, run_id: str, criteria: Criteria) -> Criteria:
    """A run that was given a context keeps it, or the difference would be laid at the rules' door."""
    inputs = inputs_of(conn, run_id)
    if not inputs.get("context_was_given"):
        return criteria
    return criteria.model_copy(update={"context": Context.model_validate(inputs["context"])})


def _decided(conn: Connection, run_id: str, seen: set[str]) -> Iterator[Any]:
    """Adds them to `seen`."""
    for row in store.all_with_texts(conn, run_id):
        if row.verdict and row.duplicate_of is None and row.item_id not in seen:
            seen.add(row.item_id)
            yield row


def _judge_again(criteria: Criteria, row: Any) -> FilterDecisionResult | None:
    """As a run would. None if it would first make a summary that the stored run did without."""
    item, article = store.item_of(row), Article.model_validate(row.article)
    result = Summarized.model_validate(row.summarized)
    if result.summary is None and filtering.has_text(article):
        if not filtering.needs_summary(criteria, item, article):
            result = Summarized()  # so a model that failed on it would not have been asked
        elif not result.error:
            return None
    return filtering.judge(criteria, item, article, result)


def _change(row: Any, after: FilterDecisionResult | None, language: Language) -> Change:
    def told(verdict: FilterDecisionResult) -> Verdict:
        deciding = [match.rule_id for match in verdict.matches if match.decision == verdict.decision]
        return Verdict(decision=verdict.decision, rules=deciding, reason=candidates.reason(verdict, language))

    return Change(
        run_id=row.run_id,
        **{name: row.item[name] for name in ("item_id", "title", "url", "source_name")},
        before=told(FilterDecisionResult.model_validate(row.verdict)),
        after=told(after) if after else Verdict(decision="unknown", rules=[], reason=_NEEDS_SUMMARY[language]),
    )
