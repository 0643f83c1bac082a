"""FreshRSS and Miniflux, through the part of the Google Reader API that both get right.

- Ids come first and contents by id: Miniflux has no stream/contents, and on both servers
  paging while items are being marked skips some.
- Ids are sent in long form, since Miniflux before 2.2.9 reads a decimal id as hexadecimal.
- `OK` from edit-tag proves nothing, and Miniflux before 2.3 flips an item that is marked
  twice. So only what a fresh listing shows as unread is marked, and a listing confirms it.
"""

import asyncio
import json
import random
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from yarl import URL

from signaldesk.clients import http
from signaldesk.clients.addresses import redact
from signaldesk.core.db import batches
from signaldesk.core.errors import ServiceError
from signaldesk.core.settings import ServerAccount

READING_LIST = "user/-/state/com.google/reading-list"
_READ = "user/-/state/com.google/read"
_LONG_ID = "tag:google.com,2005:reader/item/"
_IDS_PER_PAGE = 10_000  # the most that Miniflux gives
_IDS_PER_POST = 250
_MARKING_ROUNDS = 3
_MOST_CRASHES = 4
_MOST_IDS = 1_000_000
_MAX_ANSWER_BYTES = 32 * 2**20
_ADDRESS_HINT = "FRESHRSS_API_BASE_URL ends in /api/greader.php for FreshRSS, and is the site's root for Miniflux."
_HINTS = {
    401: "Check FRESHRSS_USERNAME (case matters) and FRESHRSS_API_PASSWORD. It is the API password from the "
    "profile page (Miniflux: Settings > Integrations > Google Reader), not the web password.",
    503: "If the server is up, its API is off: allow API access under Administration > Authentication.",
}


