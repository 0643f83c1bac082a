"""A run's rows: the only record of its progress, and the source of all its files."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, metadata, now
from signaldesk.core.errors import InputError, NotFound
from signaldesk.core.jobs import ACTIVE, State, jobs
from signaldesk.core.text import one_line
from signaldesk.reader.models import Item
from signaldesk.reader.runs.models import DELIVERED, PRUNED, STAGES, Stage, StageState, Status

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Text, sa.ForeignKey("jobs.id"), primary_key=True),
    sa.Column("date", sa.Text, nullable=False),
    sa.Column("mark_read", sa.Boolean, nullable=False),
    sa.Column("debug_artifacts", sa.Boolean, nullable=False),
    sa.Column("stages", Json, nullable=False),
    sa.Column("done", sa.Integer, nullable=False),  # items through the current stage
    sa.Column("stats", Json),  # null until the items are chosen
    sa.Column("payload_at", sa.Double),  # null until the payload is final
    sa.Column("completed_runs", Json),
    sa.Column("sources", Json),
    sa.Column("pruned", sa.Text),  # null while it is whole, then `begun`, then `done`
)

run_items = sa.Table(
    "run_items",
    metadata,
    sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("item_id", sa.Text, nullable=False),
    sa.Column("feed", sa.Text, nullable=False),
    sa.Column("story", sa.Text),
    sa.Column("remote_id", sa.Text),
    sa.Column("item", Json, nullable=False),  # less its body
    sa.Column("duplicate_of", sa.Text),  # its own id, if the item was left to another run
    sa.Column("extracted", sa.Boolean, nullable=False),
    sa.Column("fetch_error", sa.Text),
    sa.Column("summarized", Json),
    sa.Column("cached", sa.Boolean, nullable=False),
    sa.Column("verdict", Json),
    sa.Column("merit", Json),  # its `Standing`, fixed with its rank
    sa.Column("outcome", sa.Text),
    sa.Column("reason", sa.Text),
    sa.Column("rank", sa.Integer),
    sa.Column("hand", sa.Text),  # that is taking it through a shared stage
    # Outcomes are counted, by run and by feed, from this index alone.
    sa.Index("ix_run_items_outcome", "run_id", "outcome", "position", "feed", "item_id"),
)

# The bulk stands apart, so that updating or listing items does not carry it along.
run_texts = sa.Table(
    "run_texts",
    metadata,
    sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("raw", Json, nullable=False),
    sa.Column("content_html", sa.Text, nullable=False),
    sa.Column("article", Json),
    sa.Column("sketch", Json),
)

_IS_CONSUMED = runs.c.mark_read & runs.c.payload_at.is_not(None)
_HAS_STATUS: dict[Status, sa.ColumnElement[bool]] = {
    "running": jobs.c.state.in_(ACTIVE),
    "success": jobs.c.state == State.DONE,
    "partial": (jobs.c.state == State.FAILED) & _IS_CONSUMED,
    "failed": (jobs.c.state == State.FAILED) & ~_IS_CONSUMED,
}
_RUNS = sa.select(
    *(column for column in runs.c if column.name != "sources"),
    jobs.c.kind,
    jobs.c.attempt,
    jobs.c.error,
    jobs.c.created_at,
    sa.case(*((condition, status) for status, condition in _HAS_STATUS.items())).label("status"),
).join_from(jobs, runs)
_ONE_RUN = _RUNS.where(runs.c.id == sa.bindparam("run"))
_ADVANCE = runs.update().where(runs.c.id == sa.bindparam("run")).values(done=runs.c.done + sa.bindparam("count"))


def create(conn: Connection, run_id: str, date: str, *, mark_read: bool, debug_artifacts: bool) -> None:
    stages = [StageState(name=name) for name in STAGES]
    conn.execute(
        runs.insert().values(
            id=run_id, date=date, mark_read=mark_read, debug_artifacts=debug_artifacts, stages=stages, done=0
        )
    )


def get(conn: Connection, run_id: str) -> Any:
    shown = one_line(run_id, 60)
    if (row := conn.execute(_ONE_RUN, {"run": shown}).first()) is None:
        raise NotFound(f"There is no run '{shown}'. `list_runs` and `signaldesk runs list` give the ids.")
    return row


def whole(run: Any) -> Any:
    if run.pruned:
        raise InputError(f"Run {run.id}: {PRUNED}")
    return run


def newest_first(status: Status | None) -> sa.Select[Any]:
    query = _RUNS.order_by(jobs.c.created_at.desc())
    return query.where(_HAS_STATUS[status]) if status else query


def latest(conn: Connection, status: Status | None, limit: int) -> list[Any]:
    return list(conn.execute(newest_first(status).limit(limit)))


def created_since(conn: Connection, moment: float) -> list[str]:
    """Newest first."""
    query = sa.select(runs.c.id).join(jobs).where(jobs.c.created_at >= moment, runs.c.pruned.is_(None))
    return list(conn.scalars(query.order_by(jobs.c.created_at.desc())))


def sources(conn: Connection, run_id: str) -> list[Any]:
    return conn.scalar(sa.select(runs.c.sources).where(runs.c.id == run_id)) or []


def update(conn: Connection, run_id: str, **values: object) -> None:
    conn.execute(runs.update().where(runs.c.id == run_id).values(**values))


def enter_stage(conn: Connection, run_id: str, entered: Stage | None) -> None:
    """Everything before `entered` is then finished; with None, the whole run is."""
    at = datetime.fromtimestamp(now(conn), UTC)
    stages = [StageState.model_validate(stage) for stage in get(conn, run_id).stages]
    for stage in stages:
        stage.started_at = stage.started_at or at
        if stage.name == entered:
            stage.status = "running"
            break
        stage.status, stage.finished_at = "success", stage.finished_at or at
    through = TO_DO.get(entered) if entered else None
    done = sa.select(sa.func.count()).where(run_items.c.run_id == run_id, sa.true() if through is None else ~through)
    update(conn, run_id, stages=stages, done=done.scalar_subquery())


IS_OURS = run_items.c.duplicate_of.is_distinct_from(run_items.c.item_id)
IS_ORIGINAL = run_items.c.duplicate_of.is_(None)
IS_DELIVERED = run_items.c.outcome.in_(DELIVERED)
TO_DO: dict[Stage, sa.ColumnElement[bool]] = {
    "extract_articles": IS_ORIGINAL & ~run_items.c.extracted,
    "generate_summaries": IS_ORIGINAL & run_items.c.summarized.is_(None),
    "apply_filters": IS_ORIGINAL & run_items.c.verdict.is_(None),
}


def items(conn: Connection, run_id: str, *conditions: sa.ColumnElement[bool]) -> list[Any]:
    return list(each_item(conn, run_id, *conditions))


def each_item(conn: Connection, run_id: str, *conditions: sa.ColumnElement[bool]) -> Iterator[Any]:
    """A row is read only when it is wanted."""
    query = sa.select(run_items).where(run_items.c.run_id == run_id, *conditions).order_by(run_items.c.position)
    with conn.execute(query) as rows:
        yield from rows


def positions(conn: Connection, run_id: str, *conditions: sa.ColumnElement[bool]) -> Sequence[int]:
    c = run_items.c
    return conn.scalars(sa.select(c.position).where(c.run_id == run_id, *conditions).order_by(c.position)).all()


def latest_delivered(conn: Connection, most: int) -> list[Any]:
    """Rows of the newest payloads. An item that several runs delivered comes once for each."""
    rows: list[Any] = []
    for run_id in conn.scalars(
        sa.select(runs.c.id).where(runs.c.payload_at > 0).order_by(runs.c.payload_at.desc())
    ).all():
        # By position, since the top ranks are no fair sample.
        query = sa.select(run_items).where(run_items.c.run_id == run_id, run_items.c.rank.is_not(None))
        rows += conn.execute(query.order_by(run_items.c.position).limit(most - len(rows)))
        if len(rows) == most:
            break
    return rows


def count(conn: Connection, run_id: str, condition: sa.ColumnElement[bool]) -> int:
    return conn.scalar(sa.select(sa.func.count()).where(run_items.c.run_id == run_id, condition)) or 0


def with_texts(
    conn: Connection, run_id: str, *conditions: sa.ColumnElement[bool], after: int = 0, most: int = 100
) -> list[Any]:
    same_item = (run_texts.c.run_id == run_items.c.run_id) & (run_texts.c.position == run_items.c.position)
    query = sa.select(run_items, run_texts.c.raw, run_texts.c.content_html, run_texts.c.article).join(
        run_texts, same_item
    )
    query = query.where(run_items.c.run_id == run_id, run_items.c.position > after, *conditions)
    return list(conn.execute(query.order_by(run_items.c.position).limit(most)))


def all_with_texts(conn: Connection, run_id: str) -> Iterator[Any]:
    after = 0
    while rows := with_texts(conn, run_id, after=after):
        yield from rows
        after = rows[-1].position


def item_of(row: Any) -> Item:
    return Item.model_validate({**row.item, "content_html": row.content_html})


_UPDATES = {
    table: table.update().where(table.c.run_id == sa.bindparam("run"), table.c.position == sa.bindparam("at"))
    for table in (run_items, run_texts)
}


def save(conn: Connection, table: sa.Table, run_id: str, by_position: dict[int, dict[str, Any]]) -> None:
    if by_position:
        conn.execute(_UPDATES[table], [{"run": run_id, "at": at, **values} for at, values in by_position.items()])


def advance(conn: Connection, run_id: str, by_position: dict[int, dict[str, Any]]) -> None:
    """Save items' results of the current stage, and count them as done."""
    save(conn, run_items, run_id, by_position)
    conn.execute(_ADVANCE, {"run": run_id, "count": len(by_position)})


def held(conn: Connection, column: str, *, except_run: str) -> Collection[str]:
    """What other live, consuming runs are working on. A run that stops holds nothing."""
    live = sa.select(runs.c.id).join(jobs).where(jobs.c.state.in_(ACTIVE), runs.c.mark_read, runs.c.id != except_run)
    return set(conn.scalars(sa.select(run_items.c[column]).where(run_items.c.run_id.in_(live), IS_OURS)))
