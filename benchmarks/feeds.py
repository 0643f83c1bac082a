"""A whole `signaldesk run` over 500 slow feeds that have not changed since the last one."""

import json
import statistics
import subprocess
import time
from contextlib import ExitStack

from aiohttp import web

from benchmarks.table import Row
from benchmarks.timing import fresh_desk
from signaldesk.reader.sources import store
from signaldesk.reader.sources.models import FeedAddress
from tests.fakes.site import FakeSite
from tests.support.desk import program
from tests.support.samples import rss

FEEDS, DELAY, TARGET = 500, 0.2, 3


def timed_run():
    started = time.perf_counter()
    done = subprocess.run([program("signaldesk"), "run", "--json", "--limit", "1"], stdout=subprocess.PIPE, check=True)
    assert json.loads(done.stdout)["stats"]["sources_failed"] == 0
    return time.perf_counter() - started


def unchanged(hosts, validators):
    """The seconds of a run, the same with feeds that answer at once, and the most that a host was sent at once."""
    with ExitStack() as stack:
        desk, sites = stack.enter_context(fresh_desk()), [stack.enter_context(FakeSite()) for _ in range(hosts)]
        addresses = []
        for number in range(FEEDS):
            # Bulk but no entries, so that the run has nothing else to do.
            body = rss(f"<!-- {'filler ' * 7000} -->", title=f"Feed {number}")
            content = body if validators else lambda _, body=body: web.Response(text=body)
            addresses.append(FeedAddress(url=sites[number % hosts].serve(f"/{number}", content)))
        with desk.app.db.writing() as conn:
            store.register(conn, addresses, subscribe=True)
        timed_run()
        instant = timed_run()
        for site in sites:
            site.delay, site.peak = DELAY, 0
        seconds = statistics.median(timed_run() for _ in range(3))
        assert sites[0].statuses[-1] == (304 if validators else 200)
        return seconds, instant, max(site.peak for site in sites)


def rows(bench):
    for hosts in (50, 1):
        for validators in (True, False):
            seconds, instant, peak = unchanged(hosts, validators)
            yield Row(
                "`run`, feeds unchanged",
                f"{FEEDS} feeds of {DELAY} s on {'one host' if hosts == 1 else f'{hosts} hosts'}, "
                + ("answering 304" if validators else "sending the same 50 KB"),
                seconds,
                instant + DELAY,
                "instant feeds and one wait",
                target=f"{TARGET} s",
                met=seconds <= TARGET,
                note=f"At most {peak} at once to a host",
            )
