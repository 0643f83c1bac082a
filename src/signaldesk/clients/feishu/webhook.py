"""A group's custom bot. It can only send, it takes no key against repeats, and its address is a secret."""

import base64
import hmac
import time

from yarl import URL

from signaldesk.clients import http
from signaldesk.clients.feishu.api import Json, request


def signature(timestamp: int, secret: str) -> str:
    """The secret is part of the key, and the message is empty."""
    return base64.b64encode(hmac.digest(f"{timestamp}\n{secret}".encode(), b"", "sha256")).decode()


async def post(url: URL, secret: str | None, body: Json) -> None:
    timestamp = int(time.time())
    signed = {"timestamp": str(timestamp), "sign": signature(timestamp, secret)} if secret else {}
    async with http.new_session() as session:
        await request(session, "POST", url, {}, signed | body)
