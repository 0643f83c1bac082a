"""Runs: the list, starting one, and one run as it goes."""

from typing import Any

from fastapi import APIRouter, Response

from signaldesk.core.errors import InputError
from signaldesk.core.jobs import CANCELLED
from signaldesk.core.text import one_line
from signaldesk.reader import source_health
from signaldesk.reader.runs import inspection
from signaldesk.reader.runs.models import RunOptions, RunStatus, Status
from signaldesk.web.console.visit import PageNumber, Visiting, paging
from signaldesk.worker.dispatch import ensure_worker, in_background

routes = APIRouter(prefix="/ui/runs")


@routes.get("")
def listing(visit: Visiting, status: Status | None = None, page: PageNumber = 1) -> Response:
    runs = visit.app.runs.page(status, paging(page))
    with visit.app.db.reading() as conn:
        folders = source_health.folders(conn)
        can_read = source_health.has_feeds(conn) or visit.settings.server() is not None
    options: dict[str, Any] = {"folders": folders, "can_read": can_read, "defaults": RunOptions()}
    return visit.render("runs.html", runs=runs, shown=status, page=page, **options, state_of=_state)


@routes.get("/{run_id}")
def show(
    visit: Visiting, run_id: str, outcome: inspection.Fate | None = None, q: str = "", page: PageNumber = 1
) -> Response:
    run, q = visit.app.runs.status(run_id), one_line(q, 100)
    with visit.app.db.reading() as conn:
        detail = inspection.detail(conn, run.run_id)
        items = inspection.items(conn, run.run_id, outcome, q, paging(page))
    until = visit.now if run.status == "running" else visit.local(detail.changed_at)
    times = {
        s.name: max(0, ((s.finished_at or until) - s.started_at).total_seconds()) for s in run.stages if s.started_at
    }
    chosen: dict[str, Any] = {"outcome": outcome, "q": q, "page": page}
    return visit.render("run.html", run=run, detail=detail, items=items, times=times, **chosen, state_of=_state)


@routes.post("/start")
def begin(visit: Visiting) -> Response:
    from signaldesk.reader.runs import start

    app = visit.app
    inputs = start.prepare(app.db, app.home, visit.settings, visit.form.parsed(RunOptions))
    inputs.started_by = "operator"
    run_id = start.create(app.db, app.home, visit.settings, inputs, in_background(app))
    ensure_worker(app)
    return visit.done(visit.t("began_consuming" if inputs.options.mark_read else "began"), f"/ui/runs/{run_id}")


@routes.post("/{run_id}/resume")
def resume(visit: Visiting, run_id: str) -> Response:
    if not visit.app.runs.status(run_id).recovery.resumable:
        return visit.done(visit.t("not_stopped"), tone="info")
    visit.app.runs.resume(run_id, in_background(visit.app))
    ensure_worker(visit.app)
    return visit.done(visit.t("resumed"))


@routes.post("/{run_id}/cancel")
def cancel(visit: Visiting, run_id: str) -> Response:
    run_id = visit.app.runs.status(run_id).run_id
    try:
        visit.app.runs.cancel(run_id)
    except InputError:
        return visit.done(visit.t("not_running"), tone="info")
    return visit.done(visit.t("was_cancelled"))


def _state(run: RunStatus) -> str:
    return "cancelled" if run.status == "failed" and run.error_summary == CANCELLED else run.status
