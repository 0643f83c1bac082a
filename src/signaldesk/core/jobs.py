"""Durable jobs.

A job is a row. Running, resuming and taking over are one act, a numbered attempt, which
skips whatever the job's own tables show as finished. Every commit of an attempt checks that
it is still the current one: that is what makes cancelling work and fences off a frozen worker.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from enum import StrEnum
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Database, Json, metadata, now

T = TypeVar("T")


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Kind(StrEnum):
    """Every kind of job. `app.py` binds each to its code."""

    DIGEST_RUN = "freshrss_daily_digest"
    NOTES = "article_summary"


ACTIVE = (State.QUEUED, State.RUNNING)
CANCELLED = "Cancelled on request."
_LISTENER = "job_ended"

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("attempt", sa.Integer, nullable=False),
    sa.Column("takeovers", sa.Integer, nullable=False),
    # The caller's environment id, or null for a job that its caller runs in the foreground.
    sa.Column("pool", sa.Text),
    sa.Column("executor_id", sa.Text),
    sa.Column("error", sa.Text),
    sa.Column("created_at", sa.Double, nullable=False, index=True),
    sa.Column("updated_at", sa.Double, nullable=False),
    sa.Column("inputs", Json, nullable=False),
    sa.Column("help_wanted", sa.Text),
)


@dataclass(frozen=True)
class Placement:
    """Who is to run an attempt: a worker of `pool`, or the foreground executor named."""

    pool: str | None = None
    executor_id: str | None = None

    def columns(self) -> dict[str, Any]:
        state = State.RUNNING if self.executor_id else State.QUEUED
        return {"state": state, "pool": self.pool, "executor_id": self.executor_id}


class Superseded(Exception):
    """The job was cancelled or taken over; this attempt may write nothing more."""


@dataclass(frozen=True)
class Attempt:
    db: Database
    job_id: str
    kind: Kind
    number: int
    inputs: dict[str, Any]
    executor_id: str
    # Marks the work that it has taken, of a job that several executors share.
    hand: str = field(default="", kw_only=True)

    def is_current(self, conn: Connection, *, hold: bool = False) -> bool:
        query = _CURRENT.with_for_update(read=True) if hold else _CURRENT
        return conn.execute(query, {"job": self.job_id, "number": self.number}).first() is not None

    async def commit(self, fn: Callable[[Connection], T], *, durable: bool = False) -> T:
        def fenced(conn: Connection) -> T:
            if not self.is_current(conn, hold=True):
                raise Superseded
            return fn(conn)

        return await self.db.write(fenced, durable=durable)

    def end(self, conn: Connection, error: str | None) -> None:
        end(conn, self.job_id, error, jobs.c.attempt == self.number, jobs.c.state == State.RUNNING)


_CURRENT = sa.select(jobs.c.id).where(
    jobs.c.id == sa.bindparam("job"), jobs.c.attempt == sa.bindparam("number"), jobs.c.state == State.RUNNING
)
_OPEN = (
    sa.select(*jobs.c["id", "state", "attempt", "pool", "help_wanted"])
    .where((jobs.c.state == State.QUEUED) | ((jobs.c.state == State.RUNNING) & jobs.c.help_wanted.is_not(None)))
    .order_by(jobs.c.updated_at)
)


def new_id(zone: tzinfo) -> str:
    return f"{datetime.now(zone):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def create(conn: Connection, job_id: str, kind: Kind, inputs: object, placement: Placement) -> None:
    at = now(conn)
    values = {"id": job_id, "kind": kind, "attempt": 1, "takeovers": 0, "created_at": at, "updated_at": at}
    conn.execute(jobs.insert().values(**values, **placement.columns(), inputs=inputs))


def resume(conn: Connection, job_id: str, placement: Placement) -> None:
    """Give a failed job a new attempt. A job in any other state is left as it is."""
    conn.execute(
        jobs.update()
        .where(jobs.c.id == job_id, jobs.c.state == State.FAILED)
        .values(attempt=jobs.c.attempt + 1, takeovers=0, error=None, updated_at=now(conn), **placement.columns())
    )


def end(conn: Connection, job_id: str, error: str | None, *only_if: sa.ColumnElement[bool]) -> None:
    state = State.FAILED if error else State.DONE
    ending = jobs.update().where(jobs.c.id == job_id, *only_if)
    ending = ending.values(state=state, error=error, help_wanted=None, updated_at=now(conn))
    kind = conn.scalar(ending.returning(jobs.c.kind))
    if kind and (listener := conn.get_execution_options().get(_LISTENER)):
        listener(conn, job_id, Kind(kind))


def on_end(db: Database, listener: Callable[[Connection, str, Kind], None]) -> None:
    """`listener` is called within the transaction that ends a job, be it done, failed, cancelled or given up."""
    db.engine.update_execution_options(**{_LISTENER: listener})


def cancel(conn: Connection, job_id: str) -> None:
    end(conn, job_id, CANCELLED, jobs.c.state.in_(ACTIVE))


def is_active(conn: Connection, job_id: str) -> bool:
    return conn.scalar(sa.select(jobs.c.state).where(jobs.c.id == job_id)) in ACTIVE


def inputs_of(conn: Connection, job_id: str) -> Any:
    return conn.execute(sa.select(jobs.c.inputs).where(jobs.c.id == job_id)).scalar_one()


def open_to(conn: Connection, pool: str | None) -> list[Any]:
    """The jobs that wait for a worker or for help, oldest first, in `pool` or with none given in any."""
    return [job for job in conn.execute(_OPEN) if pool in (None, job.pool)]


def next_queued(conn: Connection, pool: str | None) -> str | None:
    return next((job.id for job in open_to(conn, pool) if job.state == State.QUEUED), None)


def claim(conn: Connection, job_id: str, executor_id: str) -> None:
    conn.execute(
        jobs.update()
        .where(jobs.c.id == job_id, jobs.c.state == State.QUEUED)
        .values(state=State.RUNNING, executor_id=executor_id, updated_at=now(conn))
    )


def owned_attempt(db: Database, job_id: str, executor_id: str) -> Attempt | None:
    """The job's running attempt, if it belongs to this executor."""
    mine = (jobs.c.id == job_id, jobs.c.state == State.RUNNING, jobs.c.executor_id == executor_id)
    with db.reading() as conn:
        row = conn.execute(sa.select(jobs.c.kind, jobs.c.attempt, jobs.c.inputs).where(*mine)).first()
    return Attempt(db, job_id, Kind(row.kind), row.attempt, row.inputs, executor_id) if row else None
