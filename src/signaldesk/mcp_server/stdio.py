"""Standard input as lines of limited length. The SDK would read one of any."""

import asyncio
import json
import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable

from mcp.types import INVALID_REQUEST, ErrorData, JSONRPCError

from signaldesk.core.values import MAX_REQUEST

_TOO_LONG = ErrorData(
    code=INVALID_REQUEST, message=f"The request is larger than the limit of {MAX_REQUEST // 2**20} MiB."
)
# Clients write a request's id before or after its parameters. Without it, they would wait for an answer in vain.
_ID = rb'"id" ?: ?(0|[1-9]\d{0,17}|"[\w-]{1,100}")'
_ID_FIRST, _ID_LAST = re.compile(rb"\{[^{]*?" + _ID), re.compile(_ID + rb"[^{}]*\}\s*\Z")
_EDGE = 300


async def lines(refuse: Callable[[JSONRPCError], Awaitable[None]]) -> AsyncIterator[str]:
    with os.fdopen(os.dup(0), "rb") as wire:
        # As the SDK does: on Windows, a process that we start would otherwise wait for our pending read.
        with open(os.devnull, "rb") as nothing:  # noqa: ASYNC230
            os.dup2(nothing.fileno(), 0)
        while line := await asyncio.to_thread(wire.readline, MAX_REQUEST + 1):
            if len(line) <= MAX_REQUEST or line.endswith(b"\n"):
                yield line.decode(errors="replace")
                continue
            tail = line[-_EDGE:]
            while not tail.endswith(b"\n") and (more := await asyncio.to_thread(wire.readline, MAX_REQUEST)):
                tail = (tail + more)[-_EDGE:]
            found = _ID_FIRST.match(line[:_EDGE]) or _ID_LAST.search(tail)
            await refuse(JSONRPCError(jsonrpc="2.0", id=json.loads(found[1]) if found else None, error=_TOO_LONG))
