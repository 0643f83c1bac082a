"""Tencent IMA's OpenAPI: knowledge bases and notes."""

import asyncio
import json
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, Self

from yarl import URL

from signaldesk.clients import http
from signaldesk.core.errors import ServiceError
from signaldesk.core.settings import ImaAccount
from signaldesk.core.text import one_line

_TIMEOUT = 30
_MOST_PAGES = 400
_HITS_A_PAGE, _MOST_HITS = 20, 100
_MARKDOWN, _NOTE = 1, 11
NOTE_DELETED = 210006
_NO_SUCH_BASE = 220004
_DAILY_QUOTA = 220021
_THROTTLED = (110021, 20002, 200001, _DAILY_QUOTA)
_TRANSIENT = (110010, 210003)
_BAD_LOGIN = (20004, 200002)
_REMEDIES = {
    **dict.fromkeys(_BAD_LOGIN, "Check IMA_OPENAPI_CLIENTID and IMA_OPENAPI_APIKEY."),
    **dict.fromkeys((110030, 220030, 210005), "Check that this account may write to the knowledge base."),
    110020: "IMA's content check refused the note.",
    210004: "The account is out of space.",
    210009: "The note is too large for IMA.",
}


class Trouble(Enum):
    NOT_NOW = auto()  # nothing happened, and later may be better
    UNANSWERED = auto()  # a write may have taken effect
    REFUSED = auto()  # nothing happened, and it takes a person to mend it


class ImaError(ServiceError):
    def __init__(self, message: str, trouble: Trouble, *, code: object = None, wait: float = 0) -> None:
        super().__init__(message)
        self.trouble, self.code, self.wait = trouble, code, wait
        self.is_login = code in _BAD_LOGIN


