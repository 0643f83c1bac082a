"""Tencent IMA's OpenAPI: it cannot delete, takes no idempotency key, and does twice whatever it is asked twice."""

import inspect
import json

from aiohttp import web

from tests.fakes.server import FakeServer

CLIENT_ID, API_KEY = "ima-client-0123", "ima-key-0123456789"
_FIELDS = {
    "wiki/v1/get_knowledge_base": {"ids"},
    "wiki/v1/get_addable_knowledge_base_list": {"cursor", "limit"},
    "wiki/v1/create_knowledge_base": {"name", "type"},
    "wiki/v1/get_knowledge_list": {"knowledge_base_id", "cursor", "limit"},
    "wiki/v1/add_knowledge": {"knowledge_base_id", "title", "media_type", "note_info"},
    "note/v1/import_doc": {"content_format", "content"},
    "note/v1/search_note": {"query_info", "start", "end"},
}


def failure(code, message="failed", status=200):
    return web.json_response({"code": code, "msg": message}, status=status)


def throttle():
    return web.json_response({"retcode": 200001, "errmsg": "频率超限"}, status=403)


def lost():
    return web.Response(status=504, text="Gateway Timeout")


def once(answer, times=1):
    """A hook that gives `answer` the first `times`, then lets IMA be."""
    left = iter([answer] * times)
    return lambda: next(left, lambda: None)()


class _Refusal(Exception):
    pass


class FakeIma(FakeServer):
    def __init__(self):
        self.bases = {}  # names by id
        self.notes = {}  # Markdown by id
        self.entries = []  # (base, title, note)
        self.hidden = set()  # the ids of notes that its search does not show yet
        self.page_size = 50
        self.requests = []
        # By action: functions that run before or after it, and may answer in its place.
        self.before, self.after = {}, {}

    @property
    def settings(self):
        return {"IMA_BASE_URL": self.url, "IMA_OPENAPI_CLIENTID": CLIENT_ID, "IMA_OPENAPI_APIKEY": API_KEY}

    @property
    def counts(self):
        return len(self.bases), len(self.notes), len(self.entries)

    async def handle(self, request):
        path = request.path.removeprefix("/openapi/")
        action, headers = path.rpartition("/")[2], request.headers
        if (headers.get("ima-openapi-clientid"), headers.get("ima-openapi-apikey")) != (CLIENT_ID, API_KEY):
            return failure(200002, "skill auth failed", status=401)
        if request.method != "POST" or request.content_type != "application/json" or path not in _FIELDS:
            return failure(110012, "unknown action")
        body = json.loads((await request.read()).decode("utf-8"))
        if body.keys() != _FIELDS[path]:
            return failure(51, "field validation")
        self.requests.append(action)
        if (early := await self._hook(self.before, action)) is not None:
            return early
        try:
            response = web.json_response({"code": 0, "msg": "success", "data": getattr(self, f"_{action}")(**body)})
        except _Refusal as refusal:
            response = failure(*refusal.args)
        late = await self._hook(self.after, action)
        return response if late is None else late

    async def _hook(self, hooks, action):
        result = hooks.get(action, lambda: None)()
        return await result if inspect.isawaitable(result) else result

    def _page(self, field, values, cursor, limit):
        _require(1 <= limit <= 50)
        start = int(cursor or 0)
        end = start + min(limit, self.page_size)
        return {field: values[start:end], "is_end": end >= len(values), "next_cursor": str(end)}

    def _get_knowledge_base(self, ids):
        _require(1 <= len(set(ids)) == len(ids) <= 20)
        return {"infos": {key: {"id": key, "name": self.bases[key]} for key in ids if key in self.bases}}

    def _get_addable_knowledge_base_list(self, cursor, limit):
        bases = [{"id": key, "name": name} for key, name in self.bases.items()]
        return self._page("addable_knowledge_base_list", bases, cursor, limit)

    def _create_knowledge_base(self, name, type):
        _require(1 <= len(name) <= 25 and name == name.strip() and type == "KBT_MINE_KB")
        self.bases[key := f"ima_kb_{len(self.requests)}"] = name
        return {"id": key, "name": name}

    def _get_knowledge_list(self, knowledge_base_id, cursor, limit):
        _require(knowledge_base_id in self.bases, 220004)
        listed = [
            {"media_id": f"media_{number}", "title": title, "media_type": 11}
            for number, (base, title, _) in enumerate(self.entries, 1)
            if base == knowledge_base_id
        ]
        return self._page("knowledge_list", listed, cursor, limit)

    def _add_knowledge(self, knowledge_base_id, title, media_type, note_info):
        _require(knowledge_base_id in self.bases, 220004)
        _require(title and media_type == 11)
        _require(note_info["content_id"] in self.notes, 210006)
        self.entries.append((knowledge_base_id, title, note_info["content_id"]))
        return {"media_id": f"media_{len(self.entries)}"}

    def _import_doc(self, content_format, content):
        _require(content_format == 1 and content.startswith("# "), 210001)
        self.notes[key := f"note_{len(self.notes) + 1}"] = content
        return {"note_id": key}

    def _search_note(self, query_info, start, end):
        _require(query_info["title"] and 0 < end - start <= 20)
        titles = {key: text.partition("\n")[0].removeprefix("# ")[:30] for key, text in self.notes.items()}
        hits = [
            {"note_book_info": {"note_id": key, "title": title}}
            for key, title in titles.items()
            if query_info["title"] in title and key not in self.hidden
        ]
        return {"search_note_infos": hits[start:end], "is_end": end >= len(hits)}


def _require(condition, code=51):
    if not condition:
        raise _Refusal(code)
