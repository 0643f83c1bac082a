"""A note job's result, report and files, built from its rows."""

from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection

from signaldesk.core import jobs
from signaldesk.core.files import to_json, write_if_changed
from signaldesk.core.home import Home
from signaldesk.llm import store as llm_store
from signaldesk.notes import files
from signaldesk.notes.jobs import store
from signaldesk.notes.models import ItemOutcome, JobReport, JobResult, JobStatus, Status, WrittenNote
from signaldesk.outbox import store as outbox
from signaldesk.outbox.models import UNFINISHED, Send
from signaldesk.reader.models import Item
from signaldesk.reader.runs.models import Progress

_REPORT = "job-report.json"
_STATUSES: dict[str, Status] = {jobs.State.DONE: "success", jobs.State.FAILED: "failed"}


class View:
    def __init__(self, conn: Connection, home: Home, job_id: str) -> None:
        self._home = home
        self._job = store.job(conn, job_id)
        self._folder = home.note_job_folder(self._job.id)
        self._inputs = store.Inputs.model_validate(self._job.inputs)
        self._rows = store.items(conn, self._job.id)
        self._sends = outbox.by_id(conn, [row.send_id for row in self._rows if row.send_id])
        self._usage = llm_store.usage(conn, self._job.id, cached=sum(row.cached_calls or 0 for row in self._rows))

    def status(self) -> JobStatus:
        job, unmatched = self._job, self._inputs.unmatched_ids
        warnings = [f"The file has no article with the id {', '.join(unmatched)}."] if unmatched else []
        warnings += (f"{row.item['item_id']}: {row.warning}" for row in self._rows if row.warning)
        if job.state not in jobs.ACTIVE:
            warnings += (_not_uploaded(send) for send in self._sends.values() if send.status != "sent")
        return JobStatus(
            job_id=job.id,
            workflow=job.kind,
            status=_STATUSES.get(job.state, "running"),
            error_summary=job.error,
            warnings=warnings,
            unmatched_ids=unmatched,
            progress=Progress(done=sum(row.note is not None for row in self._rows), total=len(self._rows)),
            created_at=datetime.fromtimestamp(job.created_at, UTC),
            job_dir=str(self._folder),
        )

    def result(self) -> JobResult:
        notes = [
            WrittenNote(**row.note, **self._about(row), url=row.item["url"], model=row.model)
            for row in self._rows
            if row.note
        ]
        return JobResult(**dict(self.status()), written_paths=[note.path for note in notes], notes=notes)

    def items(self) -> list[ItemOutcome]:
        return [ItemOutcome(**self._about(row), model=row.model, error=row.error) for row in self._rows]

    def write_files(self, conn: Connection) -> None:
        status = self.status()
        if status.status != "running" and self._is_news(status):
            self._copy_notes(conn)
        contents: dict[str, object] = {"input.json": self._inputs.request}
        if status.status != "running":
            contents[_REPORT] = JobReport(**dict(status), usage=self._usage, items=self.items())
        if status.status == "success":
            contents["result.json"] = self.result()
        for name, content in (contents | {"run-state.json": status}).items():
            write_if_changed(self._folder / name, to_json(content))

    def _is_news(self, status: JobStatus) -> bool:
        """Whether this home has yet to see the job's notes. Afterwards, one that is deleted stays deleted."""
        try:
            seen = JobReport.model_validate_json((self._folder / _REPORT).read_bytes())
        except (FileNotFoundError, ValidationError):
            return True
        return seen.progress != status.progress

    def _copy_notes(self, conn: Connection) -> None:
        for row in self._rows:
            if row.path and (text := store.latest_file(conn, row.path)):
                files.copy(self._home.here(row.path), Item.model_validate(row.item), self._inputs.kind, text)

    def _about(self, row: Any) -> dict[str, Any]:
        path, upload = row.path and str(self._home.here(row.path)), self._sends.get(row.send_id)
        return {"item_id": row.item["item_id"], "title": row.item["title"], "path": path, "upload": upload}


def _not_uploaded(send: Send) -> str:
    if send.status in UNFINISHED:
        advice = "A worker, or `signaldesk outbox drain`, goes on trying."
    else:
        advice = f"To send it again: `signaldesk outbox retry {send.id}`."
    return " ".join(filter(None, [f"The upload of '{send.subject}' is {send.status}.", send.last_error, advice]))
