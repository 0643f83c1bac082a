"""Feishu's HTTP API for one app, with its limits, and the people who write to its bot."""

import asyncio
import itertools
import json
import re
import secrets
import time
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from email.utils import formatdate

from aiohttp import web

from tests.fakes.feishu_socket import Sockets
from tests.fakes.server import FakeServer

APP_ID, SECRET, BOT = "cli_a1b2c3", "app-secret-0123456789", "ou_bot"
LOSE = "lose the answer"
_ROUTES = {
    "discover": "POST /callback/ws/endpoint",
    "token": "POST /open-apis/auth/v3/tenant_access_token/internal",
    "bot": "GET /open-apis/bot/v3/info",
    "send": "POST /open-apis/im/v1/messages",
    "reply": r"POST /open-apis/im/v1/messages/(\w+)/reply",
    "update": r"PATCH /open-apis/im/v1/messages/(\w+)",
    "message": r"GET /open-apis/im/v1/messages/(\w+)",
    "history": "GET /open-apis/im/v1/messages",
    "chats": "GET /open-apis/im/v1/chats",
}
_MOST_BYTES = {"text": 150 * 1024, "post": 30 * 1024, "interactive": 30 * 1024}


class Refusal(Exception):
    def __init__(self, code, status=400, **headers):
        self.code, self.status, self.headers = code, status, headers


@dataclass
class Said:
    id: str
    chat: str
    sender: str
    kind: str
    content: object
    at: int
    parent: str | None = None
    thread: str | None = None
    mentions: list = field(default_factory=list)  # (key, open id, name)
    deleted: bool = False
    ack: object = None

    @property
    def raw(self):
        return self.content if isinstance(self.content, str) else json.dumps(self.content, ensure_ascii=False)

    @property
    def text(self):
        """All that a reader sees."""
        if self.kind == "text":
            return self.content["text"]
        return "\n".join(
            node["content"] for node in nodes(self.content) if node.get("tag") in ("plain_text", "markdown")
        )

    @property
    def buttons(self):
        return {node["text"]["content"]: node for node in nodes(self.content) if node.get("tag") == "button"}


def nodes(value):
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from nodes(child)


