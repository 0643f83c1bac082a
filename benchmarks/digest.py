"""Whole runs from an empty home, so with creating the database, beside the model's rounds.

The model and FreshRSS are the test suite's fakes, served from this process. The articles are fresh.
"""

import json
import math
import sys
from contextlib import contextmanager
from dataclasses import dataclass

from benchmarks.table import Row, shown
from benchmarks.timing import client, fresh_desk, process, tools_of
from benchmarks.year.prose import article
from signaldesk.llm.pacing import START
from tests.fakes.greader import FakeGReader
from tests.fakes.model import FakeModel
from tests.fakes.site import FakeSite
from tests.support.desk import program
from tests.support.samples import entry, rss

# A child's peak memory starts at its parent's, so a small go-between does the measuring.
MEASURE = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(json.dumps([time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes, json.loads(done.stdout)]))
"""
_RUN, _ROUNDS = "`run --mark-read`", "the model's rounds"


@dataclass
class Sample:
    seconds: float
    cpu: float
    megabytes: float
    calls: int

    def row(self, given, floor, against=_ROUNDS, path=_RUN, **target):
        note = f"{shown(self.cpu)} of CPU, {self.megabytes:.0f} MB, {self.calls:,} model calls"
        return Row(path, given, self.seconds, floor, against, note=note, **target)


@contextmanager
def world(articles=100, delay=1.0, capacity=None, with_model=True, **settings):
    with fresh_desk() as desk, FakeGReader() as server, FakeModel(delay, capacity) as model:
        for number in range(articles):
            server.add(f"文章 {number}", feed=number % 10, url=f"https://site.invalid/{number}", html=article())
        desk.configure(server, *[model] * with_model, **settings)
        yield model


def check(status, articles):
    stats = status["stats"]
    found = status["status"], stats["keep"] + stats["review"], stats["summaries_failed"]
    assert found == ("success", articles, 0), status


def run(model, articles, *arguments):
    before = len(model.calls)
    line = program("signaldesk"), "run", "--json", "--limit", str(articles), *arguments
    *figures, status = json.loads(process(sys.executable, "-c", MEASURE, *line)[1])
    check(status, articles)
    return Sample(*figures, len(model.calls) - before)


def consume(articles=100, **options):
    with world(articles, **options) as model:
        return run(model, articles, "--mark-read")


def with_a_slow_model():
    given, rounds = "100 articles, concurrency 32", math.ceil(100 / 32)
    yield consume(LLM_MAX_CONCURRENCY=32).row(given, rounds)
    with world(0, LLM_MAX_CONCURRENCY=32) as model, FakeSite() as site:
        url = site.serve("/feed", rss(*(entry(f"a{number}", description=article()) for number in range(100))))
        yield run(model, 100, "--mark-read", "--feeds", url).row(f"{given}, from an RSS feed", rounds)
    with world(LLM_MAX_CONCURRENCY=32), tools_of(client(program("summary-mcp"))) as call:
        took, status = call("run_freshrss_openclaw_pipeline", {})
        check(status, 100)
        yield Row("`run_freshrss_openclaw_pipeline`", f"{given}, starting its worker", took, rounds, _ROUNDS)
    # The limit doubles each round.
    yield consume().row("100 articles, default settings", math.ceil(math.log2(100 / START + 1)))
    yield consume(48, capacity=8).row("48 articles, provider allows 8 at once", 48 // 8)


def rows(bench):
    yield from with_a_slow_model()
    with world(delay=0) as model:
        first, again = run(model, 100), run(model, 100)
    yield again.row("100 articles, a repeated preview", first.seconds, "the first, instant model", "`run`")
    yield consume(with_model=False).row("100 articles, no model", first.seconds, "instant model")
    small, large = consume(1000, delay=0), consume(10_000, delay=0)
    given, fewer = "10,000 articles, instant model", "1,000 articles"
    yield small.row("1,000 articles, instant model", first.seconds, "100 articles")
    yield large.row(given, small.seconds, fewer, target="11 times", met=large.seconds <= 11 * small.seconds)
    each = large.cpu / 10_000
    yield Row(_RUN, f"{given}: CPU an article", each, small.cpu / 1000, fewer, target="5 ms", met=each <= 0.005)
    yield Row(_RUN, f"{given}: memory", large.megabytes, small.megabytes, fewer, "MB", "250 MB", large.megabytes <= 250)
