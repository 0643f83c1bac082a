"""Times every page of the console in a home that holds a year, beside `/healthz`.

    python -m benchmarks.console [--home FOLDER] [--small] [--only TEXT] [--repeat N]

The year has 100,000 articles from 500 feeds, a run of 10,000 items, 10,000 signals among 20,000 messages,
200 members and 5,000 tasks. Pages are found by following links, two of each route and tab.
"""

import argparse
import http.client
import os
import re
import statistics
import time
from collections import Counter, deque
from contextlib import ExitStack, closing
from html import unescape
from pathlib import Path
from urllib.parse import parse_qsl, urldefrag, urljoin, urlsplit

import psutil

from benchmarks import year
from benchmarks.timing import fresh_desk
from signaldesk.app import App
from signaldesk.reader.runs import store as runs
from tests.desk import Desk
from tests.served import Served

LIMIT = 100  # ms
_EACH = 2


def kind_of(address):
    """Its route and tab: what is left without ids, dates and numbers."""
    parts = urlsplit(address)
    path = re.sub(r"[^/]*[\d%][^/]*", "*", parts.path)
    return path, frozenset((name, re.fullmatch("[a-z_]*", value) and value) for name, value in parse_qsl(parts.query))


def searches(address, page):
    """What a user would ask of a page's search box."""
    return [f"{urlsplit(address).path}?q={text}" for text in _SEARCHES] if 'name="q"' in page else []


_SEARCHES = ["%E6%94%AF%E4%BB%98", "nowhere"]  # 支付, which is everywhere


class Visitor:
    def __init__(self, served, connection):
        self._connection, self._server = connection, psutil.Process(served.process.pid)
        self._headers = {"Authorization": f"Bearer {served.token}"}

    def get(self, address):
        """The milliseconds that it took, the response and its text."""
        started = time.perf_counter()
        self._connection.request("GET", address, headers=self._headers)
        response = self._connection.getresponse()
        body = response.read()
        return 1000 * (time.perf_counter() - started), response, body.decode(errors="replace")

    def again(self, address, repeat):
        """The median time, and the server's mean CPU time."""
        before = sum(self._server.cpu_times()[:2])
        median = statistics.median(self.get(address)[0] for _ in range(repeat))
        return median, 1000 * (sum(self._server.cpu_times()[:2]) - before) / repeat

    def pages(self, *first):
        """Each page's address, first time, status and text."""
        waiting, seen, kinds = deque(first), set(first), Counter()
        while waiting:
            took, response, text = self.get(address := waiting.popleft())
            is_page = response.headers.get_content_type() == "text/html"
            if is_page or response.status >= 400:
                yield address, took, response.status, text
            links = map(unescape, re.findall(r'<a\s[^>]*?href="([^"]*)"', text) if is_page else ())
            for link in (*links, response.getheader("Location", ""), *searches(address, text)):
                link = urldefrag(urljoin(address, link)).url
                if link.startswith("/ui") and link not in seen and kinds[kind_of(link)] < _EACH:
                    seen.add(link)
                    kinds[kind_of(link)] += 1
                    waiting.append(link)


def measure(desk, only, repeat):
    with desk.app.db.reading() as conn:
        largest = max(runs.latest(conn, "success", 1000), key=lambda run: run.stats["fetched"])
    served, missed = Served(desk), 0
    with closing(http.client.HTTPConnection(urlsplit(served.url).netloc)) as connection:
        visitor = Visitor(served, connection)
        floor = visitor.again("/healthz", 50)[0]
        print("| Page | First | Median | CPU | Times `/healthz` | Size |\n|---|--:|--:|--:|--:|--:|")
        print(f"| `/healthz` | | {floor:.1f} ms | | 1 | |")
        for address, first, status, text in visitor.pages("/ui", f"/ui/runs/{largest.id}"):
            if only in address:
                median, cpu = visitor.again(address, repeat)
                fault = f" **HTTP {status}**" if status >= 400 else " **slow**" if median > LIMIT else ""
                missed += bool(fault)
                times = f"{first:.0f} ms | {median:.0f} ms | {cpu:.0f} ms | {median / floor:.0f}"
                print(f"| `{address}`{fault} | {times} | {len(text.encode()) / 1000:.0f} kB |", flush=True)
    memory = psutil.Process(served.process.pid).memory_info().rss / 1e6
    print(f"\n{missed} pages failed or took over {LIMIT} ms. The server then held {memory:.0f} MB.")
    served.process.terminate()
    served.process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--home", type=Path, help="keep the home here; one that exists is used as it is")
    parser.add_argument("--small", action="store_true", help="fill in a few weeks of a small team instead")
    parser.add_argument("--only", default="", help="time only the pages whose address holds this")
    parser.add_argument("--repeat", type=int, default=7)
    options = parser.parse_args()
    with ExitStack() as stack:
        desk = stack.enter_context(fresh_desk())
        if options.home:
            os.environ["SIGNALDESK_HOME"] = str(options.home.resolve())
            desk = stack.enter_context(closing(Desk(stack.enter_context(App()))))
        if not desk.home.database.exists():
            year.fill(desk, year.SMALL if options.small else year.Sizes())
        measure(desk, options.only, options.repeat)


if __name__ == "__main__":
    main()
