"""One call to an OpenAI-compatible provider, and what its many ways of failing mean."""

import asyncio
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import aiohttp
from yarl import URL

from signaldesk.clients import http
from signaldesk.clients.addresses import AllowList
from signaldesk.clients.guard import Guard
from signaldesk.core.errors import ServiceError
from signaldesk.core.settings import Model
from signaldesk.core.text import one_line

_MAX_ANSWER_BYTES = 2**20  # ten times the longest reply that we ask for


class Fault(StrEnum):
    BAD_KEY = "bad_key"
    NO_BALANCE = "no_balance"
    NOT_FOUND = "not_found"
    BUSY = "busy"
    REFUSED = "refused"  # the provider's content filter
    TOO_LONG = "too_long"
    BAD_REQUEST = "bad_request"
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    SERVER_ERROR = "server_error"
    CUT_OFF = "cut_off"  # the reply ran into max_tokens
    INVALID = "invalid"  # the reply is not the JSON that was asked for


@dataclass(frozen=True)
class Reply:
    content: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    fault: Fault | None = None
    detail: str = ""
    retry_after: float | None = None


# Providers' own codes say more than the HTTP status: GLM sends "no balance" as a 429,
# and MiniMax reports failures under a 200.
_CODES = {
    **dict.fromkeys(("1113", "1308", "1309", "1310", "1008", "insufficient_quota"), Fault.NO_BALANCE),
    **dict.fromkeys(("1301", "1026", "1027", "content_filter", "data_inspection_failed"), Fault.REFUSED),
    **dict.fromkeys(("1261", "exceed_context_size_error", "context_length_exceeded"), Fault.TOO_LONG),
    **dict.fromkeys(("1302", "1305", "1002"), Fault.BUSY),
    **dict.fromkeys(("1000", "1001"), Fault.SERVER_ERROR),
    **dict.fromkeys(("1211", "model_not_found"), Fault.NOT_FOUND),
    "1004": Fault.BAD_KEY,
    "2013": Fault.BAD_REQUEST,
}
_PHRASES = (
    (re.compile("Content Exists Risk|new_sensitive", re.I), Fault.REFUSED),
    (re.compile(r"insufficient.balance|余额不足", re.I), Fault.NO_BALANCE),
    (re.compile("maximum context length|context (size|window)|request too large", re.I), Fault.TOO_LONG),
)
_STATUSES = {
    401: Fault.BAD_KEY,
    402: Fault.NO_BALANCE,
    404: Fault.NOT_FOUND,
    408: Fault.TIMEOUT,
    413: Fault.TOO_LONG,
    429: Fault.BUSY,
}
_ENDINGS = {
    "length": Fault.CUT_OFF,
    "content_filter": Fault.REFUSED,
    "sensitive": Fault.REFUSED,
    "model_context_window_exceeded": Fault.TOO_LONG,
    "insufficient_system_resource": Fault.SERVER_ERROR,
    "network_error": Fault.SERVER_ERROR,
    "aborted": Fault.SERVER_ERROR,
}


class Client:
    def __init__(self, model: Model, allowed: AllowList) -> None:
        self._model = model
        self._guard = None if model.trusted else Guard(allowed)
        self._direct = http.new_session(self._guard)
        self._by_proxy = http.new_session()  # the proxy itself may well be private

    async def close(self) -> None:
        await self._direct.close()
        await self._by_proxy.close()

    async def complete(self, body: dict[str, Any], seconds: float) -> Reply:
        """The deadline is total, because a queued request is kept alive with blank lines for minutes."""
        model = self._model
        url = URL(model.url)
        if not url.path.endswith("/chat/completions"):
            url = url.with_path(url.path.rstrip("/") + "/chat/completions", keep_query=True)
        headers = {"Content-Type": "application/json"}
        if model.key:
            url, headers["Authorization"] = url.with_user(None), f"Bearer {model.key}"
        data = json.dumps({"model": model.name, **body}, ensure_ascii=False).encode("utf-8", "replace")
        try:
            async with asyncio.timeout(seconds):
                proxy = await http.proxy_for(url)
                if self._guard:
                    await self._guard.check(url, resolve=proxy is not None)
                session = self._by_proxy if proxy else self._direct
                async with session.post(
                    url, data=data, headers=headers, proxy=proxy, allow_redirects=False
                ) as response:
                    text = (await http.read_body(response, _MAX_ANSWER_BYTES)).decode("utf-8-sig", "replace")
        except ServiceError as error:
            return Reply(fault=Fault.UNREACHABLE, detail=str(error))
        except http.NETWORK_ERRORS as error:
            fault = Fault.TIMEOUT if isinstance(error, TimeoutError) else Fault.SERVER_ERROR
            if isinstance(error, aiohttp.ClientConnectorError):
                fault = Fault.UNREACHABLE
            return Reply(fault=fault, detail=http.describe(error, seconds))
        # Some providers quote what they reject, and an address may hold a key too.
        login = response.request_info.headers.get("Authorization", "").partition(" ")[2]
        secrets = (login, url.password or "", url.raw_query_string, *url.query.values())
        return interpret(response.status, text, http.retry_after(response.headers), secrets=secrets)


def interpret(status: int, text: str, retry_after: float | None = None, *, secrets: Iterable[str] = ()) -> Reply:
    try:
        answer = json.loads(text)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        answer = {}
    error = _error_of(answer)
    if status != 200 or error:
        message = str(error.get("message") or text)
        for secret in secrets:
            if len(secret) >= 4:  # a shorter one is a placeholder
                message = message.replace(secret, "***")
        codes = [str(error[name]) for name in ("code", "type") if error.get(name)]
        detail = one_line(f"HTTP {status} {codes[0] if codes else ''}: {message}", 300).replace(" :", ":", 1)
        return Reply(fault=_classify(status, codes, message), detail=detail, retry_after=retry_after)
    try:
        choice, usage = answer["choices"][0], answer.get("usage") or {}
        ending = choice.get("finish_reason")
        return Reply(
            content=str((choice.get("message") or {}).get("content") or ""),
            prompt_tokens=_count(usage.get("prompt_tokens")),
            completion_tokens=_count(usage.get("completion_tokens")),
            fault=_ENDINGS.get(ending),
            detail=f"the reply ended with '{ending}'" if ending in _ENDINGS else "",
        )
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        return Reply(fault=Fault.SERVER_ERROR, detail="the answer is not a chat completion")


def _count(tokens: Any) -> int:
    """0, which makes us estimate it, for a figure that cannot be true."""
    return int(tokens) if 0 < float(tokens or 0) < 10**8 else 0


def _error_of(answer: dict[str, Any]) -> dict[str, Any]:
    base = answer.get("base_resp")
    if isinstance(base, dict) and base.get("status_code"):
        return {"code": base["status_code"], "message": base.get("status_msg")}
    error = answer.get("error") or {}
    return error if isinstance(error, dict) else {"message": error}


def _classify(status: int, codes: list[str], message: str) -> Fault:
    if status == 401:
        return Fault.BAD_KEY  # GLM numbers its login errors as MiniMax numbers others
    for code in codes:
        if code in _CODES:
            return _CODES[code]
    for phrase, fault in _PHRASES:
        if phrase.search(message):
            return fault
    if 300 <= status < 400:
        return Fault.NOT_FOUND
    return _STATUSES.get(status, Fault.BAD_REQUEST if 400 <= status < 500 else Fault.SERVER_ERROR)
