"""Times whole commands against a model that answers in one second, each beside its floor.

    python -m benchmarks.digest [--repeat N]

The model and FreshRSS are the test suite's fakes, served from this process. Every measurement
starts from an empty home, so it includes creating the database, and from fresh articles.
"""

import argparse
import asyncio
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass

from mcp import Client, StdioServerParameters

from signaldesk.core.settings import NAMES
from signaldesk.llm.pacing import START
from tests.desk import program
from tests.fakes.greader import FakeGReader
from tests.fakes.model import FakeModel
from tests.fakes.site import FakeSite
from tests.samples import entry, rss

# A child's peak memory starts at its parent's, so a small go-between does the measuring.
MEASURE = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(json.dumps([time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes, json.loads(done.stdout)]))
"""
WORDS = "任务 重试 队列 数据库 索引 缓存 订阅 规则 模型 日志 团队 发布 性能 的 了 和 在 需要 可以 保证 减少"


@dataclass
class Sample:
    seconds: float
    cpu: float | None
    megabytes: float | None
    calls: int


def article():
    """About 6 KB of Chinese."""
    paragraphs = ("".join("".join(random.choices(WORDS.split(), k=16)) + "。" for _ in range(5)) for _ in range(13))
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)


def floor(articles, ceiling):
    return math.ceil(articles / ceiling)


def ramp_floor(articles):
    """With a limit that starts at 16 and doubles each second."""
    return math.ceil(math.log2(articles / START + 1))


@contextmanager
def world(articles=100, delay=1.0, capacity=None, with_model=True, **settings):
    with (
        FakeGReader() as server,
        FakeModel(delay, capacity) as model,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
    ):
        for number in range(articles):
            server.add(f"文章 {number}", feed=number % 10, url=f"https://site.invalid/{number}", html=article())
        own = {"SIGNALDESK_HOME": home, "SIGNALDESK_WORKER_IDLE_SECONDS": "0", **settings}
        inherited = {name: value for name, value in os.environ.items() if name not in NAMES}
        yield model, inherited | server.settings | (model.settings if with_model else {}) | own


def check(status, articles):
    stats = status["stats"]
    assert (status["status"], stats["keep"] + stats["review"], stats["summaries_failed"]) == ("success", articles, 0), (
        status
    )


def command(model, environment, articles, *arguments):
    before = len(model.calls)
    line = [sys.executable, "-c", MEASURE, program("signaldesk"), "run", "--json", "--limit", str(articles), *arguments]
    seconds, cpu, megabytes, status = json.loads(
        subprocess.run(line, env=environment, stdout=subprocess.PIPE, check=True).stdout
    )
    check(status, articles)
    return Sample(seconds, cpu, megabytes, len(model.calls) - before)


def consume(articles=100, **options):
    with world(articles, **options) as (model, environment):
        return command(model, environment, articles, "--mark-read")


def from_a_feed():
    with world(0, LLM_MAX_CONCURRENCY="32") as (model, environment), FakeSite() as site:
        url = site.serve("/feed", rss(*(entry(f"a{number}", description=article()) for number in range(100))))
        return command(model, environment, 100, "--mark-read", "--feeds", url)


def repeated_preview():
    with world(delay=0) as (model, environment):
        command(model, environment, 100)
        return command(model, environment, 100)


def over_mcp():
    async def call(environment):
        async with Client(StdioServerParameters(command=program("summary-mcp"), env=environment)) as client:
            started = time.perf_counter()
            check((await client.call_tool("run_freshrss_openclaw_pipeline", {})).structured_content, 100)
            return time.perf_counter() - started

    with world(LLM_MAX_CONCURRENCY="32") as (model, environment):
        return Sample(asyncio.run(call(environment)), None, None, len(model.calls))


CASES = [
    ("100 articles, concurrency 32", lambda: consume(LLM_MAX_CONCURRENCY="32"), floor(100, 32)),
    ("The same, from an RSS feed", from_a_feed, floor(100, 32)),
    ("The same, one MCP call that starts its worker", over_mcp, floor(100, 32)),
    ("100 articles, default settings", consume, ramp_floor(100)),
    ("100 articles, provider allows 8 at once", lambda: consume(capacity=8), floor(100, 8)),
    ("100 articles, repeated preview", repeated_preview, None),
    ("100 articles, no model", lambda: consume(with_model=False), None),
    ("1,000 articles, instant model", lambda: consume(1000, delay=0), None),
    ("10,000 articles, instant model", lambda: consume(10_000, delay=0), None),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeat", type=int, default=3, help="runs of each case; the median is shown")
    repeat = parser.parse_args().repeat
    print("| Case | Time | Floor | Ratio | CPU | Memory | Model calls |\n|---|--:|--:|--:|--:|--:|--:|")
    for name, measure, least in CASES:
        samples = [measure() for _ in range(repeat)]
        seconds = statistics.median(sample.seconds for sample in samples)
        ratio = f"{least} s | {seconds / least:.2f}" if least else " | "
        cost = " | "
        if samples[0].cpu:
            cost = f"{statistics.median(s.cpu for s in samples):.2f} s | {max(s.megabytes for s in samples):.0f} MB"
        print(f"| {name} | {seconds:.2f} s | {ratio} | {cost} | {max(s.calls for s in samples)} |", flush=True)


if __name__ == "__main__":
    main()