class FakeFeishu(FakeServer):
    """A chat whose id starts with oc_ou_ is the direct one of that person."""

    def __init__(self):
        self.sockets, self.messages, self.groups = Sockets(), {}, {"oc_team"}
        self.calls, self.refusals, self.tokens, self.uuids = Counter(), Counter(), {}, {}
        self.skew = self.latency = 0
        # Given the API's name: None, a code to refuse with, or LOSE.
        self.fault = lambda api: None
        self._numbers, self._last, self._windows = itertools.count(1), 0, defaultdict(deque)

    def __exit__(self, *error):
        async def cancel():
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()

        if self._thread.is_alive():
            self.run(cancel())
        super().__exit__()
        assert any(error) or not self.sockets.violations

    @property
    def settings(self):
        return {"FEISHU_APP_ID": APP_ID, "FEISHU_APP_SECRET": SECRET, "FEISHU_BASE_URL": self.url}

    def run(self, work, wait=True):
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        return future.result(60) if wait else future

    def fail(self, api, *faults):
        """The next calls of these APIs."""
        left = deque(faults)
        self.fault = lambda name: left.popleft() if left and name in api.split() else None

    def drop(self):
        self._loop.call_soon_threadsafe(self.sockets.drop)

    # What people do

    def say(self, text, chat="oc_team", sender="ou_lin", *, to_bot=True, people=(), **options):
        """`people` are (open id, name), and `text` has {} for each."""
        mentioned = [*([(BOT, "Signaldesk")] if to_bot and not chat.startswith("oc_ou_") else []), *people]
        mentions = [(f"@_user_{n}", *who) for n, who in enumerate(mentioned, 1)]
        keys = [key for key, *_ in mentions]
        opening, others = keys[: len(keys) - len(people)], keys[len(keys) - len(people) :]
        text = " ".join([*opening, text.format(*others) if people else text])
        return self.post("text", {"text": text}, chat, sender, mentions=mentions, **options)

    def post(self, kind, content, chat="oc_team", sender="ou_lin", *, push=True, wait=True, parts=1, **more):
        said = self._add(chat, sender, kind, content, **more)
        if push and wait:
            said.ack = self.run(self.sockets.push(self.event(said), parts=parts))
        elif push:
            self.run(self.sockets.deliver(self.event(said), parts=parts), wait=False)
        return said

    def push_again(self, said, wait=True):
        return self.run(self.sockets.push(self.event(said)), wait)

    def click(self, card, button, sender="ou_lin", *, event_id=None, kind="event"):
        event = {
            "operator": {"open_id": sender},
            "token": "c-" + secrets.token_hex(8),
            "action": {"tag": "button", "value": button["behaviors"][0]["value"]},
            "context": {"open_message_id": card.id, "open_chat_id": card.chat},
        }
        header = self._header("card.action.trigger", 1000 * self._now(), event_id)
        ack = self.run(self.sockets.push({"schema": "2.0", "header": header, "event": event}, kind=kind))
        if ack and (update := (ack.data or {}).get("card")):
            assert update["type"] == "raw"
            card.content = _checked_card(update["data"])
        return ack

    def event(self, said):
        message = {
            "message_id": said.id,
            "create_time": str(said.at),
            "chat_id": said.chat,
            "chat_type": "p2p" if said.chat.startswith("oc_ou_") else "group",
            "message_type": said.kind,
            "content": said.raw,
            "mentions": [{"key": key, "id": {"open_id": id_}, "name": name} for key, id_, name in said.mentions],
        }
        sender = {"sender_id": {"open_id": said.sender}, "sender_type": "bot" if "bot" in said.sender else "user"}
        header = self._header("im.message.receive_v1", said.at)
        return {"schema": "2.0", "header": header, "event": {"sender": sender, "message": message | _place(said)}}

    def sent(self, chat=None):
        return [said for said in list(self.messages.values()) if said.sender == BOT and chat in (None, said.chat)]

    def replies(self, said):
        return [reply for reply in self.sent() if reply.parent == said.id]

    def _header(self, event_type, at, event_id=None):
        named = {"event_id": event_id or secrets.token_hex(16), "event_type": event_type}
        return named | {"create_time": str(at), "token": "", "app_id": APP_ID, "tenant_key": "t"}

    def _now(self):
        self._last = max(int((time.time() + self.skew) * 1000) + 1, self._last + 1)
        return self._last

    def _add(self, chat, sender, kind, content, at=None, **more):
        said = Said(f"om_{next(self._numbers)}", chat, sender, kind, content, at or self._now(), **more)
        self.messages[said.id] = said
        if not chat.startswith("oc_ou_"):
            self.groups.add(chat)
        return said

    # The API

    async def handle(self, request):
        if request.path == "/ws":
            return await self.sockets.serve(request)
        line = f"{request.method} {request.path}"
        api, match = next(((api, m) for api, route in _ROUTES.items() if (m := re.fullmatch(route, line))), ("", None))
        if not match:
            return web.Response(status=404, text="404 page not found")
        raw, headers = await request.read(), {"Date": formatdate(time.time() + self.skew, usegmt=True)}
        self.calls[api] += 1
        await asyncio.sleep(self.latency / 2)
        try:
            if api not in ("discover", "token"):
                self._authorise(request)
                self._count((api, 1), 50, Refusal(99991400, 429, reset=1))
                self._count((api, 60), 1000, Refusal(99991400, 429, reset=60))
            if (fault := self.fault(api)) not in (None, LOSE):
                raise Refusal(fault, 429, reset=1) if fault == 99991400 else Refusal(fault)
            body = json.loads(raw) | {"size": len(raw)} if raw else {}
            answer = getattr(self, f"_{api}")(request.query, body, *match.groups())
        except Refusal as refusal:
            self.refusals[refusal.code] += 1
            headers |= {f"x-ogw-ratelimit-{name}": str(value) for name, value in refusal.headers.items()}
            return web.json_response({"code": refusal.code, "msg": "refused"}, status=refusal.status, headers=headers)
        await asyncio.sleep(self.latency / 2)
        if fault == LOSE:
            request.transport.abort()
        return web.json_response({"code": 0, "msg": "success", **answer}, headers=headers)

    def _authorise(self, request):
        if not (token := request.headers.get("Authorization", "").removeprefix("Bearer ")):
            raise Refusal(99991661)
        if self.tokens.get(token, 0) < time.time():
            raise Refusal(99991663)

    def _count(self, key, most, refusal):
        window, at = self._windows[key], time.monotonic()
        while window and window[0] <= at - key[1]:
            window.popleft()
        if len(window) >= most:
            raise refusal
        window.append(at)

    def _discover(self, query, body):
        if (body.get("AppID"), body.get("AppSecret")) != (APP_ID, SECRET):
            raise Refusal(1000040345, 200)
        return {"data": self.sockets.discover(self.port)}

    def _token(self, query, body):
        if (body.get("app_id"), body.get("app_secret")) != (APP_ID, SECRET):
            raise Refusal(10014, 200)
        token = next((token for token, end in self.tokens.items() if end - time.time() >= 1800), None)
        self.tokens.setdefault(token := token or f"t-{secrets.token_hex(8)}", time.time() + 7200)
        return {"tenant_access_token": token, "expire": int(self.tokens[token] - time.time())}

    def _bot(self, query, body):
        return {"bot": {"open_id": BOT, "app_name": "Signaldesk", "activate_status": 2}}

    def _send(self, query, body):
        to = body["receive_id"]
        if query.get("receive_id_type") != ("open_id" if to.startswith("ou_") else "chat_id"):
            raise Refusal(230034)
        return self._make("send", f"oc_{to}" if to.startswith("ou_") else to, body)

    def _reply(self, query, body, parent_id):
        if (parent := self._get(parent_id)).deleted:
            raise Refusal(230011)
        thread = parent.thread or (f"omt_{parent.id}" if body.get("reply_in_thread") else None)
        return self._make("reply", parent.chat, body, parent=parent.id, thread=thread)

    def _make(self, api, chat, body, **place):
        """Each API remembers its own uuids, since nothing promises more."""
        if not chat.startswith("oc_ou_") and chat not in self.groups:
            raise Refusal(230002)
        if not isinstance(body["content"], str) or len(uuid := body.get("uuid") or secrets.token_hex(8)) > 50:
            raise Refusal(230001)
        if body["size"] > _MOST_BYTES[body["msg_type"]]:
            raise Refusal(230025)
        self._count((chat, 1), 5, Refusal(230020))
        if (said := self.uuids.get((api, uuid))) is None or self._now() - said.at > 3_600_000:
            content = json.loads(body["content"])
            content = _checked_card(content) if body["msg_type"] == "interactive" else content
            said = self.uuids[api, uuid] = self._add(chat, BOT, body["msg_type"], content, **place)
        return {"data": _item(said)}

    def _update(self, query, body, message_id):
        if (said := self._get(message_id)).kind != "interactive" or said.sender != BOT:
            raise Refusal(230001)
        if body["size"] > _MOST_BYTES["interactive"]:
            raise Refusal(230025)
        self._count((said.id, 1), 5, Refusal(230020))
        said.content = _checked_card(json.loads(body["content"]))
        return {"data": {}}

    def _message(self, query, body, message_id):
        return {"data": {"items": [_item(self._get(message_id))]}}

    def _history(self, query, body):
        container, everything = query["container_id"], sorted(self.messages.values(), key=lambda said: said.at)
        if query["container_id_type"] == "thread":
            found = [said for said in everything if said.thread == container]
        elif container.startswith("oc_ou_") or container in self.groups:
            start, end = 1000 * int(query.get("start_time", 0)), 1000 * int(query.get("end_time", 10**12))
            found = [
                s for s in everything if s.chat == container and start <= s.at <= end and not (s.thread and s.parent)
            ]
        else:
            raise Refusal(230002)
        return _page(query, [_item(said) for said in found][:: -1 if "Desc" in query.get("sort_type", "") else 1], 50)

    def _chats(self, query, body):
        return _page(query, [{"chat_id": chat} for chat in sorted(self.groups)], 100)

    def _get(self, message_id):
        if message_id not in self.messages:
            raise Refusal(230001)
        return self.messages[message_id]


