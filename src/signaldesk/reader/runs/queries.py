"""Use cases that look at runs, or change only their state."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import Connection

from signaldesk.core import jobs
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError
from signaldesk.core.executors import after_reaping
from signaldesk.core.files import to_json
from signaldesk.core.home import Home
from signaldesk.core.paging import Page, Paging
from signaldesk.reader.runs import artifacts, layout, paging, store, views
from signaldesk.reader.runs.models import ArtifactList, Payload, Report, RunList, RunStatus, Status
from signaldesk.reader.runs.paging import PayloadPage, ReportPage

_LOOK_SECONDS = 0.2


class Runs:
    def __init__(self, db: Database, home: Home) -> None:
        self._db, self._home = db, home

    def status(self, run_id: str) -> RunStatus:
        return self._settled(self._believed(run_id))

    def latest(self, status: Status | None, limit: int) -> RunList:
        rows = after_reaping(self._db, self._home, lambda conn: store.latest(conn, status, limit))
        return RunList(runs=[self._settled(run, if_begun=True) for run in rows])

    def page(self, status: Status | None, paging: Paging) -> Page[RunStatus]:
        rows, total = after_reaping(self._db, self._home, lambda conn: paging.of(conn, store.newest_first(status)))
        return Page(items=[views.status(self._home, run) for run in rows], total=total)

    def resume(self, run_id: str, placement: jobs.Placement) -> str:
        """A stopped run gets a new attempt. A finished one only gets its missing files back."""
        run = self._current(run_id)
        if run.status == "success":
            self._restore(store.whole(run))
        with self._db.writing() as conn:
            jobs.resume(conn, run.id, placement)
        return str(run.id)

    def cancel(self, run_id: str) -> RunStatus:
        run = self._current(run_id)
        if run.status != "running":
            raise InputError(f"Run {run.id} is not running; it ended as {run.status}.")
        with self._db.writing() as conn:
            jobs.cancel(conn, run.id)
        return self.status(run.id)

    def payload(self, run_id: str, *, after: int = 0, most: int | None = None) -> Payload:
        run = store.whole(self._current(run_id))
        if run.payload_at is None:
            advice = "Wait until its status is no longer running." if run.status == "running" else run.error
            raise InputError(f"Run {run.id} ({run.status}) has no payload yet. {advice}")
        if run.status == "running" and not after:
            artifacts.write_missing(self._db, self._home, run.id)
        with self._db.reading() as conn:
            return views.payload(conn, self._home, run, after=after, most=most)

    def report(self, run_id: str, *, after: int = 0, most: int | None = None) -> Report:
        run = store.whole(self._current(run_id))
        if run.status == "running":
            raise InputError(f"Run {run.id} has no report yet. Wait until its status is no longer running.")
        with self._db.reading() as conn:
            return views.report(conn, self._home, run, after=after, most=most)

    def payload_page(self, run_id: str, cursor: str | int | None) -> PayloadPage:
        after = paging.offset(cursor)
        return paging.payload_page(self.payload(run_id, after=after, most=paging.MOST_ROWS), after)

    def report_page(self, run_id: str, cursor: str | int | None) -> ReportPage:
        after = paging.offset(cursor)
        return paging.report_page(self.report(run_id, after=after, most=paging.MOST_ROWS), after)

    def artifacts(self, run_id: str, cursor: str | int | None = None) -> ArtifactList:
        run, after = store.whole(self._current(run_id)), paging.offset(cursor)
        if run.status != "running" and not after:
            self._restore(run)
        return artifacts.listing(self._home, run.id, after)

    async def copy_ahead(self, run_id: str) -> None:
        """For a caller who waits on another node: most files can be written before the run has ended."""
        for stage in () if self._db.is_sqlite else ("generate_summaries", "write_run_report"):
            while stage not in await self._db.read(partial(_stages_begun, run_id=run_id)):  # noqa: ASYNC110
                await asyncio.sleep(_LOOK_SECONDS)
            await asyncio.to_thread(artifacts.write_missing, self._db, self._home, run_id)

    def _restore(self, run: Any) -> None:
        artifacts.write_missing(self._db, self._home, run.id)
        if not (self._home.run_folder(run.id) / layout.REPORT).exists():
            artifacts.settle(self._db, self._home, run.id)

    def _current(self, run_id: str) -> Any:
        self._settled(run := self._believed(run_id))
        return run

    def _believed(self, run_id: str) -> Any:
        """`running` is believed only of a run whose process is alive."""
        with self._db.reading() as conn:
            if (run := store.get(conn, run_id)).status != "running":
                return run
        return after_reaping(self._db, self._home, lambda conn: store.get(conn, run_id))

    def _settled(self, run: Any, *, if_begun: bool = False) -> RunStatus:
        """An ended run's files are brought up to date: its process may have been killed, or been on another node.

        With `if_begun`, only if this home has some of them.
        """
        status = views.status(self._home, run)
        if run.status != "running" and not run.pruned:
            with suppress(OSError):  # a full disk must not hide the status that says so
                shown = artifacts.shown_state(self._home, run.id)
                if shown != to_json(status) and (shown or not if_begun):
                    artifacts.write_missing(self._db, self._home, run.id)
                    artifacts.settle(self._db, self._home, run.id)
        return status


def _stages_begun(conn: Connection, run_id: str) -> list[str]:
    return [stage["name"] for stage in store.get(conn, run_id).stages if stage["status"] != "pending"]
