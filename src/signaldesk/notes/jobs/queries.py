"""Use cases that look at note jobs, or change only their state."""

from contextlib import suppress

from signaldesk.core import jobs
from signaldesk.core.db import Database, now
from signaldesk.core.errors import InputError
from signaldesk.core.executors import reap
from signaldesk.core.home import Home
from signaldesk.notes.jobs import store
from signaldesk.notes.jobs.views import View
from signaldesk.notes.models import JobResult, JobStatus

_CATCH_UP_SECONDS = 7 * 86_400
_COMMIT_SECONDS = 30  # a job's time of ending is taken before others can see it


class NoteJobs:
    def __init__(self, db: Database, home: Home) -> None:
        self._db, self._home = db, home

    def status(self, job_id: str) -> JobStatus:
        return self._view(job_id).status()

    def so_far(self, job_id: str) -> JobResult:
        return self._view(job_id).result()

    def result(self, job_id: str) -> JobResult:
        """A job that failed part of the way has one too."""
        result = self.so_far(job_id)
        if result.status == "running":
            raise InputError(f"Job {result.job_id} has no result yet. Wait until its status is no longer running.")
        if not result.notes:
            raise InputError(f"Job {result.job_id} failed. {result.error_summary}")
        return result

    def resume(self, job_id: str, placement: jobs.Placement) -> str:
        job_id = self.status(job_id).job_id
        with self._db.writing() as conn:
            jobs.resume(conn, job_id, placement)
        return job_id

    def copy_recent(self, since: float | None) -> float:
        """Gives this home the notes that other nodes wrote. Returns the `since` of the next call."""
        with self._db.reading() as conn:
            at = now(conn)
            ended = store.ended_since(conn, at - _CATCH_UP_SECONDS if since is None else since)
        for job_id in ended:
            self._view(job_id)
        return at - _COMMIT_SECONDS

    def _view(self, job_id: str) -> View:
        """`running` is believed only of a job whose process is alive. An ended one's files are brought up to date."""
        reap(self._db, self._home)
        with self._db.reading() as conn:
            view = View(conn, self._home, job_id)
            if view.status().status != "running":
                with suppress(OSError):  # a full disk must not hide the status that says so
                    view.write_files(conn)
        return view
