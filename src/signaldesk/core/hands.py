"""Several executors on one job.

The job's owner asks for help, and other workers lend a hand. Each piece of work is marked with the hand that took it,
the owner's too, and is free again once that hand is gone: it left, or its executor was found dead.
"""

import secrets
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Database, metadata
from signaldesk.core.jobs import ACTIVE, Attempt, Kind, jobs

hands = sa.Table(
    "hands",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("job_id", sa.Text, nullable=False),
    sa.Column("executor_id", sa.Text, sa.ForeignKey("executors.id", ondelete="CASCADE"), nullable=False),
)

PRESENT = sa.select(hands.c.id)
_HELPING = (
    sa.select(jobs.c.id)
    .join(hands, hands.c.job_id == jobs.c.id)
    .where(hands.c.id == sa.bindparam("hand"), jobs.c.state.in_(ACTIVE))
)


@dataclass(frozen=True)
class Help(Attempt):
    """Work on another executor's job. It outlasts a change of owner, so that its calls under way are not paid twice."""

    wanted: str

    def is_current(self, conn: Connection, *, hold: bool = False) -> bool:
        query = _HELPING.with_for_update(read=True) if hold else _HELPING
        return conn.execute(query, {"hand": self.hand}).first() is not None


def ask_for_help(conn: Connection, job_id: str, wanted: str | None) -> None:
    """`wanted` means something only to the job's own code. None says that nothing is left to share."""
    conn.execute(jobs.update().where(jobs.c.id == job_id).values(help_wanted=wanted))


def offer(db: Database, job_id: str, executor_id: str) -> Help | None:
    with db.reading() as conn:
        row = conn.execute(sa.select(jobs).where(jobs.c.id == job_id, jobs.c.help_wanted.is_not(None))).first()
    return Help(db, job_id, Kind(row.kind), row.attempt, row.inputs, executor_id, row.help_wanted) if row else None


def new_id(attempt: Attempt) -> str:
    return f"{_role(attempt)}{secrets.token_hex(8)}"


def join(conn: Connection, attempt: Attempt) -> None:
    """An executor has one hand in a job for each role, so whatever its last one held is let go."""
    leave(conn, attempt)
    conn.execute(hands.insert().values(id=attempt.hand, job_id=attempt.job_id, executor_id=attempt.executor_id))


def leave(conn: Connection, attempt: Attempt) -> None:
    ours = hands.delete().filter_by(job_id=attempt.job_id, executor_id=attempt.executor_id)
    conn.execute(ours.where(hands.c.id.startswith(_role(attempt))))


def _role(attempt: Attempt) -> str:
    """A helper that takes the job over has both for a while."""
    return "help-" if isinstance(attempt, Help) else "own-"
