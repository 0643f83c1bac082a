"""Feishu's HTTP API, at the pace that it allows."""

import asyncio
import json
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import nullcontext, suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal
from urllib.parse import quote

import aiohttp
from yarl import URL

from signaldesk.clients import http
from signaldesk.clients.feishu import faults
from signaldesk.clients.feishu.faults import FeishuError, Trouble
from signaldesk.clients.feishu.pacing import Window
from signaldesk.core.settings import FeishuApp

TIMEOUT = 10
_RENEW_EARLY = 600  # seconds before a token's end
_QUOTA_PAUSE = 3600
_CLOCK_SLACK = 3  # seconds. The Date header tells no finer
Json = dict[str, Any]


class _Line:
    """All that belongs to one event loop. It closes when the loop does."""

    def __init__(self) -> None:
        self.session, self.signing_in = http.new_session(), asyncio.Lock()
        self.of_api = defaultdict[str, tuple[Window, Window]](lambda: (Window(1000, 60), Window(50, 1)))
        self.of_chat = defaultdict[str, Window](lambda: Window(5, 1))
        self._keeper = asyncio.create_task(self._keep())

    async def _keep(self) -> None:
        async with self.session:
            await asyncio.Future()


class Feishu:
    """One for each app in a process, so that its token, its connections and its pace are shared."""

    def __init__(self, app: FeishuApp) -> None:
        self.app = app
        self.skew = 0.0  # how far Feishu's clock is ahead of ours
        self._token, self._renews_at, self._paused_until = "", -math.inf, -math.inf
        self._lines: dict[asyncio.AbstractEventLoop, _Line] = {}

    @property
    def _line(self) -> _Line:
        if (loop := asyncio.get_running_loop()) not in self._lines:
            self._lines[loop] = _Line()
        return self._lines[loop]

    @property
    def session(self) -> aiohttp.ClientSession:
        return self._line.session

    async def discover(self) -> Json:
        """The long connection's address, which is a secret, and its settings."""
        login = {"AppID": self.app.app_id, "AppSecret": self.app.secret}
        answer = await self._request("POST", "/callback/ws/endpoint", {"locale": "zh"}, login, None)
        return dict(answer.get("data") or {})

    async def sign_in(self) -> None:
        login = {"app_id": self.app.app_id, "app_secret": self.app.secret}
        try:
            answer = await self._request("POST", "/open-apis/auth/v3/tenant_access_token/internal", {}, login, None)
        except FeishuError as error:
            if error.trouble is Trouble.UNANSWERED:  # the call that needed the token never left
                error.trouble = Trouble.UNREACHABLE
            raise
        self._token, lasts = answer["tenant_access_token"], answer["expire"]
        self._renews_at = time.time() + max(lasts - _RENEW_EARLY, lasts / 2)

    async def bot(self) -> Json:
        return dict((await self._call("bot", "GET", "/bot/v3/info")).get("bot") or {})

    async def send(self, to: str, kind: str, content: Json, uuid: str) -> Json:
        """To a chat, or to a person by their open id."""
        body = {"receive_id": to, "msg_type": kind, "content": dumps(content), "uuid": uuid}
        query = {"receive_id_type": "open_id" if to.startswith("ou_") else "chat_id"}
        return _data(await self._call("send", "POST", "/im/v1/messages", body, query, to=to))

    async def reply(self, to: str, parent_id: str, kind: str, content: Json, uuid: str, *, in_thread: bool) -> Json:
        body = {"msg_type": kind, "content": dumps(content), "reply_in_thread": in_thread, "uuid": uuid}
        return _data(await self._call("reply", "POST", f"{_path_of(parent_id)}/reply", body, to=to))

    async def update_card(self, to: str, message_id: str, card: Json) -> None:
        await self._call("update", "PATCH", _path_of(message_id), {"content": dumps(card)}, to=to)

    async def message(self, message_id: str) -> Json:
        return next(iter(_data(await self._call("message", "GET", _path_of(message_id))).get("items") or ()), {})

    def groups(self) -> AsyncIterator[list[Json]]:
        return self._pages("/im/v1/chats", {"page_size": 100})

    async def history(self, kind: Literal["chat", "thread"], id_: str, since: float) -> AsyncIterator[list[Json]]:
        """Pages of the messages from `since` on, by our clock. A thread has no time filter, so it is read backwards."""
        start = since + self.skew
        order = {"sort_type": "ByCreateTimeAsc", "start_time": int(start)}
        query = {"container_id_type": kind, "container_id": id_, "page_size": 50}
        async for page in self._pages(
            "/im/v1/messages", query | (order if kind == "chat" else {"sort_type": "ByCreateTimeDesc"})
        ):
            yield (recent := [item for item in page if int(item.get("create_time") or 0) >= int(start * 1000)])
            if kind == "thread" and len(recent) < len(page):
                return

    def is_ours(self, item: Json) -> bool:
        sender = item.get("sender") or {}
        return bool(sender.get("sender_type") == "app" and sender.get("id") == self.app.app_id)

    async def _pages(self, path: str, query: Mapping[str, Any]) -> AsyncIterator[list[Json]]:
        while True:
            page = _data(await self._call(path, "GET", path, query=query))
            yield page.get("items") or []
            if not page.get("has_more"):
                return
            query = {**query, "page_token": page["page_token"]}

    async def _call(
        self,
        api: str,
        method: str,
        path: str,
        body: Json | None = None,
        query: Mapping[str, Any] | None = None,
        *,
        to: str | None = None,
    ) -> Json:
        line = self._line

        async def once() -> Json:
            if (pause := self._paused_until - time.time()) > 0:
                raise FeishuError(Trouble.QUOTA, "Calls to Feishu are paused.", wait=pause)
            minute, second = line.of_api[api]
            async with line.of_chat[to] if to else nullcontext(), minute, second:
                async with line.signing_in:
                    if time.time() > self._renews_at:
                        await self.sign_in()
                token = self._token
                try:
                    bearer = {"Authorization": f"Bearer {token}"}
                    return await self._request(method, f"/open-apis{path}", bearer, body, query)
                except FeishuError as error:
                    if error.trouble is Trouble.STALE_TOKEN and token == self._token:
                        self._renews_at = -math.inf
                    elif error.trouble is Trouble.QUOTA:
                        self._paused_until, error.wait = time.time() + _QUOTA_PAUSE, _QUOTA_PAUSE
                    raise

        try:
            return await once()
        except FeishuError as error:
            if error.trouble is not Trouble.STALE_TOKEN:
                raise
        return await once()

    def resume(self) -> None:
        """Ends the pause that a used-up quota began."""
        self._paused_until = -math.inf

    async def _request(
        self, method: str, path: str, headers: dict[str, str], body: Json | None, query: Mapping[str, Any] | None
    ) -> Json:
        url = URL(self.app.url + path).with_query(query)
        otherwise = Trouble.REFUSED if "Authorization" in headers else Trouble.CREDENTIALS
        answer, date = await request(self.session, method, url, headers, body, otherwise)
        with suppress(ValueError):
            if abs((skew := parsedate_to_datetime(date).timestamp() - time.time()) - self.skew) > _CLOCK_SLACK:
                self.skew = skew if abs(skew) > _CLOCK_SLACK else 0
        return answer


async def request(
    session: aiohttp.ClientSession,
    method: str,
    url: URL,
    headers: dict[str, str],
    body: Json | None,
    otherwise: Trouble = Trouble.REFUSED,
) -> tuple[Json, str]:
    """A successful answer, and its Date header."""
    try:
        async with (
            asyncio.timeout(TIMEOUT),
            session.request(
                method,
                url,
                data=None if body is None else dumps(body).encode(),
                headers=headers | {"Content-Type": "application/json; charset=utf-8"},
                proxy=await http.proxy_for(url),
                allow_redirects=False,
            ) as response,
        ):
            raw = await http.read_body(response)
    except http.NETWORK_ERRORS as error:
        raise faults.of_network(error, TIMEOUT) from None
    try:
        answer = dict(json.loads(raw))
    except (ValueError, TypeError):
        answer = {}
    if answer.get("code") != 0:
        raise faults.of_answer(response.status, response.headers, answer, otherwise)
    return answer, response.headers.get("Date", "")


def dumps(value: object) -> str:
    """Feishu's size limits count bytes, which escapes would double."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _path_of(message_id: str) -> str:
    return f"/im/v1/messages/{quote(message_id, safe='')}"


def _data(answer: Json) -> Json:
    return answer.get("data") or {}
