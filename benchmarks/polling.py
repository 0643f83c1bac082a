"""What an agent asks again and again, with 10,000 stored runs, through the SDK's client on stdio."""

import random
import time

import sqlalchemy as sa

from benchmarks.table import Row, shown
from benchmarks.timing import bare_call, client, fresh_desk, median, seconds, tools_of
from signaldesk.core.jobs import State, jobs
from signaldesk.reader.runs.store import runs
from signaldesk.worker.executor import Executor
from tests.fakes.greader import FakeGReader
from tests.fakes.model import FakeModel
from tests.support.desk import program

RUNS = 10_000


def fill(desk):
    """Copies of a real run's rows. One in twenty failed, and only the oldest is partial."""
    with FakeGReader() as server, FakeModel() as model:
        desk.configure(server, model)
        server.fill(10)
        desk.consume()
    ids = [f"run-{number}" for number in range(1, RUNS)]
    with desk.app.db.writing() as conn:
        job, run = (conn.execute(sa.select(table)).one()._asdict() for table in (jobs, runs))
        failed = {"state": State.FAILED, "error": "The model did not answer."}
        now, copies = time.time(), []
        for age, run_id in reversed(list(enumerate(ids, 1))):
            is_partial, is_failed = run_id == ids[-1], age % 20 == 0
            own_job = job | {"id": run_id, "created_at": now - 3600 * age} | (failed if is_partial or is_failed else {})
            copies.append((own_job, run | {"id": run_id} | ({"payload_at": None} if is_failed else {})))
        for table, rows in zip((jobs, runs), zip(*copies, strict=True), strict=True):
            conn.execute(table.insert(), rows)
        if not desk.app.db.is_sqlite:
            conn.exec_driver_sql("ANALYZE")  # as autovacuum would have by now
    return ids


def measure(desk, database):
    ids = fill(desk)
    asked = random.sample(ids, 20)
    for run_id in (*asked, *ids[:10], *ids[19:200:20]):
        desk.app.runs.status(run_id)  # which writes the files that a real run would have

    def row(tool, arguments, described, count=None):
        def once():
            took, result = call(tool, arguments())
            assert count is None or len(result["runs"]) == count, result
            return took

        took, given = median(once, 100), f"{RUNS:,} runs, {database}{described}"
        own = median(lambda: seconds(direct[tool], arguments()), 30)
        note = f"{shown(own)} without MCP"
        return Row(f"`{tool}`", given, took, floor, "bare SDK call", target="5 ms", met=took <= 0.005, note=note)

    direct = {
        "get_run_status": lambda given: desk.app.runs.status(given["run_id"]),
        "list_runs": lambda given: desk.app.runs.latest(given.get("status"), 10),
    }
    floor = bare_call()
    with Executor(desk.app) as executor, tools_of(client(program("summary-mcp"))) as call:
        running = desk.creator()(executor.placement)  # each look then also checks that its process is alive
        yield row("get_run_status", lambda: {"run_id": random.choice(asked)}, ", an ended one")
        yield row("get_run_status", {"run_id": running}.copy, ", the running one")
        yield row("list_runs", dict, "", 10)
        for status, count in {"success": 10, "failed": 10, "partial": 1, "running": 1}.items():
            yield row("list_runs", {"status": status}.copy, f", only {status}", count)


def rows(bench):
    with fresh_desk() as desk:
        yield from measure(desk, "SQLite")
    with bench.postgresql() as url, fresh_desk(SIGNALDESK_DATABASE_URL=f"{url}/postgres") as desk:
        yield from measure(desk, "PostgreSQL")
