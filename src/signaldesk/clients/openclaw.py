"""Handing a task to an OpenClaw gateway, through its hook."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from yarl import URL

from signaldesk.clients import http
from signaldesk.core.settings import Gateway

_TIMEOUT = 30  # it refuses by itself what it cannot admit within 15 s
_HINTS = {
    401: "Check OPENCLAW_HOOK_TOKEN. It is hooks.token, not the gateway's token.",
    404: "Check OPENCLAW_GATEWAY_URL, and that hooks.enabled is true.",
}


@dataclass(frozen=True)
class Admission:
    state: Literal["accepted", "unreachable", "busy", "unanswered", "refused"]
    detail: str = ""


async def send_task(gateway: Gateway, key: str, message: str) -> Admission:
    """The gateway remembers `key` for five minutes, and until it restarts."""
    url = URL(gateway.url.removesuffix("/hooks/agent") + "/hooks/agent").with_user(None)
    headers = {"Authorization": f"Bearer {gateway.token}", "Idempotency-Key": key}
    body = {"message": message, "name": "Signaldesk", "deliver": False}
    try:
        async with (
            http.new_session() as session,
            asyncio.timeout(_TIMEOUT),
            session.post(
                url, json=body, headers=headers, proxy=await http.proxy_for(url), allow_redirects=False
            ) as answer,
        ):
            status = answer.status
    except http.NETWORK_ERRORS as error:
        detail = f"OpenClaw cannot be reached: {http.describe(error, _TIMEOUT)}."
        return Admission("unreachable" if http.never_left(error) else "unanswered", detail)
    if status in (200, 202):
        return Admission("accepted")
    detail = f"OpenClaw answered HTTP {status}. {_HINTS.get(status, '')}".strip()
    return Admission("busy" if status in (429, 503) else "unanswered" if status >= 500 else "refused", detail)
