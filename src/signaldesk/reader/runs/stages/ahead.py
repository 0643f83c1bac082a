"""Judging and indexing are done while the model thinks: after its last call, no number of workers shortens them."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import batches
from signaldesk.knowledge import store as knowledge
from signaldesk.reader.runs import indexing, store
from signaldesk.reader.runs.stages.filter import decide
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.runs.store import run_items

_LULL, _POLL = 0.02, 0.25
_BATCH = 16


@asynccontextmanager
async def indexing_ahead(run: Run) -> AsyncIterator[None]:
    """What it leaves undone, or fails at, the later stages do or report."""
    task = asyncio.create_task(_follow(run))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def _follow(run: Run) -> None:
    c, alike = run_items.c, dict[str, dict[str, Any]]()
    summarised = store.IS_ORIGINAL & c.summarized.is_not(None)
    while True:
        await _lull(_POLL + len(run.ahead) / 10_000)  # each look costs more as the run goes on
        ready = await run.db.read(lambda conn: store.positions(conn, run.id, summarised))
        for batch in batches([at for at in ready if at not in run.ahead], _BATCH):
            await _lull(_LULL)
            decided, drafts = await run.db.read(partial(_prepare, run=run, which=c.position.in_(batch)))
            for portion in knowledge.portions(drafts):
                await run.attempt.commit(partial(knowledge.write, drafts=portion))
            # Most verdicts are alike, and one of each is kept.
            run.ahead.update(
                {at: alike.setdefault(one["verdict"].model_dump_json(), one) for at, one in decided.items()}
            )


async def _lull(seconds: float) -> None:
    """Returns after that long a time in which this process was mostly idle, so that no model call is held up."""
    while True:
        used = time.process_time()
        await asyncio.sleep(seconds)
        if time.process_time() - used < seconds / 2:
            return


def _prepare(conn: Connection, run: Run, which: sa.ColumnElement[bool]) -> tuple[dict[int, Any], list[knowledge.Draft]]:
    rows = store.with_texts(conn, run.id, which)
    decided = {row.position: decide(run, row) for row in rows}
    wanted = [indexing.document(row) for row in rows if decided[row.position]["outcome"] != "drop"]
    return decided, knowledge.draft(conn, wanted)
