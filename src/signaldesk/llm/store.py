"""The call log, the day's spending and the cache of replies."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, metadata, upsert
from signaldesk.llm.usage import Usage

llm_calls = sa.Table(
    "llm_calls",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("job_id", sa.Text, index=True),
    sa.Column("function", sa.Text, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("started_at", sa.Double, nullable=False, index=True),
    sa.Column("seconds", sa.Double, nullable=False),
    sa.Column("prompt_tokens", sa.Integer, nullable=False),
    sa.Column("completion_tokens", sa.Integer, nullable=False),
    sa.Column("fault", sa.Text),
    sa.Column("detail", sa.Text, nullable=False),
    sa.Column("subject", sa.Text),  # which of its job's items the call was about
)

# What pruning has taken out of `llm_calls`.
llm_pruned = sa.Table(
    "llm_pruned",
    metadata,
    sa.Column("function", sa.Text, primary_key=True),
    sa.Column("calls", sa.BigInteger, nullable=False),
    sa.Column("tokens", sa.BigInteger, nullable=False),
)

# A running total, so that checking the budget does not grow with the day's calls.
llm_days = sa.Table(
    "llm_days",
    metadata,
    sa.Column("day", sa.Text, primary_key=True),
    sa.Column("tokens", sa.BigInteger, nullable=False),
)

llm_cache = sa.Table(
    "llm_cache",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("created_at", sa.Double, nullable=False),
    # Set when the provider refused this very text. `reply` then holds its words.
    sa.Column("fault", sa.Text),
    sa.Column("reply", Json, nullable=False),
)


@dataclass(frozen=True)
class Call:
    job_id: str | None
    function: str
    model: str
    started_at: float
    seconds: float
    prompt_tokens: int
    completion_tokens: int
    fault: str | None
    detail: str
    subject: str | None = None


_CACHED = sa.select(llm_cache).where(llm_cache.c.key.in_(sa.bindparam("keys", expanding=True)))


def log(conn: Connection, calls: Sequence[Call], day: str) -> None:
    conn.execute(llm_calls.insert(), list(map(vars, calls)))
    if tokens := sum(call.prompt_tokens + call.completion_tokens for call in calls):
        add = upsert(conn, llm_days).on_conflict_do_update(
            index_elements=["day"], set_={"tokens": llm_days.c.tokens + tokens}
        )
        conn.execute(add, {"day": day, "tokens": tokens})


def spent(conn: Connection, day: str) -> int:
    return conn.scalar(sa.select(llm_days.c.tokens).where(llm_days.c.day == day)) or 0


def usage(conn: Connection, job_id: str, cached: int) -> Usage:
    c = llm_calls.c
    totals = sa.select(
        sa.func.count(), sa.func.count(c.fault), sa.func.sum(c.prompt_tokens), sa.func.sum(c.completion_tokens)
    )
    calls, failed, prompt, completion = conn.execute(totals.where(c.job_id == job_id)).one()
    return Usage(
        calls=calls, failed_calls=failed, cached=cached, prompt_tokens=prompt or 0, completion_tokens=completion or 0
    )


def tokens_by_subject(conn: Connection, job_id: str, subjects: Collection[str]) -> dict[str, tuple[int, int]]:
    """Prompt and completion tokens, those of failed tries included."""
    c = llm_calls.c
    sums = sa.select(c.subject, sa.func.sum(c.prompt_tokens), sa.func.sum(c.completion_tokens)).group_by(c.subject)
    rows = conn.execute(sums.where(c.job_id == job_id, c.subject.in_(subjects)))
    return {subject: (prompt, completion) for subject, prompt, completion in rows}


def cached(conn: Connection, keys: Sequence[str]) -> dict[str, Any]:
    return {row.key: row for row in conn.execute(_CACHED, {"keys": keys})}


def remember(conn: Connection, replies: Sequence[tuple[str, Call, object]]) -> None:
    """Each with its key and the call that got it."""
    rows = [
        {"key": key, "created_at": call.started_at, "fault": call.fault, "reply": reply} for key, call, reply in replies
    ]
    if rows:
        conn.execute(upsert(conn, llm_cache).on_conflict_do_nothing(), rows)
