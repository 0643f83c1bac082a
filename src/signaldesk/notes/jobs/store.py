"""A note job's rows. It keeps its own copy of the articles, so the file that they came from may go."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.db import Json, metadata
from signaldesk.core.errors import InputError
from signaldesk.core.jobs import ACTIVE, Kind, jobs
from signaldesk.core.settings import Language
from signaldesk.core.text import one_line
from signaldesk.reader.models import Extracted

_LONGEST_JOB_SECONDS = 86_400


class Request(BaseModel):
    """What was asked for, fit to be shown: this is `input.json`."""

    extracted_path: str | None  # null for a pick, whose articles come from the database
    selected_ids: list[str]
    output_dir: str
    upload: bool
    timeout_seconds: float
    llm_api_url: str | None
    llm_model: str | None
    llm_api_key_given: bool


class Inputs(BaseModel):
    request: Request
    unmatched_ids: list[str]
    language: Language
    instructions: str
    # The call's model settings, encrypted.
    sealed_override: str | None
    # False for a pick made with no model configured, whose notes are excerpts.
    uses_model: bool = True
    # The notes' folder as `Home.portable` gives it, so that each node finds it in its own home.
    folder: str | None = None

    @property
    def kind(self) -> str:
        """Excerpts are a kind of their own, so that they never replace a model's note."""
        return "knowledge" if self.uses_model else "excerpt"


note_items = sa.Table(
    "note_items",
    metadata,
    sa.Column("job_id", sa.Text, sa.ForeignKey("jobs.id"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("item", Json, nullable=False),
    sa.Column("note", Json),  # null until it is written
    sa.Column("path", sa.Text, index=True),  # from the home, if it lies within
    sa.Column("file", sa.Text),  # its content, for other nodes to copy
    sa.Column("model", sa.Text),
    sa.Column("cached_calls", sa.Integer),
    sa.Column("warning", sa.Text),
    sa.Column("error", sa.Text),
    sa.Column("send_id", sa.Integer, sa.ForeignKey("outbox.id")),
    sa.Column("article", Json, nullable=False),
)


def add(conn: Connection, job_id: str, entries: Sequence[Extracted]) -> None:
    rows = [
        {
            "job_id": job_id,
            "position": position,
            "item": entry.item.model_dump(exclude={"content_html"}),
            "article": entry.article.model_dump(exclude={"markdown"}),
        }
        for position, entry in enumerate(entries, 1)
    ]
    conn.execute(note_items.insert(), rows)


def job(conn: Connection, job_id: str) -> Any:
    shown = one_line(job_id, 60)
    if (row := conn.execute(sa.select(jobs).filter_by(id=shown, kind=Kind.NOTES)).first()) is None:
        raise InputError(f"There is no note job '{shown}'.")
    return row


def items(conn: Connection, job_id: str) -> list[Any]:
    """Without their articles."""
    query = sa.select(*(column for column in note_items.c if column.name not in ("article", "file")))
    return list(conn.execute(query.filter_by(job_id=job_id).order_by(note_items.c.position)))


def article(conn: Connection, job_id: str, position: int) -> Any:
    return conn.scalar(sa.select(note_items.c.article).filter_by(job_id=job_id, position=position))


def latest_file(conn: Connection, path: str) -> str | None:
    query = sa.select(note_items.c.file).join(jobs).where(note_items.c.path == path)
    file: str | None = conn.scalar(query.order_by(jobs.c.updated_at.desc()).limit(1))
    return file


def ended_since(conn: Connection, moment: float) -> Sequence[str]:
    query = sa.select(jobs.c.id).where(jobs.c.kind == Kind.NOTES, jobs.c.state.not_in(ACTIVE))
    recent = jobs.c.created_at > moment - _LONGEST_JOB_SECONDS  # which is indexed
    return conn.scalars(query.where(recent, jobs.c.updated_at > moment)).all()


def update(conn: Connection, job_id: str, position: int, **values: object) -> None:
    conn.execute(note_items.update().filter_by(job_id=job_id, position=position).values(**values))