class Ima:
    def __init__(self, account: ImaAccount) -> None:
        self._account = account
        self._session = http.new_session()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def has_base(self, base_id: str) -> bool:
        try:
            data = await self._call("wiki/v1/get_knowledge_base", ids=[base_id])
        except ImaError as error:
            if error.code != _NO_SUCH_BASE:
                raise
            return False
        return base_id in (data.get("infos") or ())

    async def bases_named(self, name: str) -> list[str]:
        """Among those that can be written to. Searching for a base misses some."""
        bases = await self._list("wiki/v1/get_addable_knowledge_base_list", "addable_knowledge_base_list")
        return list(dict.fromkeys(_id(base, "id") for base in bases if base.get("name") == name))

    async def create_base(self, name: str) -> str:
        return _id(await self._call("wiki/v1/create_knowledge_base", name=name, type="KBT_MINE_KB"), "id", "kb_id")

    async def import_note(self, markdown: str) -> str:
        """IMA takes the title from the first line."""
        data = await self._call("note/v1/import_doc", content_format=_MARKDOWN, content=markdown)
        return _id(data, "note_id", "doc_id")

    async def search_notes(self, words: str) -> dict[str, str]:
        """Titles by note id. Raises unless the list is known to be whole."""
        found: dict[str, str] = {}
        for start in range(0, _MOST_HITS, _HITS_A_PAGE):
            data = await self._call(
                "note/v1/search_note", query_info={"title": words}, start=start, end=start + _HITS_A_PAGE
            )
            hits = {_id(hit, "note_id", "doc_id", "docid"): str(hit["title"]) for hit in _titled(data)}
            if not data or (not hits and any(isinstance(value, list) and value for value in data.values())):
                break
            found |= hits
            if len(hits) < _HITS_A_PAGE or data.get("is_end"):
                return found
        raise ImaError("IMA's search for the note gave no complete answer.", Trouble.REFUSED)

    async def add_note(self, base_id: str, title: str, note_id: str) -> str:
        data = await self._call(
            "wiki/v1/add_knowledge",
            knowledge_base_id=base_id,
            title=title,
            media_type=_NOTE,
            note_info={"content_id": note_id},
        )
        return str(data.get("media_id") or note_id)

    async def entries(self, base_id: str, *, first_page: bool = False) -> dict[str, str]:
        """The titles of the base's notes, by media id."""
        entries = await self._list(
            "wiki/v1/get_knowledge_list", "knowledge_list", first_page, knowledge_base_id=base_id
        )
        notes = (entry for entry in entries if entry.get("media_type", _NOTE) == _NOTE)
        return {str(note["media_id"]): str(note.get("title")) for note in notes if note.get("media_id")}

    async def _list(self, action: str, field: str, first_page: bool = False, **fields: object) -> list[dict[str, Any]]:
        listed: list[dict[str, Any]] = []
        cursors = [""]
        for _ in range(_MOST_PAGES):
            data = await self._call(action, **fields, cursor=cursors[-1], limit=50)
            if field not in data and "is_end" not in data:  # which must not be taken for an empty list
                raise ImaError(f"IMA's answer lacks its {field}.", Trouble.NOT_NOW)
            listed += data.get(field) or ()
            if first_page or data.get("is_end") or (cursor := data.get("next_cursor") or "") in cursors:
                return listed
            cursors.append(cursor)
        raise ImaError(f"IMA's {field} has more than {_MOST_PAGES} pages.", Trouble.REFUSED)

    async def _call(self, action: str, **fields: object) -> dict[str, Any]:
        account, url = self._account, URL(f"{self._account.url}/openapi/{action}")
        headers = {
            "ima-openapi-clientid": account.client_id,
            "ima-openapi-apikey": account.key,
            "Content-Type": "application/json",
        }
        body = json.dumps(fields, ensure_ascii=False).encode()
        try:
            proxy = await http.proxy_for(url)
            async with (
                asyncio.timeout(_TIMEOUT),
                self._session.post(url, data=body, headers=headers, proxy=proxy, allow_redirects=False) as response,
            ):
                answer = await http.read_body(response)
        except http.NETWORK_ERRORS as error:
            trouble = Trouble.NOT_NOW if http.never_left(error) else Trouble.UNANSWERED
            raise ImaError(f"IMA cannot be reached: {http.describe(error, _TIMEOUT)}.", trouble) from None
        return self._interpret(action.rpartition("/")[2], response.status, answer, http.retry_after(response.headers))

    def _interpret(self, action: str, status: int, answer: bytes, wait: float | None) -> dict[str, Any]:
        """The body counts before the status: throttling can come as a 403, and a failure as a 200."""
        try:
            envelope = dict(json.loads(answer))
            code = int(envelope.get("code", envelope.get("retcode")))  # type: ignore[arg-type]
        except (ValueError, TypeError, RecursionError):
            envelope, code = {}, None
        if code == 0:
            return data if isinstance(data := envelope.get("data"), dict) else {}
        if code in _THROTTLED or status == 429:
            trouble, wait = Trouble.NOT_NOW, 3600 if code == _DAILY_QUOTA else wait
        elif code in _TRANSIENT or status >= 500 or status == 408 or (code is None and status < 300):
            trouble = Trouble.UNANSWERED
        else:
            trouble = Trouble.REFUSED
        if code is None:
            detail = f"HTTP {status}, not in its own format."
            detail += " Check IMA_BASE_URL and the credentials." if trouble is Trouble.REFUSED else ""
        else:
            words = str(envelope.get("msg") or envelope.get("errmsg") or "").replace(self._account.key, "***")
            detail = f"{code} {one_line(words, 200)}".strip() + f". {_REMEDIES.get(code, '')}".rstrip()
            if code == _NO_SUCH_BASE or "同名" in words:  # the next try looks for the base afresh
                trouble = Trouble.NOT_NOW if code == _NO_SUCH_BASE else Trouble.UNANSWERED
        raise ImaError(f"IMA answered {action} with {detail}", trouble, code=code, wait=min(wait or 0, 3600))


def _id(data: dict[str, Any], *names: str) -> str:
    if found := next(filter(None, map(data.get, names)), None):
        return str(found)
    raise ImaError(f"IMA's answer lacks its {names[0]}.", Trouble.UNANSWERED)


def _titled(value: object) -> Iterator[dict[str, Any]]:
    """The notes in a search's answer. The API's versions wrap them differently."""
    if isinstance(value, dict) and "title" in value:
        yield value
    elif isinstance(value, dict | list):
        parts = [part for name, part in value.items() if "highlight" not in name] if isinstance(value, dict) else value
        for part in parts:
            yield from _titled(part)
