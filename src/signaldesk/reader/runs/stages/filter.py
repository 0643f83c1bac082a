"""apply_filters."""

from functools import partial
from typing import Any

from signaldesk.core.db import batches
from signaldesk.reader import candidates
from signaldesk.reader.filtering import judge
from signaldesk.reader.models import Article, Summarized
from signaldesk.reader.runs import store
from signaldesk.reader.runs.stages.run import Run


async def apply_filters(run: Run) -> None:
    left = store.TO_DO["apply_filters"]
    known = [at for at in await run.db.read(lambda conn: store.positions(conn, run.id, left)) if at in run.ahead]
    for batch in batches(known, 200):
        await run.attempt.commit(partial(store.advance, run_id=run.id, by_position={at: run.ahead[at] for at in batch}))
    async for rows in run.batches(left, 50):
        decided = {row.position: decide(run, row) for row in rows}
        await run.attempt.commit(partial(store.advance, run_id=run.id, by_position=decided))


def decide(run: Run, row: Any) -> dict[str, Any]:
    item, result = store.item_of(row), Summarized.model_validate(row.summarized)
    verdict = judge(run.inputs, item, Article.model_validate(row.article), result)
    return {
        "verdict": verdict,
        "outcome": verdict.decision,
        "reason": candidates.reason(verdict, run.inputs.language),
    }
