"""A run's status, payload and report, built from its rows."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import batches
from signaldesk.core.home import Home
from signaldesk.llm import store as llm_store
from signaldesk.reader import candidates
from signaldesk.reader.models import Item, OpenClawCandidateInput, OtherReport, Summarized
from signaldesk.reader.runs import layout, store
from signaldesk.reader.runs.models import (
    PRUNED,
    ItemReport,
    Payload,
    Progress,
    Recovery,
    Report,
    RunStatus,
    StageState,
    Stats,
    Status,
)
from signaldesk.reader.runs.store import run_items
from signaldesk.rules.models import FilterDecisionResult

_RECOVERY: dict[Status, str] = {
    "running": "The run is still going.",
    "success": "The run is complete.",
    "failed": "Nothing was consumed. Mend the cause and resume, or start a new run.",
    "partial": "The payload is final and can be used. Resume, or let the next consuming run finish it.",
}
_MOST_OTHER_REPORTS = 20
_BATCH = 200


def status(home: Home, run: Any) -> RunStatus:
    stages = [StageState.model_validate(stage) for stage in run.stages]
    current = next((stage for stage in stages if stage.status != "success"), stages[-1])
    stopped = run.status in ("failed", "partial")
    if stopped:
        current.status = "failed"
    stats = Stats.model_validate(run.stats or {})
    return RunStatus(
        run_id=run.id,
        workflow=run.kind,
        status=run.status,
        mark_read=run.mark_read,
        created_at=datetime.fromtimestamp(run.created_at, UTC),
        current_stage=current.name,
        stages=stages,
        progress=Progress(done=run.done, total=stats.fetched),
        stats=stats,
        output_dir=str(home.run_folder(run.id)),
        error_summary=run.error,
        recovery=Recovery(
            resumable=stopped,
            resume_from_stage=current.name if stopped else None,
            reason=PRUNED if run.pruned else _RECOVERY[run.status],
        ),
        pruned=bool(run.pruned),
    )


def payload(conn: Connection, home: Home, run: Any, *, after: int = 0, most: int | None = None) -> Payload:
    """With `most`, only that many candidates from rank `after` + 1 on."""
    wanted = run_items.c.rank > after if most is None else run_items.c.rank.between(after + 1, after + most)
    return Payload(
        run_id=run.id,
        date=run.date,
        stats=run.stats,
        candidates=[one for batch in best_first(conn, home, run.id, wanted) for one in batch],
    )


def best_first(
    conn: Connection, home: Home, run_id: str, *conditions: sa.ColumnElement[bool]
) -> Iterator[list[OpenClawCandidateInput]]:
    """The payload's candidates, a batch at a time."""
    c, others = run_items.c, copies(conn, run_id)
    ranked = sa.select(c.position).where(c.run_id == run_id, c.rank.is_not(None), *conditions).order_by(c.rank)
    for positions in batches(conn.scalars(ranked).all(), _BATCH):
        rows = sorted(store.items(conn, run_id, c.position.in_(positions)), key=lambda row: row.rank)
        yield [candidate(home, row, others[row.item_id]) for row in rows]


def copies(conn: Connection, run_id: str) -> defaultdict[str, list[OtherReport]]:
    """By the id of the item that stands for them."""
    found = defaultdict(list)
    for row in store.each_item(conn, run_id, run_items.c.duplicate_of.is_not(None)):
        found[row.duplicate_of].append(
            OtherReport(item_id=row.item_id, url=row.item["url"], source_name=row.item["source_name"])
        )
    return found


def candidate(home: Home, row: Any, copies: list[OtherReport]) -> OpenClawCandidateInput:
    return candidates.build(
        Item.model_validate(row.item),
        Summarized.model_validate(row.summarized),
        FilterDecisionResult.model_validate(row.verdict),
        reason=row.reason,
        rank=row.rank or 0,
        extracted_path=str(home.run_folder(row.run_id) / layout.extracted(row.position)),
        copies=copies[:_MOST_OTHER_REPORTS],
        standing=row.merit,
    )


def report(conn: Connection, home: Home, run: Any, *, after: int = 0, most: int | None = None) -> Report:
    """With `most`, only that many of the sources and then the items, from number `after` + 1 on."""
    sources = sorted(store.sources(conn, run.id), key=lambda source: not source["error"])
    end = None if most is None else after + most
    position = run_items.c.position + len(sources)
    rows = store.each_item(conn, run.id, position > after if end is None else position.between(after + 1, end))
    missing = {layout.RAW} if run.stats is None else set()
    missing |= {layout.PAYLOAD, layout.BRIEF} if run.payload_at is None else set()
    return Report(
        run_id=run.id,
        status=run.status,
        error_summary=run.error,
        stats=run.stats or Stats(),
        usage=llm_store.usage(conn, run.id, cached=store.count(conn, run.id, run_items.c.cached)),
        completed_runs=run.completed_runs or [],
        artifacts={
            name: str(home.run_folder(run.id) / file) for name, file in layout.MAIN.items() if file not in missing
        },
        sources=sources[after:end],
        items=[
            ItemReport(
                item_id=row.item_id,
                title=row.item["title"],
                url=row.item["url"],
                outcome=row.outcome or "failed",
                reason=row.reason or "The run stopped before this item was decided.",
                cut=(row.summarized or {}).get("cut"),
                fetch_error=row.fetch_error,
            )
            for row in rows
        ],
    )
