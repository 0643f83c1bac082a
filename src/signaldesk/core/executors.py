"""Which processes are alive to run jobs, and what becomes of a dead one's jobs.

Each executor renews a lease in the database, which every node can see. It also holds a file
lock in its home, which the system drops the instant it dies, so that on one machine nobody
has to wait for the lease to lapse.
"""

import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from filelock import FileLock, Timeout
from sqlalchemy import Connection

from signaldesk.core.db import Database, LockHeld, lock, metadata, now, started_at, upsert, wait_briefly
from signaldesk.core.home import Home
from signaldesk.core.jobs import ACTIVE, Attempt, State, end, jobs

T = TypeVar("T")

ANY_POOL = "*"
_MAX_TAKEOVERS = 3  # a job that kills its worker must not kill them all
_WORKER_START_SECONDS = 20
_RECONNECT_SECONDS = 15

# Alive by definition, even when the lease has lapsed because the machine slept.
# With each, when it last found that its lease had lapsed.
in_this_process: dict[str, float] = {}

executors = sa.Table(
    "executors",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    # Whose jobs it takes: one environment's, anyone's, or (null) nobody's.
    sa.Column("pool", sa.Text),
    sa.Column("expires_at", sa.Double, nullable=False),
    sa.Column("renewed_at", sa.Double),
)
_EXECUTORS = sa.select(executors)
_ACTIVE = sa.select(*(column for column in jobs.c if column.name != "inputs")).where(jobs.c.state.in_(ACTIVE))


def new_id(db: Database) -> str:
    return f"{db.session}-{secrets.token_hex(4)}"


def lock_path(home: Home, executor_id: str) -> Path:
    return home.locks / f"{executor_id}.lock"


def renew(conn: Connection, executor_id: str, pool: str | None, seconds: float) -> None:
    values = {"pool": pool, "renewed_at": (at := now(conn)), "expires_at": at + seconds}
    _note_lapses(conn.execute(_EXECUTORS.filter_by(id=executor_id)), at)
    insert = upsert(conn, executors).values(id=executor_id, **values)
    conn.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))


def withdraw(conn: Connection, executor_id: str) -> None:
    conn.execute(executors.delete().where(executors.c.id == executor_id))


def has_worker(conn: Connection, home: Home, pool: str) -> bool:
    return _serves(_roll_call(conn, home)[0], pool)


def is_alive(conn: Connection, home: Home, executor_id: str) -> bool:
    return executor_id in _roll_call(conn, home)[0]


def reap(db: Database, home: Home) -> None:
    """Hand each dead executor's jobs to a live worker, or else fail them, resumably.

    A worker reaps before it registers, so it takes over only what died in its own time.
    Reviving yesterday's abandoned run would consume items into a payload that nobody awaits.
    """
    with db.reading() as conn:
        live, dead = _roll_call(conn, home)
        if not dead and not _orphans(conn, live):
            return
        silent = conn.scalars(sa.select(executors.c.id).where(executors.c.expires_at <= now(conn))).all()
    # A process that froze within a transaction would keep its locks. One that let go of its file may be going on.
    db.disconnect(set(map(_session, silent)) - set(map(_session, live)))
    try:
        dead = _clear_away(db, home)
    except LockHeld:
        return  # if its holder is frozen too, a later look finds it dead
    for executor_id in dead:
        with suppress(OSError):  # Windows keeps the file while a frozen process holds it
            lock_path(home, executor_id).unlink()


def _clear_away(db: Database, home: Home) -> list[str]:
    with db.writing() as conn:
        wait_briefly(conn)
        lock(conn, "reap")
        # Jobs first: an executor registers before it owns one, so none of these has an unseen owner.
        active = _active(conn, hold=True)
        live, dead = _roll_call(conn, home)
        for job in _orphans(conn, live, active):
            if job.state == State.QUEUED:
                end(conn, job.id, f"No worker started. See {home.log}, or start one with `signaldesk worker`.")
            elif _serves(live, job.pool) and job.takeovers < _MAX_TAKEOVERS:
                _requeue(conn, job.id, job.takeovers + 1)
            else:
                end(conn, job.id, "Interrupted: the process that ran it was killed or stopped answering.")
        conn.execute(executors.delete().where(executors.c.id.in_(dead)))
    return dead


def after_reaping(db: Database, home: Home, read: Callable[[Connection], T]) -> T:
    """What `read` finds once no job is left to a dead executor. Mostly none is, and it takes one transaction."""
    with db.reading() as conn:
        if not (active := _active(conn)) or not _orphans(conn, _roll_call(conn, home)[0], active):
            return read(conn)
    reap(db, home)
    with db.reading() as conn:
        return read(conn)


def pass_on(conn: Connection, home: Home, attempt: Attempt) -> bool:
    """Queue a worker's job again, if there is another worker for it."""
    if not attempt.is_current(conn, hold=True):
        return False
    job = conn.execute(sa.select(jobs.c.pool, jobs.c.takeovers).filter_by(id=attempt.job_id)).one()
    if is_served := _serves(_roll_call(conn, home)[0], job.pool):
        _requeue(conn, attempt.job_id, job.takeovers)
    return is_served


def _requeue(conn: Connection, job_id: str, takeovers: int) -> None:
    again = {"state": State.QUEUED, "attempt": jobs.c.attempt + 1, "takeovers": takeovers, "updated_at": now(conn)}
    conn.execute(jobs.update().filter_by(id=job_id).values(again))


def _session(executor_id: str) -> str:
    return executor_id.partition("-")[0]


def _roll_call(conn: Connection, home: Home) -> tuple[dict[str, str | None], list[str]]:
    """The live executors with their pools, and the dead ones."""
    at = now(conn)
    rows = conn.execute(_EXECUTORS).all()
    _note_lapses(rows, at)

    def has_lease(row: Any) -> bool:
        """Nobody could renew one while the database was down, or perhaps while we could not either."""
        if row.expires_at > at:
            return True
        back_at = max([started_at(conn), *in_this_process.values()])
        return bool(max(row.renewed_at or 0, at - _RECONNECT_SECONDS) < back_at)

    live = {
        row.id: row.pool
        for row in rows
        if row.id in in_this_process or (has_lease(row) and not _died_here(home, row.id))
    }
    return live, [row.id for row in rows if row.id not in live]


def _note_lapses(rows: Iterable[Any], at: float) -> None:
    for row in rows:
        if row.id in in_this_process and row.expires_at <= at:
            in_this_process[row.id] = at


def _died_here(home: Home, executor_id: str) -> bool:
    path = lock_path(home, executor_id)
    if not path.exists():
        return False  # it lives on another node
    try:
        with FileLock(path, timeout=0, preserve_lock_file=True):
            return True
    except Timeout:
        return False


def _serves(live: dict[str, str | None], pool: str | None) -> bool:
    return pool is not None and not {pool, ANY_POOL}.isdisjoint(live.values())


def _active(conn: Connection, *, hold: bool = False) -> list[Any]:
    return list(conn.execute(_ACTIVE.with_for_update() if hold else _ACTIVE))


def _orphans(conn: Connection, live: dict[str, str | None], active: list[Any] | None = None) -> list[Any]:
    return [
        job
        for job in (_active(conn) if active is None else active)
        if (job.state == State.RUNNING and job.executor_id not in live)
        or (
            job.state == State.QUEUED
            and not _serves(live, job.pool)
            and job.updated_at < now(conn) - _WORKER_START_SECONDS
        )
    ]
