"""build_delivery_payload and write_run_report: consume the items, then tell the server."""

import asyncio
from collections import Counter
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.clients.greader import GReader
from signaldesk.core import jobs
from signaldesk.core.db import DatabaseAway, lock, now
from signaldesk.core.errors import ServiceError, explain
from signaldesk.core.tasks import to_the_end
from signaldesk.reader import ledger, ranking
from signaldesk.reader.events.gist import Gist
from signaldesk.reader.reposts import store as fingerprints
from signaldesk.reader.runs import artifacts, store, views
from signaldesk.reader.runs.indexing import index_run
from signaldesk.reader.runs.models import DELIVERED
from signaldesk.reader.runs.stages import duplicates, reposts
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.runs.store import run_items
from signaldesk.reader.sources.server import Server

_MOST_COMPLETED = 50


async def build_delivery_payload(run: Run) -> None:
    # Ranked beforehand, so that no other writer waits for it.
    ranks = await asyncio.to_thread(_ranks, run, await run.db.read(lambda conn: _delivered(conn, run)))
    await run.attempt.commit(lambda conn: _finalise(conn, run, ranks), durable=run.inputs.options.mark_read)
    await asyncio.to_thread(artifacts.write_missing, run.db, run.home, run.id)


def _delivered(conn: Connection, run: Run) -> dict[int, Gist]:
    copies, gists = views.copies(conn, run.id), {}
    for row in store.each_item(conn, run.id, store.IS_DELIVERED):
        candidate = views.candidate(run.home, row, copies[row.item_id])
        gists[row.position] = Gist.of(ranking.appraised(candidate, run.inputs, run.inputs.taste))
    return gists


def _ranks(run: Run, by_position: dict[int, Gist]) -> dict[int, dict[str, Any]]:
    positions = {one.item_id: position for position, one in by_position.items()}
    return {
        positions[one.item_id]: {"rank": rank, "merit": standing}
        for rank, (one, standing) in enumerate(ranking.standings(list(by_position.values()), run.inputs.language), 1)
    }


def _finalise(conn: Connection, run: Run, ranks: dict[int, dict[str, Any]]) -> None:
    """One transaction consumes the items and fixes the payload, which holds only the items won."""
    state, c = store.get(conn, run.id), run_items.c
    if state.payload_at is not None:
        return
    if run.inputs.options.mark_read:
        _consume(conn, run)
    error = c.summarized["error"].as_string().label("error")
    rows = conn.execute(sa.select(c.position, c.outcome, error).where(c.run_id == run.id)).all()
    delivered = [row for row in rows if row.outcome in DELIVERED]
    if {row.position for row in delivered} != ranks.keys():  # another run won some
        ranks = _ranks(run, _delivered(conn, run))
    store.save(conn, run_items, run.id, ranks)
    counts = {**Counter(row.outcome for row in rows), "summaries_failed": sum(bool(row.error) for row in delivered)}
    store.update(conn, run.id, payload_at=now(conn), stats=state.stats | counts)


def _consume(conn: Connection, run: Run) -> None:
    lock(conn, "ledger")
    c, at = run_items.c, now(conn)
    story = sa.case((store.IS_DELIVERED, c.story)).label("story")
    rows = conn.execute(
        sa.select(c.item_id, c.run_id, c.feed, story, c.remote_id).where(c.run_id == run.id, store.IS_OURS)
    ).all()
    won = ledger.consume(conn, [{**row._mapping, "consumed_at": at} for row in rows])
    if not run.inputs.options.include_read:
        duplicates.release(conn, run.id, {row.item_id for row in rows} - won)
        duplicates.already_consumed(conn, run.id)
    reposts.remember(conn, run)


async def write_run_report(run: Run) -> None:
    """Marks items read and indexes them, neither waiting on the other. The report follows when the run has ended."""
    consuming = run.inputs.options.mark_read
    # Listed before marking, so that the marking is sure to cover them.
    unfinished = await run.db.read(lambda conn: store.latest(conn, "partial", _MOST_COMPLETED)) if consuming else []
    marking = [_mark_read(run)] if consuming and run.inputs.uses_server else []
    await to_the_end(*marking, _index(run, run.id))
    for earlier in unfinished:
        on_server = await run.db.read(
            partial(store.count, run_id=earlier.id, condition=run_items.c.remote_id.is_not(None))
        )
        if run.inputs.uses_server or not on_server:
            await asyncio.to_thread(artifacts.write_missing, run.db, run.home, earlier.id)
            await _index(run, earlier.id)
            await run.attempt.commit(partial(_complete, run_id=run.id, earlier_id=earlier.id))
            await asyncio.to_thread(artifacts.settle, run.db, run.home, earlier.id)


async def _index(run: Run, run_id: str) -> None:
    async def follow_up() -> None:
        await asyncio.to_thread(run.on_consumed, run_id)
        while await run.db.write(fingerprints.upkeep):
            pass

    searchable = run.ahead if run_id == run.id else ()
    try:
        indexing = asyncio.to_thread(index_run, run.db, run.home, run_id, run.inputs.vocabulary, searchable)
        await to_the_end(indexing, *([follow_up()] if run.inputs.options.mark_read else []))
    except DatabaseAway:
        raise
    except Exception as error:
        raise ServiceError(f"The payload is final, but its articles were not indexed. {explain(error)}") from None


async def _mark_read(run: Run) -> None:
    account = run.account()
    mine = sa.select(run_items.c.remote_id).where(run_items.c.run_id == run.id, store.IS_OURS)
    own, held = await run.db.read(
        lambda conn: (set(conn.scalars(mine)), store.held(conn, "remote_id", except_run=run.id))
    )
    try:
        async with GReader(account, run.inputs.options.timeout_seconds) as client:
            await Server(run.db, client, account).reconcile(own, held)
    except DatabaseAway:
        raise
    except ServiceError as error:
        raise ServiceError(f"The payload is final, but marking its items read was not confirmed. {error}") from None


def _complete(conn: Connection, run_id: str, earlier_id: str) -> None:
    if store.get(conn, earlier_id).status == "partial":
        jobs.end(conn, earlier_id, None, jobs.jobs.c.state == jobs.State.FAILED)
        store.enter_stage(conn, earlier_id, None)
        store.update(conn, run_id, completed_runs=[*(store.get(conn, run_id).completed_runs or []), earlier_id])
