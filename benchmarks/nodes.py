"""Runs that a standing process executes: through `serve`, and over several workers on PostgreSQL."""

import math
import statistics
import time
from contextlib import asynccontextmanager

import httpx2
import psycopg
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from benchmarks.table import Row
from benchmarks.timing import client, fresh_desk, serving, tools_of
from benchmarks.year.prose import article
from tests.fakes.greader import FakeGReader
from tests.fakes.model import FakeModel
from tests.support.cluster import Cluster
from tests.support.desk import program

AT_ONCE = 32


def timed_run(call, server, model, articles):
    before = len(model.calls)
    for number in range(before, before + articles):
        server.add(f"文章 {number}", feed=number % 10, url=f"https://site.invalid/{number}", html=article())
    seconds, status = call("run_freshrss_openclaw_pipeline", {"limit": articles, "wait_seconds": 600})
    assert (status["status"], status["stats"]["keep"], len(model.calls) - before) == ("success", articles, articles)
    return seconds


@asynccontextmanager
async def over_http(served):
    async with (
        httpx2.AsyncClient(headers=served.headers, timeout=60) as http,
        Client(streamable_http_client(f"{served.url}/mcp", http_client=http)) as connected,
    ):
        yield connected


def through_serve():
    """Four runs of one server, each over new articles."""
    with FakeGReader() as server, FakeModel(1) as model, fresh_desk() as desk:
        desk.configure(server, model, LLM_MAX_CONCURRENCY=AT_ONCE)
        with serving(desk) as served, tools_of(over_http(served)) as call:
            served.wait_for_worker()
            return [timed_run(call, server, model, 100) for _ in range(4)]


def over_workers(database, workers, articles):
    with psycopg.connect(f"{database}/postgres", autocommit=True) as conn:
        conn.execute(f"CREATE DATABASE workers_{workers}")
    with FakeGReader() as server, FakeModel(1) as model, fresh_desk() as desk, Cluster(desk) as cluster:
        url = f"{database}/workers_{workers}"
        desk.configure(server, model, LLM_MAX_CONCURRENCY=AT_ONCE, SIGNALDESK_DATABASE_URL=url)
        cluster.workers(workers)
        with tools_of(client(program("summary-mcp"))) as call:
            call("list_runs", {})
            time.sleep(2)
            return timed_run(call, server, model, articles)


def rows(bench):
    floor, (first, *later) = math.ceil(100 / AT_ONCE), through_serve()
    for which, seconds in (("its first run", first), ("later runs", statistics.median(later))):
        path, given = f"A run through `serve`, {which}", "100 articles, 1 s model, concurrency 32"
        yield Row(path, given, seconds, floor, "the model's rounds", target="4.6 s", met=seconds <= 4.6)
    with bench.postgresql() as database:
        seconds = {workers: over_workers(database, workers, 2000) for workers in (1, 3)}
    given = "2,000 articles, 1 s model, 32 calls a worker"
    for workers, took in seconds.items():
        path = f"A run on PostgreSQL, {workers} worker{'s' * (workers > 1)}"
        yield Row(path, given, took, math.ceil(2000 / AT_ONCE / workers), "the model's rounds")
    gain = seconds[1] / seconds[3]
    yield Row("3 workers against one", given, gain, 3, "in proportion", "times", target="2.6", met=gain >= 2.6)
