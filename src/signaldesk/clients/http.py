"""What all our HTTP clients share: proxies, size limits, and errors that give no secret away."""

import asyncio
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from functools import lru_cache
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from signaldesk import __version__
from signaldesk.clients.addresses import is_loopback
from signaldesk.core.errors import ServiceError
from signaldesk.core.files import MAX_BYTES

USER_AGENT = f"Mozilla/5.0 (compatible; Signaldesk/{__version__})"
NETWORK_ERRORS = (aiohttp.ClientError, TimeoutError, OSError, UnicodeError)


class TooLarge(aiohttp.ClientError):
    pass


def new_session(resolver: aiohttp.abc.AbstractResolver | None = None) -> aiohttp.ClientSession:
    """Callers bound their own concurrency and set their own total deadline."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, resolver=resolver),
        timeout=aiohttp.ClientTimeout(total=None),
        headers={"User-Agent": USER_AGENT},
        max_field_size=2**16,  # content security policies outgrow the default
    )


async def proxy_for(url: URL) -> str | None:
    """The system's proxy for this address. aiohttp's `trust_env` would proxy loopback and send .netrc logins."""
    host = url.host or ""
    if is_loopback(host):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or await asyncio.to_thread(_bypasses, host, proxies.get("no")):
        return None
    if proxy.lower().startswith("socks"):
        raise ServiceError("SOCKS proxies are not supported. Set HTTP_PROXY and HTTPS_PROXY to the proxy's HTTP port.")
    return proxy if "://" in proxy else f"http://{proxy}"


@lru_cache(maxsize=4096)
def _bypasses(host: str, _no_proxy: str | None) -> bool:
    """Cached, and off the loop, because Windows answers this with DNS queries."""
    return bool(proxy_bypass(host))


async def read_body(response: aiohttp.ClientResponse, limit: int = MAX_BYTES) -> bytes:
    """The body, counted after decompression."""
    too_large = TooLarge(f"the answer is larger than the limit of {limit // 2**20} MiB")
    if (response.content_length or 0) > limit:
        raise too_large
    body = bytearray()
    async for chunk in response.content.iter_chunked(2**16):
        body += chunk
        if len(body) > limit:
            body.clear()  # the error's traceback would keep it until the next collection
            raise too_large
    return bytes(body)


def retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("Retry-After", "").strip()
    try:
        seconds = float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None
    return max(0.0, seconds)


def never_left(error: Exception) -> bool:
    """Whether the service cannot have seen the request, so that sending it again repeats nothing."""
    return isinstance(error, aiohttp.ClientConnectorError | aiohttp.ClientHttpProxyError)


def describe(error: Exception, timeout: float) -> str:
    """A network failure in words. aiohttp's own messages quote the address, which may hold a token."""
    match error:
        case TimeoutError():
            return f"no complete answer within {timeout:g} s"
        case TooLarge():
            return str(error)
        case aiohttp.ClientProxyConnectionError():
            return (
                f"the proxy {error.host}:{error.port} cannot be reached; start it, or unset HTTP_PROXY and HTTPS_PROXY"
            )
        case aiohttp.ClientHttpProxyError():
            return f"the proxy answered HTTP {error.status}"
        case aiohttp.ClientConnectorDNSError():
            return f"the name {error.host} cannot be resolved"
        case aiohttp.ClientSSLError():
            return f"the TLS certificate or handshake of {error.host} was not accepted"
        case aiohttp.ClientConnectorError():
            return f"nothing accepts a connection at {error.host}:{error.port}"
        case aiohttp.InvalidURL() | UnicodeError():
            return "the address is not valid"
        case _:
            return f"the connection broke ({type(error).__name__})"
