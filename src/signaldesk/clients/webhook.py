"""Posting JSON to an address of the operator's. The address is a secret, so no message holds more than its host."""

import asyncio
import hmac
import time
from dataclasses import dataclass
from typing import Literal

from yarl import URL

from signaldesk.clients import http
from signaldesk.core.errors import InputError

_TIMEOUT = 30


@dataclass(frozen=True)
class Answer:
    # `later`: it was not taken, and may be. `unanswered`: it may have been taken.
    state: Literal["accepted", "later", "unanswered", "refused"]
    detail: str = ""
    wait: float = 0


def address(given: str, setting: str) -> URL:
    try:
        # As typed where that can be sent, since a signature in the query may cover its very spelling.
        url = URL(given, encoded=given.isascii() and " " not in given)
        if url.scheme in ("http", "https") and url.host and url.port:
            return url
    except ValueError:
        pass
    raise InputError(f"{setting} must be an address that starts with http:// or https://.")


async def post(url: URL, key: str, body: bytes, secret: str | None) -> Answer:
    headers = {"Content-Type": "application/json", "Idempotency-Key": key}
    if secret:
        moment = str(int(time.time()))
        signature = hmac.new(secret.encode(), f"{moment}.".encode() + body, "sha256").hexdigest()
        headers |= {"X-Signaldesk-Timestamp": moment, "X-Signaldesk-Signature": f"sha256={signature}"}
    proxy = await http.proxy_for(url)
    try:
        async with (
            http.new_session() as session,
            asyncio.timeout(_TIMEOUT),
            session.post(url, data=body, headers=headers, proxy=proxy, allow_redirects=False) as answer,
        ):
            status, wait = answer.status, http.retry_after(answer.headers) or 0
    except (*http.NETWORK_ERRORS, ValueError) as error:
        detail = f"The webhook cannot be reached: {http.describe(error, _TIMEOUT)}."
        return Answer("later" if http.never_left(error) else "unanswered", detail)
    detail = f"The webhook answered HTTP {status}."
    if status < 300:
        return Answer("accepted")
    if status in (408, 425, 429, 503):
        return Answer("later", detail, min(wait, 3600))
    if status >= 500:
        return Answer("unanswered", detail)
    if status < 400:
        return Answer("refused", f"{detail} Redirects are not followed: set DIGEST_WEBHOOK_URL to the final address.")
    return Answer("refused", f"{detail} Check DIGEST_WEBHOOK_URL and DIGEST_WEBHOOK_SECRET.")
