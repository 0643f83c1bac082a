"""kill -9, Ctrl+C and a frozen process, done to the installed programs."""

import asyncio
import json
import signal
import sys
from pathlib import Path

import pytest
import sqlalchemy as sa

from signaldesk.core import executors
from signaldesk.reader.runs.models import STAGES
from signaldesk.worker.dispatch import in_background
from tests.fakes.server import Gate
from tests.support.desk import eventually
from tests.support.samples import TEASER, page

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
FOR_EVER = (
    "SELECT count(*) FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1e9) SELECT i FROM n)"
)


def sql(desk, statement):
    with desk.app.db.writing() as conn:
        conn.exec_driver_sql(statement)


@pytest.fixture
def held_model(model):
    """Answers five calls, and holds the rest."""
    gate = Gate()
    model.script = lambda text, body: gate.wait() if len(model.calls) > 5 else None
    return gate


@pytest.mark.parametrize("stage", STAGES)
def test_kill_9_in_each_stage(desk, over_mcp, freshrss, model, site, stage):
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1", LLM_MAX_CONCURRENCY=2)
    gate = Gate()

    async def slow_page(request):
        if stage == "extract_articles":
            await gate.wait()
        return page("teaser")

    titles = [*freshrss.fill(11), freshrss.add("teaser", url=site.serve("/teaser", slow_page), html=TEASER).title]
    # The stages that call nobody are held in the middle of their transaction.
    trigger = {"apply_filters": "UPDATE OF verdict", "build_delivery_payload": "UPDATE OF rank"}.get(stage)
    if trigger:
        sql(desk, f"CREATE TRIGGER hold AFTER {trigger} ON run_items BEGIN {FOR_EVER}; END")
    elif stage == "generate_summaries":
        model.script = lambda text, body: gate.wait() if len(model.calls) > 5 else None
    elif stage != "extract_articles":
        freshrss.after["stream/items/contents" if stage == "fetch_feed" else "edit-tag"] = gate.wait

    async def crash_and_resume(call):
        run_id = (await call("run_freshrss_openclaw_pipeline", wait_seconds=0))["run_id"]
        await asyncio.to_thread(
            eventually,
            lambda: desk.app.runs.status(run_id).current_stage == stage and (trigger or gate.reached.is_set()),
        )
        (worker,) = desk.workers()
        worker.kill()
        await asyncio.to_thread(eventually, lambda: desk.app.runs.status(run_id).status != "running", 5)
        stopped = await call("get_run_status", run_id=run_id)
        assert stopped["status"] == ("partial" if stage == "write_run_report" else "failed")
        assert (stopped["recovery"]["resumable"], stopped["recovery"]["resume_from_stage"]) == (True, stage)
        assert freshrss.unread == ([] if stage == "write_run_report" else titles)
        gate.open()
        sql(desk, "DROP TRIGGER IF EXISTS hold")
        return stopped, await call("resume_run", run_id=run_id)

    stopped, finished = over_mcp(crash_and_resume)
    assert (finished["status"], finished["run_id"]) == ("success", stopped["run_id"])
    assert (desk.result(finished["run_id"]).titles, freshrss.unread) == (titles, [])
    assert json.loads(Path(finished["output_dir"], "run-state.json").read_bytes()) == finished
    assert len(model.calls) <= len(titles) + (2 if stage == "generate_summaries" else 0)


@pytest.mark.usefixtures("each_database")
def test_a_killed_commands_items_return_to_the_very_next_run(desk, freshrss, held_model):
    titles = freshrss.fill(8)
    process = desk.spawn("run", "--mark-read")
    assert held_model.reached.wait(30)
    process.kill()
    process.wait()
    held_model.open()
    assert desk.consume().titles == titles
    assert [run.status for run in desk.app.runs.latest(None, 10).runs] == ["success", "failed"]


@posix_only
@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "cancel"])
def test_a_stopped_command_says_so_and_can_resume(desk, freshrss, held_model, how):
    titles = freshrss.fill(8)
    process = desk.spawn("run", "--mark-read", "--json")
    assert held_model.reached.wait(30)
    if how == "cancel":
        desk.cli("runs", "cancel", desk.app.runs.latest("running", 1).runs[0].run_id)
    else:
        process.send_signal(getattr(signal, how))
    status = json.loads(process.communicate(timeout=30)[0])
    assert (process.returncode, status["status"], freshrss.unread) == (1, "failed", titles)
    held_model.open()
    assert desk.json("runs", "resume", status["run_id"])["stats"]["keep"] == 8


@posix_only
@pytest.mark.usefixtures("each_database")
def test_a_frozen_workers_run_is_taken_over_and_delivered_once(desk, freshrss, model):
    titles = freshrss.fill(4)
    desk.configure(SIGNALDESK_LEASE_SECONDS=2)
    gate = Gate()
    model.script = lambda text, body: gate.wait()

    def leases():
        with desk.app.db.reading() as conn:
            return conn.scalars(sa.select(executors.executors.c.id)).all()

    first = desk.spawn("worker")
    eventually(leases)
    run_id = desk.creator(mark_read=True)(in_background(desk.app))
    assert gate.reached.wait(30)
    desk.spawn("worker")
    eventually(lambda: len(leases()) == 2)
    with desk.app.db.writing():  # so that it is not frozen while it holds SQLite's one write lock
        first.send_signal(signal.SIGSTOP)
    gate.open()
    eventually(lambda: desk.app.runs.status(run_id).status == "success")
    first.send_signal(signal.SIGCONT)
    eventually(lambda: "taken over" in desk.home.log.read_text(encoding="utf-8"))
    assert (desk.result(run_id).titles, freshrss.requests.count("edit-tag")) == (titles, 1)
