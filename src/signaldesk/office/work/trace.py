"""The steps taken for one message. They are written with its outcome, so a trace never shows what was rolled back."""

import time
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, metadata

ai_processing_logs = sa.Table(
    "ai_processing_logs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("trace_id", sa.Text, nullable=False, index=True),
    sa.Column("step", sa.Text, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("detail", Json, nullable=False),
)


class Trace:
    def __init__(self, trace_id: str) -> None:
        self.id = trace_id
        self._steps: list[dict[str, object]] = []

    def add(self, step: str, **detail: object) -> None:
        self._steps.append({"trace_id": self.id, "step": step, "at": time.time(), "detail": detail})

    def write(self, conn: Connection) -> None:
        conn.execute(ai_processing_logs.insert(), self._steps)


def log(conn: Connection, trace_id: str, step: str, /, **detail: object) -> None:
    """One step that stands alone."""
    trace = Trace(trace_id)
    trace.add(step, **detail)
    trace.write(conn)


def steps(conn: Connection, trace_id: str) -> list[dict[str, Any]]:
    c = ai_processing_logs.c
    query = sa.select(c.step, c.at, c.detail).where(c.trace_id == trace_id).order_by(c.id)
    return [row._asdict() for row in conn.execute(query)]
