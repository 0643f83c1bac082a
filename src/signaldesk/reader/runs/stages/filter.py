"""apply_filters."""

from functools import partial
from typing import Any

from signaldesk.reader import candidates
from signaldesk.reader.filtering import judge
from signaldesk.reader.models import Article, Summarized
from signaldesk.reader.runs import store
from signaldesk.reader.runs.stages.run import Run


async def apply_filters(run: Run) -> None:
    async for rows in run.to_do("apply_filters", 100):
        decided = {row.position: _decide(run, row) for row in rows}
        await run.attempt.commit(partial(store.advance, run_id=run.id, by_position=decided))


def _decide(run: Run, row: Any) -> dict[str, Any]:
    item, result = store.item_of(row), Summarized.model_validate(row.summarized)
    verdict = judge(run.inputs, item, Article.model_validate(row.article), result)
    return {
        "verdict": verdict,
        "outcome": verdict.decision,
        "reason": candidates.reason(verdict, run.inputs.language),
    }
