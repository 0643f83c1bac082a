"""What has come of a day's picks."""

from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.jobs import ACTIVE, jobs
from signaldesk.digest.editions.store import editions
from signaldesk.digest.picks.picking import picks
from signaldesk.notes.jobs.store import note_items
from signaldesk.notes.models import Note
from signaldesk.outbox.models import Status
from signaldesk.outbox.store import outbox


class PickedNote(BaseModel):
    status: Literal["writing", "written", "failed"]
    title: str
    url: str
    source_name: str
    note: Note | None
    path: str | None
    # The model that wrote it, or `extractive`.
    model: str | None
    error: str | None
    # Null if IMA is not configured.
    upload: Status | None
    upload_error: str | None


def notes(conn: Connection, date: str) -> dict[int, PickedNote]:
    """By story number, each of its latest pick."""
    c = note_items.c
    job = jobs.c.state, jobs.c.error.label("job_error"), outbox.c.status.label("upload"), outbox.c.last_error
    query = (
        sa.select(picks.c.numbers, c.position, c.item, c.note, c.path, c.model, c.error, *job)
        .join_from(picks, editions)
        .join(jobs, jobs.c.id == picks.c.job_id)
        .join(note_items, c.job_id == picks.c.job_id)
        .outerjoin(outbox, outbox.c.id == c.send_id)
        .where(editions.c.date == date)
        .order_by(jobs.c.created_at)
    )
    return {
        row.numbers[row.position - 1]: PickedNote(
            status="written" if row.note else "writing" if row.state in ACTIVE else "failed",
            title=row.item["title"],
            url=row.item["url"],
            source_name=row.item["source_name"],
            note=row.note,
            path=row.path,
            model=row.model,
            error=None if row.note else row.error or row.job_error,
            upload=row.upload,
            upload_error=row.last_error,
        )
        for row in conn.execute(query)
    }
