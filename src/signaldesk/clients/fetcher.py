"""The one way to fetch an address that came from outside text."""

import asyncio
import socket
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import aiohttp
from yarl import URL

from signaldesk.clients import http
from signaldesk.clients.addresses import AllowList
from signaldesk.clients.guard import Guard
from signaldesk.clients.hosts import USUAL, Host
from signaldesk.core.errors import ServiceError
from signaldesk.core.settings import Settings

_MAX_REDIRECTS = 10
_IN_TOTAL = 128
_PROMPT = 1  # seconds; a host that takes longer may be queueing our requests
_STRAINED = (429, 502, 503, 504)
_SHORT_WAIT = 3  # seconds of Retry-After that are sat out
_REDIRECTS = (301, 302, 303, 307, 308)
_MEDIA = ("image/", "audio/", "video/", "application/pdf", "application/zip")


class FetchError(ServiceError):
    """`gone` says that there is no such host or page, as opposed to one that we could not get just now."""

    def __init__(
        self, reason: str, *, status: int | None = None, retry_after: float | None = None, gone: bool = False
    ) -> None:
        super().__init__(reason)
        self.status = status
        self.gone = gone or status in (404, 410)
        self.retry_after = retry_after


class NotTried(FetchError):
    """The host was left alone because of what became of other requests to it."""


class _Strained(FetchError):
    """It may come of too many requests at once."""


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    charset: str | None
    body: bytes


class Fetcher:
    def __init__(self, allowed: AllowList, timeout: float) -> None:
        self._guard = Guard(allowed)
        self._timeout = timeout
        # Two pools, so that a connection opened on trust is never reused for an outside address.
        self._guarded = http.new_session(self._guard)
        self._unguarded = http.new_session()
        self._total = asyncio.Semaphore(_IN_TOTAL)
        self._hosts: defaultdict[str, Host] = defaultdict(Host)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._guarded.close()
        await self._unguarded.close()

    async def get(
        self, url: str, *, trusted: bool = False, routine: bool = False, headers: Mapping[str, str] | None = None
    ) -> Response:
        """A 2xx or 304 answer, or `FetchError`.

        `trusted` says that the operator gave this address, so it may be private. The trust
        does not follow a redirect to another server. A `routine` request is cheap and usually
        answered well, so what becomes of it shows how many the host can take at once.
        """
        first = target = _parse(url)
        remaining = self._timeout
        redirects = 0
        while redirects <= _MAX_REDIRECTS:
            host = self._hosts[f"{target.host}:{target.port}"]
            # Waiting for our turn is not the server's fault, and does not count against the deadline.
            async with host.turn() as crowd, self._total:
                started = time.monotonic()
                try:
                    response = await self._hop(
                        target, host, trusted and _same_server(first, target), headers, remaining
                    )
                except _Strained as error:
                    if not routine:
                        raise
                    host.narrow(crowd)
                    # Our own haste must not cost a feed. Each further try has half the company.
                    if crowd > USUAL and max(time.monotonic() - started, error.retry_after or 0) <= _SHORT_WAIT:
                        continue
                    raise
                seconds = time.monotonic() - started
                if routine and seconds < _PROMPT:
                    host.widen()
            if response.status < 300 or response.status == 304:
                return response
            target = _parse(response.headers["Location"], base=target)
            remaining, redirects = remaining - seconds, redirects + 1
        raise FetchError(f"more than {_MAX_REDIRECTS} redirects")

    async def _hop(
        self, url: URL, host: Host, trusted: bool, headers: Mapping[str, str] | None, seconds: float
    ) -> Response:
        """A good answer or a redirect."""
        # Otherwise a hundred links to one dead host would each wait out the deadline.
        if host.timeouts_in_a_row >= USUAL:
            raise NotTried(f"{url.host} has stopped answering")
        if (wait := host.quiet_until - time.monotonic()) > _SHORT_WAIT:
            raise NotTried(f"{url.host} asked for fewer requests (HTTP 429)")
        await asyncio.sleep(wait)
        try:
            async with asyncio.timeout(seconds):
                response = await self._request(url, trusted, headers)
        except http.NETWORK_ERRORS as error:
            host.timeouts_in_a_row += isinstance(error, TimeoutError)
            unknown = isinstance(error, aiohttp.ClientConnectorDNSError) and error.errno != socket.EAI_AGAIN
            kind = _Strained if isinstance(error, aiohttp.ClientConnectionError | TimeoutError) else FetchError
            raise kind(http.describe(error, self._timeout), gone=unknown) from None
        except ServiceError as error:
            raise FetchError(str(error)) from None
        host.timeouts_in_a_row, status = 0, response.status
        if status < 300 or status == 304 or (status in _REDIRECTS and "Location" in response.headers):
            return response
        if (asked := http.retry_after(response.headers)) and status == 429:
            host.quiet_until = time.monotonic() + asked
        raise (_Strained if status in _STRAINED else FetchError)(f"HTTP {status}", status=status, retry_after=asked)

    async def _request(self, url: URL, trusted: bool, headers: Mapping[str, str] | None) -> Response:
        proxy = await http.proxy_for(url)
        if not trusted:
            await self._guard.check(url, resolve=proxy is not None)
        session = self._unguarded if trusted or proxy else self._guarded
        async with session.get(url, headers=headers, proxy=proxy, allow_redirects=False) as answer:
            body = b""
            if answer.status < 300:
                if answer.content_type.startswith(_MEDIA):
                    raise FetchError(f"it is {answer.content_type}, not text")
                body = await http.read_body(answer)
            return Response(str(url), answer.status, answer.headers, answer.charset, body)


def fetcher_for(settings: Settings, timeout: float) -> Fetcher:
    return Fetcher(AllowList(settings.signaldesk_allow_hosts), timeout)


def _parse(url: str, base: URL | None = None) -> URL:
    try:
        parsed = base.join(URL(url)) if base else URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host and parsed.port:
            return parsed.with_fragment(None)
    except ValueError:
        pass
    raise FetchError("only http and https addresses are fetched")


def same_server(first: str, second: str) -> bool:
    try:
        return _same_server(_parse(first), _parse(second))
    except FetchError:
        return False


def _same_server(first: URL, second: URL) -> bool:
    return first.host == second.host and (first.port == second.port or (first.port, second.port) == (80, 443))
