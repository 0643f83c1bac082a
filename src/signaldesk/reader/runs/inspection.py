"""A run in detail, and its items a page at a time, also while it is still going."""

from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.jobs import State, jobs
from signaldesk.core.paging import Page, Paging
from signaldesk.llm import store as llm_store
from signaldesk.llm.usage import Usage
from signaldesk.reader.runs import store
from signaldesk.reader.runs.models import RunOptions
from signaldesk.reader.sources.models import SourceReport

Fate = Literal["keep", "review", "drop", "duplicate", "undecided"]


class Detail(BaseModel):
    """What a run's status leaves out."""

    options: RunOptions
    uses_model: bool
    started_by: str | None
    attempts: int
    is_queued: bool
    changed_at: float
    outcomes: dict[Fate, int]
    usage: Usage
    sources: int
    failing: list[SourceReport]


class ItemRow(BaseModel):
    position: int
    title: str
    url: str
    source_name: str
    outcome: Fate
    reason: str
    rules: list[str]
    fetch_error: str | None
    cached: bool
    # Prompt and completion. None if no model was asked.
    tokens: tuple[int, int] | None


def detail(conn: Connection, run_id: str) -> Detail:
    c, inputs = store.run_items.c, jobs.c.inputs
    asked = sa.select(inputs["options"], inputs["uses_model"].as_boolean(), inputs["started_by"].as_string())
    asked = asked.add_columns(jobs.c.attempt, jobs.c.state, jobs.c.updated_at).where(jobs.c.id == run_id)
    options, uses_model, started_by, attempts, state, changed_at = conn.execute(asked).one()
    outcomes = conn.execute(sa.select(c.outcome, sa.func.count()).where(c.run_id == run_id).group_by(c.outcome))
    sources = store.sources(conn, run_id)
    return Detail(
        options=options or RunOptions(),
        uses_model=bool(uses_model),
        started_by=started_by,
        attempts=attempts,
        is_queued=state == State.QUEUED,
        changed_at=changed_at,
        outcomes={outcome or "undecided": count for outcome, count in outcomes},
        usage=llm_store.usage(conn, run_id, cached=store.count(conn, run_id, c.cached) if uses_model else 0),
        sources=len(sources),
        failing=[source for source in sources if source["error"]],
    )


def items(conn: Connection, run_id: str, outcome: Fate | None, words: str, paging: Paging) -> Page[ItemRow]:
    """`words` are looked for in titles and sources' names."""
    c = store.run_items.c
    named = c.item["title"].as_string() + " " + c.item["source_name"].as_string()
    wanted = [named.icontains(word, autoescape=True) for word in words.split()]
    if outcome:
        wanted.append(c.outcome.is_(None) if outcome == "undecided" else c.outcome == outcome)
    positions = store.positions(conn, run_id, *wanted)  # one pass gives the page and the total
    rows = store.items(conn, run_id, c.position.in_(positions[paging.span]))
    tokens = llm_store.tokens_by_subject(conn, run_id, [row.item_id for row in rows])
    return Page(items=[_item(row, tokens.get(row.item_id)) for row in rows], total=len(positions))


def _item(row: Any, tokens: tuple[int, int] | None) -> ItemRow:
    matches = (row.verdict or {}).get("matches", ())
    return ItemRow(
        position=row.position,
        **{name: row.item[name] for name in ("title", "url", "source_name")},
        outcome=row.outcome or "undecided",
        reason=row.reason or "",
        rules=[match["rule_id"] for match in matches if match["decision"] == row.outcome],
        fetch_error=row.fetch_error,
        cached=row.cached,
        tokens=tokens,
    )
