"""One attempt at a run: the stages in order, from the first that is not finished."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from sqlalchemy import Connection

from signaldesk.core.hands import Help
from signaldesk.core.home import Home
from signaldesk.core.jobs import Attempt
from signaldesk.core.settings import Settings
from signaldesk.core.tasks import to_the_end
from signaldesk.llm.providers import Providers
from signaldesk.reader.runs import artifacts, store, views
from signaldesk.reader.runs.inputs import RunInputs
from signaldesk.reader.runs.models import STAGES, Stage
from signaldesk.reader.runs.stages import reposts, sharing
from signaldesk.reader.runs.stages.ahead import indexing_ahead
from signaldesk.reader.runs.stages.deliver import build_delivery_payload, write_run_report
from signaldesk.reader.runs.stages.duplicates import yield_to_others
from signaldesk.reader.runs.stages.extract import extract_articles
from signaldesk.reader.runs.stages.fetch import fetch_feed
from signaldesk.reader.runs.stages.filter import apply_filters
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.runs.stages.summarize import generate_summaries

_HEAD_START_SECONDS = 0.05
_WORK: dict[Stage, Callable[[Run], Awaitable[None]]] = {
    "fetch_feed": fetch_feed,
    "extract_articles": extract_articles,
    "generate_summaries": generate_summaries,
    "apply_filters": apply_filters,
    "build_delivery_payload": build_delivery_payload,
    "write_run_report": write_run_report,
}


async def execute(
    attempt: Attempt, home: Home, settings: Settings, providers: Providers, on_consumed: Callable[[str], None]
) -> None:
    run = Run(attempt, RunInputs.model_validate(attempt.inputs), home, settings, providers, on_consumed)
    state = await run.db.read(lambda conn: store.get(conn, run.id))
    first = views.status(home, state).current_stage
    await asyncio.to_thread(artifacts.write_missing, run.db, home, run.id)
    options = run.inputs.options
    if options.mark_read and not options.include_read and state.stats is not None and state.payload_at is None:
        await attempt.commit(lambda conn: yield_to_others(conn, run.id))
    for stage in STAGES[STAGES.index(first) :]:
        if stage == "generate_summaries":  # on resuming too, since other runs may have delivered its stories
            await reposts.set_aside(run)
        await attempt.commit(partial(_enter, run=run, stage=stage))
        if stage == "apply_filters":
            await reposts.rescue(run)
        if stage == "generate_summaries":
            async with indexing_ahead(run):
                await to_the_end(_WORK[stage](run), _write_files(run))
        else:
            await _WORK[stage](run)
    await attempt.commit(lambda conn: store.enter_stage(conn, run.id, None))


async def help_with(
    offer: Help, home: Home, settings: Settings, providers: Providers, on_consumed: Callable[[str], None]
) -> None:
    run = Run(offer, RunInputs.model_validate(offer.inputs), home, settings, providers, on_consumed)
    await _WORK[sharing.stage_asked_for(run, offer.wanted)](run)


async def _write_files(run: Run) -> None:
    """While the model thinks, once its first calls have left. Only the owner does, so its home has them all."""
    await asyncio.sleep(_HEAD_START_SECONDS)
    await asyncio.to_thread(artifacts.write_missing, run.db, run.home, run.id)


def _enter(conn: Connection, run: Run, stage: Stage) -> None:
    store.enter_stage(conn, run.id, stage)
    # Behind the fence, so that a superseded attempt cannot overwrite a later state.
    artifacts.write_state(conn, run.home, run.id)
