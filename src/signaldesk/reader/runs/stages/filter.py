"""apply_filters."""

from functools import partial
from typing import Any

from signaldesk.reader import candidates
from signaldesk.reader.filtering import judge
from signaldesk.reader.models import Article, Summarized
from signaldesk.reader.runs import store
from signaldesk.reader.runs.stages.run import Run
from signaldesk.rules.models import FilterDecisionResult


async def apply_filters(run: Run) -> None:
    async for rows in run.to_do("apply_filters", 50):
        decided = {row.position: _decide(run, row) for row in rows}
        await run.attempt.commit(partial(store.advance, run_id=run.id, by_position=decided))


def verdict_on(run: Run, row: Any) -> FilterDecisionResult:
    article, result = Article.model_validate(row.article), Summarized.model_validate(row.summarized)
    return judge(run.inputs, store.item_of(row), article, result)


def _decide(run: Run, row: Any) -> dict[str, Any]:
    verdict = verdict_on(run, row)
    return {
        "verdict": verdict,
        "outcome": verdict.decision,
        "reason": candidates.reason(verdict, run.inputs.language),
    }