def _place(said):
    return {name: id_ for name, id_ in (("parent_id", said.parent), ("thread_id", said.thread)) if id_}


def _item(said):
    app = {"id": APP_ID if said.sender == BOT else "cli_other", "id_type": "app_id", "sender_type": "app"}
    return _place(said) | {
        "message_id": said.id,
        "chat_id": said.chat,
        "msg_type": said.kind,
        "create_time": str(said.at),
        "deleted": said.deleted,
        "sender": app if "bot" in said.sender else {"id": said.sender, "id_type": "open_id", "sender_type": "user"},
        "body": {"content": "This message was recalled" if said.deleted else said.raw},
        "mentions": [{"key": key, "id": id_, "id_type": "open_id", "name": name} for key, id_, name in said.mentions],
    }


def _page(query, items, most):
    start, size = int(query.get("page_token", 0)), int(query.get("page_size", 20))
    if size > most:
        raise Refusal(230001)
    more = {"page_token": str(start + size)} if start + size < len(items) else {}
    return {"data": {"items": items[start : start + size], "has_more": bool(more), **more}}


def _checked_card(card):
    tags = [node["tag"] for node in nodes(card) if "tag" in node]
    values = [node.get("value") for node in nodes(card) if node.get("type") == "callback"]
    is_shared = card.get("schema") == "2.0" and card["config"]["update_multi"] and card["body"]["elements"]
    if (
        not is_shared
        or len(tags) > 200
        or {"action", "note"} & set(tags)
        or not all(isinstance(v, dict) for v in values)
    ):
        raise Refusal(230099)
    return card
