"""Times every page of the console in a home that holds a year, beside `/healthz`.

    python -m benchmarks.console [--home FOLDER] [--small] [--only TEXT] [--repeat N]

The year has 100,000 articles from 500 feeds, a run of 10,000 items, 10,000 signals among 20,000 messages,
200 members and 5,000 tasks. Pages are found by following links, two of each route and one of each tab and filter.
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
from urllib.parse import parse_qsl, quote, unquote, urldefrag, urljoin, urlsplit

import psutil

from benchmarks import year
from benchmarks.timing import fresh_desk
from signaldesk.app import App
from signaldesk.reader.runs import store as runs
from tests.desk import Desk
from tests.served import Served

LIMIT = 100  # ms
_SEARCHES = ("支付", "nowhere")  # one is everywhere


def traits(address):
    """Its route, or each of its route's tabs and filters: what is left without ids, dates and numbers."""
    parts = urlsplit(address)
    route = re.sub(r"[^/]*[\d%][^/]*", "*", parts.path)
    return [(route, name, re.fullmatch("[a-z_]*", value) and value) for name, value in parse_qsl(parts.query)] or [
        route
    ]


def links(address, response, text):
    """With what a user would ask of the page's search box."""
    found = [*map(unescape, re.findall(r'<a\s[^>]*?href="([^"]*)"', text)), response.getheader("Location", "")]
    found += [f"?q={quote(asked)}" for asked in _SEARCHES if 'name="q"' in text]
    return [link for link in (urldefrag(urljoin(address, link)).url for link in found) if link.startswith("/ui")]


class Visitor:
    def __init__(self, served, connection):
        self._connection, self._server = connection, psutil.Process(served.process.pid)
        self._headers = {"Authorization": f"Bearer {served.token}"}

    def megabytes(self):
        return self._server.memory_info().rss / 1e6

    def get(self, address, repeat=1):
        """The median time and the server's mean CPU time, in milliseconds; the response and its text."""
        times, before = [], sum(self._server.cpu_times()[:2])
        for _ in range(repeat):
            started = time.perf_counter()
            self._connection.request("GET", address, headers=self._headers)
            body = (response := self._connection.getresponse()).read()
            times.append(time.perf_counter() - started)
        cpu = (sum(self._server.cpu_times()[:2]) - before) / repeat
        return 1000 * statistics.median(times), 1000 * cpu, response, body.decode(errors="replace")

    def pages(self, *first):
        """Each page's address, and the times of its first visit."""
        waiting, seen, met = deque(first), set(first), Counter()
        while waiting:
            took, cpu, response, text = self.get(address := waiting.popleft())
            is_page = response.headers.get_content_type() == "text/html"
            if is_page or response.status >= 400:
                yield address, took, cpu
            for link in links(address, response, text if is_page else ""):
                if link not in seen and any(met[trait] < (1 if "?" in link else 2) for trait in traits(link)):
                    seen.add(link)
                    met.update(traits(link))
                    waiting.append(link)


def measure(desk, only, repeat):
    with desk.app.db.reading() as conn:
        largest = max(runs.latest(conn, "success", 1000), key=lambda run: run.stats["fetched"])
    served, missed = Served(desk), 0
    with closing(http.client.HTTPConnection(urlsplit(served.url).netloc)) as connection:
        visitor = Visitor(served, connection)
        floor, idle = visitor.get("/healthz", 50)[0], visitor.megabytes()
        print("| Page | First | Its CPU | Median | Its CPU | Times `/healthz` | Size |\n|---|--:|--:|--:|--:|--:|--:|")
        visitor.get("/ui/sign-in")
        time.sleep(3)  # to find and paste the token, while the server compiles its templates
        print(f"| `/healthz` | | | {floor:.1f} ms | | 1 | |")
        for address, *first in visitor.pages("/ui", f"/ui/runs/{largest.id}"):
            if only in address:
                median, cpu, response, text = visitor.get(address, repeat)
                fault = f" **HTTP {response.status}**" if response.status >= 400 else " **slow**" * (median > LIMIT)
                missed += bool(fault)
                times = " | ".join(f"{each:.0f} ms" for each in (*first, median, cpu))
                size = f"{len(text.encode()) / 1000:.0f} kB"
                print(f"| `{unquote(address)}`{fault} | {times} | {median / floor:.0f} | {size} |", flush=True)
        print(f"\n{missed} pages failed or took over {LIMIT} ms.")
        print(f"The server held {idle:.0f} MB before, and {visitor.megabytes():.0f} MB after.")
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
