"""What an agent asks again and again, with 10,000 stored runs, through the SDK's client on stdio."""

import random
import time

import sqlalchemy as sa

from benchmarks.table import Row
from benchmarks.timing import bare_call, client, fresh_desk, median, tools_of
from signaldesk.core.jobs import State, jobs
from signaldesk.reader.runs.store import runs
from tests.desk import program
from tests.fakes.greader import FakeGReader
from tests.fakes.model import FakeModel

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
        endings = {
            "success": ({}, {}),
            "failed": (failed, {"payload_at": None, "settled": "1:failed"}),
            "partial": (failed, {"settled": "1:partial"}),
        }
        ended = [endings["success" if age % 20 else "failed"] for age in range(1, RUNS - 1)] + [endings["partial"]]
        copies = list(enumerate(zip(ids, ended, strict=True), 1))[::-1]
        now = time.time()
        conn.execute(jobs.insert(), [job | end[0] | {"id": i, "created_at": now - 3600 * n} for n, (i, end) in copies])
        conn.execute(runs.insert(), [run | end[1] | {"id": i} for _, (i, end) in copies])
    return ids


def measure(desk, database):
    ids = fill(desk)
    if not desk.app.db.is_sqlite:
        with desk.app.db.writing() as conn:
            conn.exec_driver_sql("ANALYZE")  # as autovacuum would have by now

    def row(tool, arguments, described, count=None):
        def once():
            took, result = call(tool, arguments())
            assert count is None or len(result["runs"]) == count, result
            return took

        took, given = median(once, 100), f"{RUNS:,} runs, {database}{described}"
        return Row(f"`{tool}`", given, took, floor, "bare SDK call", target="5 ms", met=took <= 0.005)

    floor = bare_call()
    with tools_of(client(program("summary-mcp"))) as call:
        yield row("get_run_status", lambda: {"run_id": random.choice(ids)}, "")
        yield row("list_runs", dict, "", 10)
        for status, count in {"success": 10, "failed": 10, "partial": 1, "running": 0}.items():
            yield row("list_runs", {"status": status}.copy, f", only {status}", count)


def rows(bench):
    with fresh_desk() as desk:
        yield from measure(desk, "SQLite")
    with bench.postgresql() as url, fresh_desk(SIGNALDESK_DATABASE_URL=f"{url}/postgres") as desk:
        yield from measure(desk, "PostgreSQL")
