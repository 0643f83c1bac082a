"""Indexing for search takes longer than all else after the last model call, so it is done while the model thinks."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import batches
from signaldesk.knowledge import store as knowledge
from signaldesk.reader.runs import indexing, store
from signaldesk.reader.runs.stages.filter import verdict_on
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.runs.store import run_items

_LULL, _POLL = 0.02, 0.25
_BATCH = 16


@asynccontextmanager
async def indexing_ahead(run: Run) -> AsyncIterator[None]:
    """What it leaves undone, or fails at, the run's last stage does or reports."""
    task = asyncio.create_task(_follow(run))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def _follow(run: Run) -> None:
    c, done = run_items.c, set[int]()
    summarised = sa.select(c.position).where(c.run_id == run.id, c.duplicate_of.is_(None), c.summarized.is_not(None))
    while True:
        await _lull(_POLL + len(done) / 10_000)  # each look costs more as the run goes on
        new = sorted(await run.db.read(lambda conn: set(conn.scalars(summarised))) - done)
        for batch in batches(new, _BATCH):
            await _lull(_LULL)
            drafts = await run.db.read(partial(_drafts, run=run, which=c.position.in_(batch)))
            for portion in knowledge.portions(drafts):
                await run.attempt.commit(partial(knowledge.write, drafts=portion))
        done.update(new)


async def _lull(seconds: float) -> None:
    """Returns after that long a time in which this process was mostly idle, so that no model call is held up."""
    while True:
        used = time.process_time()
        await asyncio.sleep(seconds)
        if time.process_time() - used < seconds / 2:
            return


def _drafts(conn: Connection, run: Run, which: sa.ColumnElement[bool]) -> list[knowledge.Draft]:
    rows = store.with_texts(conn, run.id, which)
    return knowledge.draft(conn, [indexing.document(row) for row in rows if verdict_on(run, row).decision != "drop"])
