"""A knowledge note, and what callers are told about the job that writes it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from signaldesk.llm.usage import Usage
from signaldesk.outbox.models import Send
from signaldesk.reader.runs.models import Progress

Status = Literal["running", "success", "failed"]


class Note(BaseModel):
    conclusion: str
    arguments: list[str]
    methods: list[str]
    details: list[str]
    takeaways: list[str]
    keywords: list[str]
    topics: list[str]


class WrittenNote(Note):
    item_id: str
    title: str
    url: str
    path: str
    model: str
    # Null unless an upload was asked for.
    upload: Send | None


class JobStatus(BaseModel):
    job_id: str
    workflow: str
    status: Status
    error_summary: str | None
    # Whatever fell short of the request without failing the job.
    warnings: list[str]
    unmatched_ids: list[str]
    progress: Progress
    created_at: datetime
    job_dir: str


class JobResult(JobStatus):
    written_paths: list[str]
    notes: list[WrittenNote]


class ItemOutcome(BaseModel):
    item_id: str
    title: str
    path: str | None
    model: str | None
    error: str | None
    upload: Send | None


class JobReport(JobStatus):
    usage: Usage
    items: list[ItemOutcome]
