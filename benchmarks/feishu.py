"""The Feishu bot of a running `serve`, against the tests' fake, with no model for the office.

The fake times each acknowledgement from its frame's departure. Its API takes 50 ms an answer.
"""

import os
import random
import subprocess
import time

from benchmarks.office import CHATS, RATE, SECONDS
from benchmarks.table import Row, shown
from benchmarks.timing import fresh_desk, percentiles, serving
from benchmarks.year.prose import article, messages
from signaldesk.office.sheets import transfer
from signaldesk.outbox import store as outbox
from tests.fakes.feishu import FakeFeishu
from tests.fakes.greader import FakeGReader
from tests.fakes.model import FakeModel
from tests.support.desk import eventually, program


def acknowledgements(feishu, goes_on):
    started, count = time.perf_counter(), 0
    feishu.sockets.acks.clear()
    for text, addressed in messages():
        if not goes_on(time.perf_counter() - started):
            break
        feishu.say(text, f"oc_{random.randrange(CHATS)}", to_bot=addressed, wait=False)
        count += 1
        time.sleep(max(started + count / RATE - time.perf_counter(), 0))
    eventually(lambda: len(feishu.sockets.acks) >= count)
    return percentiles([ack.seconds for ack in feishu.sockets.acks])


def drained(desk):
    def is_empty():
        time.sleep(0.2)
        with desk.app.db.reading() as conn:
            return not outbox.unfinished(conn)

    eventually(is_empty, 600)


def replies(desk, feishu, chats, each):
    before, refused = len(feishu.sent()), feishu.refusals.total()
    for number in range(chats * each):
        feishu.say("帮助", f"oc_burst_{chats}_{number % chats}", wait=False)
    eventually(lambda: time.sleep(0.2) or len(feishu.sent()) == before + chats * each, 300)
    drained(desk)
    seconds = (feishu.sent()[-1].at - feishu.sent()[before].at) / 1000
    # Feishu takes 5 a second for a chat and 50 in all, so the last tenth of either burst leaves after 9 s.
    given, note = f"{chats * each} to {chats} of the chats", f"{feishu.refusals.total() - refused} throttled"
    return Row("Replies", given, seconds, 9, "Feishu's limits", note=note)


def during_digest(feishu):
    with FakeGReader() as freshrss, FakeModel() as model:
        for number in range(1000):
            freshrss.add(f"文章 {number}", feed=number % 10, url=f"https://site.invalid/{number}", html=article())
        line = [program("signaldesk"), "run", "--limit", "1000", "--mark-read"]
        run = subprocess.Popen(
            line,
            env=os.environ | freshrss.settings | model.settings,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        figures = acknowledgements(feishu, lambda _: run.poll() is None)
        assert run.returncode == 0
    return figures


def rows(bench):
    with fresh_desk() as desk, FakeFeishu() as feishu:
        feishu.latency = 0.05
        desk.configure(feishu)
        transfer.import_files(desk.app.db, transfer.sample())
        with serving(desk) as server:
            eventually(lambda: feishu.sockets.pings)
            floor, before, idle = server.floor, server.cpu(), server.megabytes()
            time.sleep(5)
            yield Row("`serve` and its worker", "idle", 100 * (server.cpu() - before) / 5, unit="% of a core")
            yield replies(desk, feishu, 1, 50)
            yield replies(desk, feishu, 25, 20)
            loads = {
                "": lambda: acknowledgements(feishu, lambda elapsed: elapsed < SECONDS),
                ", during a run of 1,000 articles": lambda: during_digest(feishu),
            }
            for name, load in loads.items():
                p50, p95, p99 = load()
                note = f"p95 {shown(p95)}, p99 {shown(p99)}"
                yield Row("Acknowledgement", f"{RATE} a second{name}, p50", p50, floor, "`/healthz`", note=note)
                drained(desk)
            yield Row("`serve`", "memory after these", server.megabytes(), idle, "before", "MB")