class ServerError(ServiceError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class ServerFeed:
    stream: str
    title: str
    folders: list[str]
    url: str


def item_number(item: dict[str, Any]) -> int:
    return int(item["id"].rpartition("/")[2], 16)


class GReader:
    def __init__(self, account: ServerAccount, timeout: float) -> None:
        self._account = account
        self._timeout = timeout
        self._session = http.new_session()
        self._headers: dict[str, str] = {}
        self._token = ""
        self._slots = asyncio.Semaphore(4)  # many of these servers are a small PHP pool on a NAS

    async def __aenter__(self) -> Self:
        try:
            await self._log_in()
        except BaseException:
            await self._session.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def feeds(self) -> list[ServerFeed]:
        return [
            ServerFeed(
                feed["id"],
                feed.get("title", ""),
                [folder["label"] for folder in feed.get("categories", [])],
                feed.get("url", ""),
            )
            for feed in (await self._json("subscription/list", "subscriptions"))["subscriptions"] or []
        ]

    async def subscribe(self, url: str) -> bool:
        """False if it was subscribed already. Repeating it is harmless."""
        if url in (feed.url for feed in await self.feeds()):
            return False
        answer = await self._json("subscription/quickadd", "numResults", form=[("T", self._token), ("quickadd", url)])
        if not answer["numResults"] and "already subscribed" not in str(answer.get("error")).lower():
            raise self._error("could not read the feed", "Check that the server itself can reach the address.")
        return bool(answer["numResults"])

    async def ids(
        self, stream: str = READING_LIST, *, include_read: bool = False, since: float | None = None
    ) -> list[int]:
        """Every id of a stream, newest first."""
        query = {"s": stream, "n": str(_IDS_PER_PAGE)}
        if not include_read:
            query["xt"] = _READ
        if since is not None:
            query["ot"] = str(int(since))
        found: dict[int, None] = {}
        while True:
            page = await self._json("stream/items/ids", "itemRefs", query)
            before = len(found)
            found.update((int(ref["id"]), None) for ref in page["itemRefs"] or [])
            if len(found) == before or str(page.get("continuation") or 0) == "0":
                return list(found)
            if len(found) >= _MOST_IDS:
                raise self._error(f"lists more items than the limit of {_MOST_IDS:,}", "Give --since.")
            query["c"] = str(page["continuation"])

    async def contents(self, ids: Sequence[int]) -> AsyncIterator[dict[str, Any]]:
        """The items that the server can give, in its own order. One answer is in memory at a time."""
        pending, crashes = list(batches(ids, _IDS_PER_POST)), 0
        while pending:
            batch = pending.pop()
            try:
                for item in (await self._json("stream/items/contents", "items", form=self._form(batch)))["items"] or []:
                    yield item
            except ServerError as error:
                # Too much for PHP's memory or for ours, or one item that it chokes on.
                if error.status in (413, 500) and len(batch) > 1:
                    pending += batches(batch, (len(batch) + 1) // 2)
                elif error.status in (413, 500) and (crashes := crashes + 1) < min(_MOST_CRASHES, len(ids)):
                    continue
                # Miniflux answers 400 when every id of the batch has been deleted since the listing.
                elif error.status != 400 or not set(batch).isdisjoint(await self.ids(include_read=True)):
                    raise

    async def mark_read(self, ids: Iterable[int]) -> None:
        """Returns once a listing shows none of them as unread."""
        wanted, cause = set(ids), "The server answered OK but did not mark them."
        for round_ in range(_MARKING_ROUNDS + 1):
            unread = [number for number in await self.ids() if number in wanted]
            if not unread:
                return
            if round_ == _MARKING_ROUNDS:
                raise ServerError(f"{len(unread)} items are still unread on the server. {cause}")
            try:
                for batch in batches(unread, _IDS_PER_POST):
                    # FreshRSS on SQLite commits each id by itself.
                    await self._send(
                        "reader/api/0/edit-tag", form=self._form(batch, ("a", _READ)), extra_seconds=len(batch) / 20
                    )
            except ServerError as error:
                cause = str(error)
                await asyncio.sleep(random.uniform(0.2, 0.5))

    async def _log_in(self) -> None:
        login = [("Email", self._account.username), ("Passwd", self._account.password)]
        lines = (await self._send("accounts/ClientLogin", form=login)).splitlines()
        auth = next((line.removeprefix("Auth=") for line in lines if line.startswith("Auth=")), None)
        if not auth:
            raise self._error("did not answer the login as a Google Reader API does", _ADDRESS_HINT)
        self._headers = {"Authorization": f"GoogleLogin auth={auth.strip()}"}
        self._token = (await self._send("reader/api/0/token")).strip()

    def _form(self, ids: Sequence[int], *fields: tuple[str, str]) -> list[tuple[str, str]]:
        # The ids go last: PHP ignores named fields after its thousandth variable.
        return [("T", self._token), *fields, *(("i", f"{_LONG_ID}{number:016x}") for number in ids)]

    async def _json(
        self, path: str, key: str, query: dict[str, str] | None = None, form: list[tuple[str, str]] | None = None
    ) -> dict[str, Any]:
        """A read, which unlike a write is safe to try again."""
        path, query = f"reader/api/0/{path}", {"output": "json", **(query or {})}
        try:
            text = await self._send(path, query, form)
        except ServerError as error:
            if error.status not in (None, 500, 502, 504):
                raise
            await asyncio.sleep(0.5)
            text = await self._send(path, query, form)
        try:
            answer = json.loads(text)
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict) or key not in answer:
            raise self._error(f"gave an unreadable answer to {path}", "Look at the server's log.")
        return answer

    async def _send(
        self,
        path: str,
        query: dict[str, str] | None = None,
        form: list[tuple[str, str]] | None = None,
        extra_seconds: float = 0,
    ) -> str:
        url = URL(f"{self._account.url}/{path}").with_user(None)
        seconds = self._timeout + extra_seconds
        try:
            # No redirects: they would take the password to an address that nobody configured.
            async with (
                self._slots,
                asyncio.timeout(seconds),
                self._session.request(
                    "POST" if form else "GET",
                    url,
                    params=query,
                    data=form,
                    headers=self._headers,
                    proxy=await http.proxy_for(url),
                    allow_redirects=False,
                ) as response,
            ):
                body = await http.read_body(response, _MAX_ANSWER_BYTES)
        except http.TooLarge as error:
            raise self._error(f"cannot be used: {error}", "Look at the server's log.", 413) from None
        except http.NETWORK_ERRORS as error:
            raise self._error(
                f"cannot be used: {http.describe(error, seconds)}", "Check FRESHRSS_API_BASE_URL and the server."
            ) from None
        if response.status != 200:
            hint = _HINTS.get(response.status, _ADDRESS_HINT if response.status < 500 else "Look at the server's log.")
            if response.status == 401 and self._headers:
                hint = "The login worked, so the web server in front of it probably drops the Authorization header."
            raise self._error(f"answered HTTP {response.status}", hint, response.status)
        return body.decode("utf-8-sig", "replace")

    def _error(self, problem: str, hint: str, status: int | None = None) -> ServerError:
        return ServerError(f"FreshRSS at {redact(self._account.url)} {problem}. {hint}", status)
