"""Times the Feishu bot of a running `serve` against the tests' fake, with no model for the office.

    python -m benchmarks.feishu [--seconds N]

The fake times each acknowledgement from its frame's departure. Its API takes 50 ms an answer.
"""

import argparse
import os
import random
import statistics
import subprocess
import time

import psutil

from benchmarks.digest import article
from benchmarks.office import CHATS, RATE, messages
from benchmarks.timing import fresh_desk
from signaldesk.office.sheets import transfer
from signaldesk.outbox import store as outbox
from tests.desk import eventually, program
from tests.fakes.feishu import FakeFeishu
from tests.fakes.greader import FakeGReader
from tests.fakes.model import FakeModel
from tests.served import Served

LATENCY = 0.05


def idle(server, seconds):
    def cpu():
        return sum(sum(process.cpu_times()[:2]) for process in (server, *server.children()))

    before = cpu()
    time.sleep(seconds)
    return f"{100 * (cpu() - before) / seconds:.1f}% of a core; {server.memory_info().rss / 1e6:.0f} MB"


def acknowledgements(feishu, goes_on, said=messages):
    started, count = time.perf_counter(), 0
    feishu.sockets.acks.clear()
    for text, addressed in said():
        if not goes_on(time.perf_counter() - started):
            break
        feishu.say(text, f"oc_{random.randrange(CHATS)}", to_bot=addressed, wait=False)
        count += 1
        time.sleep(max(started + count / RATE - time.perf_counter(), 0))
    eventually(lambda: len(feishu.sockets.acks) >= count)
    cuts = statistics.quantiles([1000 * ack.seconds for ack in feishu.sockets.acks], n=100, method="inclusive")
    return f"{cuts[49]:.1f} / {cuts[94]:.0f} / {cuts[98]:.0f} ms, of {count}"


def drained(desk):
    def is_empty():
        time.sleep(0.2)
        with desk.app.db.reading() as conn:
            return not outbox.unfinished(conn)

    eventually(is_empty, 600)


def replies(desk, feishu, chats, each, floor):
    """`floor` is the least time in which Feishu's limits let them all through."""
    before, refused = len(feishu.sent()), feishu.refusals.total()
    for number in range(chats * each):
        feishu.say("帮助", f"oc_burst_{chats}_{number % chats}", wait=False)
    eventually(lambda: time.sleep(0.2) or len(feishu.sent()) == before + chats * each, 300)
    drained(desk)
    seconds = (feishu.sent()[-1].at - feishu.sent()[before].at) / 1000
    return f"{seconds:.1f} s, {seconds / floor:.2f} times the floor; {feishu.refusals.total() - refused} throttled"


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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=int, default=20)
    seconds = parser.parse_args().seconds
    random.seed(1)
    print("| Case | Result |\n|---|--:|")
    with fresh_desk() as desk, FakeFeishu() as feishu:
        feishu.latency = LATENCY
        desk.configure(feishu)
        transfer.import_files(desk.app.db, transfer.sample())
        server = psutil.Process(Served(desk).process.pid)
        eventually(lambda: feishu.sockets.pings)
        time.sleep(2)
        print(f"| Idle: `serve` and its worker; the server's memory | {idle(server, seconds)} |")
        print(f"| 50 replies to one chat | {replies(desk, feishu, 1, 50, 9)} |")
        print(f"| 500 replies to 25 chats | {replies(desk, feishu, 25, 20, 9)} |")
        alone = acknowledgements(feishu, lambda elapsed: elapsed < seconds)
        print(f"| Acknowledgement at {RATE} a second: p50 / p95 / p99 | {alone} |")
        drained(desk)
        print(f"| The same during a 1,000-article digest | {during_digest(feishu)} |")
        drained(desk)
        print(f"| Idle again | {idle(server, seconds)} |")


if __name__ == "__main__":
    main()
