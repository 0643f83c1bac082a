"""The console's pages in the large home, beside `/healthz`. A route's row is the slowest of its pages.

Pages are found by following links, two of each route and one of each tab and filter.
"""

import re
import time
from collections import Counter, defaultdict, deque
from html import unescape
from urllib.parse import parse_qsl, quote, unquote, urldefrag, urljoin, urlsplit

from benchmarks.scene import LARGE
from benchmarks.table import Row, shown
from benchmarks.timing import median, serving

_SEARCHES = ("支付", "nowhere")  # one is everywhere


def route_of(address):
    return re.sub(r"[^/]*[\d%][^/]*", "*", urlsplit(address).path)


def traits(address):
    """Its route, or each of its route's tabs and filters: what is left without ids, dates and numbers."""
    route, query = route_of(address), parse_qsl(urlsplit(address).query)
    return [(route, name, re.fullmatch("[a-z_]*", value) and value) for name, value in query] or [route]


def links(address, response, text):
    """With what a user would ask of the page's search box."""
    found = [*map(unescape, re.findall(r'<a\s[^>]*?href="([^"]*)"', text)), response.getheader("Location", "")]
    found += [f"?q={quote(asked)}" for asked in _SEARCHES if 'name="q"' in text]
    return [link for link in (urldefrag(urljoin(address, link)).url for link in found) if link.startswith("/ui")]


def pages(server, *first):
    """Each page's address, and the time of its first visit."""
    waiting, seen, met = deque(first), set(first), Counter()
    while waiting:
        took, response, text = server.request("GET", address := waiting.popleft())
        assert response.status < 400, f"{address} answered HTTP {response.status}"
        if is_page := response.headers.get_content_type() == "text/html":
            yield address, took
        for link in links(address, response, text if is_page else ""):
            if link not in seen and any(met[trait] < (1 if "?" in link else 2) for trait in traits(link)):
                seen.add(link)
                met.update(traits(link))
                waiting.append(link)


def rows(bench):
    with bench.scene(LARGE) as scene, serving(scene.desk) as server:
        floor, idle, routes = server.floor, server.megabytes(), defaultdict(list)
        server.request("GET", "/ui/sign-in")
        time.sleep(3)  # to find and paste the token, while the server compiles its templates
        for address, first in pages(server, "/ui", f"/ui/runs/{scene.run}"):
            took = median(lambda address=address: server.request("GET", address)[0], 5)
            routes[route_of(address)].append((took, first, unquote(address)))
        for found in routes.values():
            (took, _, address), first = max(found), max(first for _, first, _ in found)
            note = f"the slowest of {len(found)}; first visits up to {shown(first)}"
            yield Row(f"`{address}`", "large home", took, floor, "`/healthz`", "s", "0.1 s", took <= 0.1, note)
        yield Row("`serve`", "memory after every page", server.megabytes(), idle, "before", "MB")
