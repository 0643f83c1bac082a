"""FreshRSS 1.25 and Miniflux 2.2.6, with the habits that lose or double items."""

import inspect
import json
from dataclasses import dataclass
from urllib.parse import parse_qsl

from aiohttp import web

from tests.fakes.server import FakeServer
from tests.support.samples import article_html

USER, PASSWORD = "reader", "api-pass-0123"
_AUTH = f"{USER}/{'a1' * 20}"
_READ = "user/-/state/com.google/read"
_LIST = "user/-/state/com.google/reading-list"
_LONG = "tag:google.com,2005:reader/item/"
_SITE = "https://site.invalid/"


@dataclass
class Entry:
    id: int
    feed: int
    title: str
    url: str
    html: str
    published: int
    read: bool = False
    crashes: bool = False


class FakeGReader(FakeServer):
    def __init__(self, flavour="freshrss"):
        self.miniflux = flavour == "miniflux"
        self.entries = {}
        self.folders = {}
        self.subscribed = {}  # addresses by feed number
        self.page_size = 10_000
        self.requests = []
        self.contents_sent = 0
        # By endpoint: functions that run before or after it, and may answer in its place.
        self.before, self.after = {}, {}

    @property
    def settings(self):
        base = self.url + self._prefix
        return {"FRESHRSS_API_BASE_URL": base, "FRESHRSS_USERNAME": USER, "FRESHRSS_API_PASSWORD": PASSWORD}

    @property
    def unread(self):
        return sorted(entry.title for entry in self.entries.values() if not entry.read)

    @property
    def _prefix(self):
        return "" if self.miniflux else "/api/greader.php"

    @property
    def _token(self):
        return _AUTH if self.miniflux else _AUTH.partition("/")[2].ljust(57, "Z")

    def add(self, title, *, feed=1, folder="All", url=None, html=None, published=None):
        count = len(self.entries) + 1
        number = count if self.miniflux else 1_790_000_000_000_000 + count
        self.folders.setdefault(feed, folder)
        url = f"{_SITE}{title}" if url is None else url
        html = article_html(title) if html is None else html
        self.entries[number] = Entry(number, feed, title, url, html, published or 1_700_000_000 + count)
        return self.entries[number]

    def fill(self, count, prefix="a", **options):
        return [self.add(f"{prefix}{n:03d}", **options).title for n in range(count)]

    async def handle(self, request):
        if not request.path.startswith(self._prefix):
            return web.Response(status=302, headers={"Location": "/i/"})
        endpoint = request.path.removeprefix(self._prefix).removeprefix("/reader/api/0").lstrip("/")
        self.requests.append(endpoint)
        encoded = request.content_type == "application/x-www-form-urlencoded"
        form = parse_qsl(await request.text()) if encoded else []
        if (early := await self._hook(self.before, endpoint)) is not None:
            return early
        response = self._answer(request, endpoint, form)
        late = await self._hook(self.after, endpoint)
        return response if late is None else late

    async def _hook(self, hooks, endpoint):
        result = hooks.get(endpoint, lambda: None)()
        return await result if inspect.isawaitable(result) else result

    def _answer(self, request, endpoint, form):
        named = dict(form if self.miniflux else form[:1000])
        if endpoint == "accounts/ClientLogin":
            if (named.get("Email"), named.get("Passwd")) != (USER, PASSWORD):
                return web.Response(status=401, text="Unauthorized!")
            return web.Response(text=f"SID={_AUTH}\nLSID=null\nAuth={_AUTH}\n")
        signed_in = request.headers.get("Authorization") == f"GoogleLogin auth={_AUTH}"
        if not signed_in or (request.method == "POST" and named.get("T") != self._token):
            return web.Response(status=401, text="Unauthorized!")
        if endpoint == "token":
            return web.Response(text=self._token + ("" if self.miniflux else "\n"))
        if endpoint == "edit-tag":
            for entry in self._named(form) if named.get("a") == _READ else ():
                entry.read = not entry.read if self.miniflux else True
            return web.Response(text="OK")
        if endpoint == "subscription/quickadd" and request.method == "POST":
            return self._subscribe(named["quickadd"])
        if request.query.get("output") != "json":
            return web.Response(status=400 if self.miniflux else 501)
        if endpoint == "subscription/list":
            feeds = [
                {
                    "id": f"feed/{n}",
                    "title": f"Feed {n}",
                    "categories": [{"label": f}],
                    "url": self.subscribed.get(n, _SITE),
                }
                for n, f in self.folders.items()
            ]
            return _json({"subscriptions": feeds})
        if endpoint == "stream/items/ids":
            return self._ids(request.query)
        if endpoint == "stream/items/contents" and request.method == "POST":
            entries = sorted(self._named(form), key=lambda entry: entry.id)
            if not entries and (self.miniflux or "i" not in dict(form)):
                return web.Response(status=400)
            if any(entry.crashes for entry in entries):
                return web.Response(status=500)
            self.contents_sent += len(entries)
            return _json({"items": [self._item(entry) for entry in entries]})
        return _json([]) if self.miniflux else web.Response(status=400, text="Bad Request!")

    def _subscribe(self, url):
        if url in self.subscribed.values():
            if self.miniflux:
                return web.json_response({"error_message": "This feed already exists."}, status=500)
            return _json({"numResults": 0, "error": f"Already subscribed! {url}"})
        number = len(self.folders) + 1
        self.folders[number], self.subscribed[number] = "All", url
        return _json({"numResults": 1, "query": url, "streamId": f"feed/{number}", "streamName": f"Feed {number}"})

    def _named(self, form):
        def number(text):
            return int(text.removeprefix(_LONG), 16 if self.miniflux or text.startswith(_LONG) else 10)

        return [self.entries[n] for n in (number(value) for key, value in form if key == "i") if n in self.entries]

    def _ids(self, query):
        entries = sorted(self.entries.values(), key=lambda e: e.published if self.miniflux else e.id, reverse=True)
        if query["s"].startswith("feed/"):
            entries = [entry for entry in entries if f"feed/{entry.feed}" == query["s"]]
        elif query["s"] != _LIST and self.miniflux:
            return web.Response(status=500)
        entries = [entry for entry in entries if not (entry.read and query.get("xt") == _READ)]
        entries = [e for e in entries if (e.published if self.miniflux else e.id // 10**6) >= int(query.get("ot", 0))]
        size, after = min(int(query.get("n", 20)), self.page_size), int(query.get("c", 0))
        if self.miniflux:
            page = entries[after : after + size]
            more = after + size if after + size < len(entries) else None
        else:
            page = ([entry for entry in entries if entry.id <= after][1:] if "c" in query else entries)[:size]
            more = page[-1].id if len(page) == size else None
        return _json(
            {"itemRefs": [{"id": str(entry.id)} for entry in page]} | ({"continuation": str(more)} if more else {})
        )

    def _item(self, entry):
        link = [{"href": entry.url or (_SITE if self.miniflux else "")}]
        return {
            "id": f"{_LONG}{entry.id:016x}",
            "published": entry.published,
            "title": entry.title if self.miniflux else entry.title.translate(str.maketrans("&<>", "＆＜＞")),
            "canonical": link,
            "alternate": link,
            "categories": [_LIST, f"user/{1 if self.miniflux else '-'}/label/{self.folders[entry.feed]}"],
            "origin": {"streamId": f"feed/{entry.feed}", "title": f"Feed {entry.feed}", "htmlUrl": _SITE},
            "summary": {"content": entry.html},
        }


def _json(value):
    return web.Response(text=json.dumps(value), content_type="text/html")
