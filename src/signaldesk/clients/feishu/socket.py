"""One long connection, from discovery until it breaks."""

import asyncio
import json
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NoReturn, Protocol

import aiohttp
from google.protobuf.message import DecodeError
from yarl import URL

from signaldesk.clients import http
from signaldesk.clients.feishu import faults, frames
from signaldesk.clients.feishu.api import TIMEOUT, Feishu
from signaldesk.clients.feishu.faults import FeishuError, Trouble
from signaldesk.core.text import one_line
from signaldesk.core.values import MAX_REQUEST

log = logging.getLogger(__name__)
_TOO_MANY_CONNECTIONS = "1000040350"


class Listener(Protocol):
    async def opened(self) -> None:
        """Before any event is read."""

    async def ponged(self) -> None: ...

    async def received(self, payload: bytes) -> object:
        """The event is acknowledged when this returns, with what it returns. Calls start in the order of arrival."""


async def listen(feishu: Feishu, listener: Listener) -> NoReturn:
    """Raises what ended it."""
    found = await feishu.discover()
    try:
        url = URL(found["URL"])
        service = int(url.query["service_id"])
    except (KeyError, ValueError, TypeError):
        raise FeishuError(Trouble.UNANSWERED, "Feishu gave no usable address for the connection.") from None
    try:
        async with asyncio.timeout(TIMEOUT):
            proxy = await http.proxy_for(url.with_scheme("https" if url.scheme == "wss" else "http"))
            socket = await feishu.session.ws_connect(
                url, proxy=proxy, timeout=aiohttp.ClientWSTimeout(None, 1), max_msg_size=MAX_REQUEST
            )
    except aiohttp.WSServerHandshakeError as error:
        raise _refusal(error.status, error.headers or {}) from None
    except http.NETWORK_ERRORS as error:
        raise faults.of_network(error, TIMEOUT) from None
    async with socket:
        await listener.opened()
        await _Connection(socket, service, listener, found.get("ClientConfig")).run()


def _refusal(http_status: int, headers: Mapping[str, str]) -> FeishuError:
    status = headers.get("handshake-status", str(http_status))
    trouble = Trouble.CREDENTIALS if status in ("403", "514") else Trouble.UNANSWERED
    if headers.get("handshake-autherrcode") == _TOO_MANY_CONNECTIONS:
        trouble = Trouble.CROWDED
    return FeishuError(
        trouble, one_line(f"Feishu refused the connection ({status}). {headers.get('handshake-msg', '')}", 200)
    )


class _Connection:
    def __init__(
        self, socket: aiohttp.ClientWebSocketResponse, service: int, listener: Listener, config: object
    ) -> None:
        self._socket, self._service, self._listener = socket, service, listener
        self._interval, self._pong, self._parts = 120.0, asyncio.Event(), frames.Assembler()
        self._configure(config)

    async def run(self) -> NoReturn:
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._keep_pinging())
                async for message in self._socket:
                    if message.type is aiohttp.WSMsgType.BINARY:
                        self._read(group, message.data)
                    elif isinstance(message.data, aiohttp.WebSocketError):  # such as a frame past the limit
                        raise FeishuError(Trouble.UNANSWERED, f"A frame from Feishu was refused: {message.data}.")
                raise FeishuError(Trouble.UNANSWERED, "The connection to Feishu was closed.")
        except ExceptionGroup as errors:
            error = errors.exceptions[0]
        raise faults.of_network(error, TIMEOUT) if isinstance(error, http.NETWORK_ERRORS) else error

    def _configure(self, config: object) -> None:
        if isinstance(config, dict) and isinstance(given := config.get("PingInterval"), int | float) and given > 0:
            self._interval = given

    async def _keep_pinging(self) -> None:
        """A socket that has died silently looks just like a quiet one, except that no pong comes."""
        while True:
            self._pong.clear()
            try:
                async with asyncio.timeout(patience := min(2 * self._interval, TIMEOUT)):
                    await self._socket.send_bytes(frames.ping(self._service))
                    await self._pong.wait()
            except TimeoutError:
                raise FeishuError(Trouble.UNANSWERED, f"Feishu answered no ping within {patience:g} s.") from None
            await self._listener.ponged()
            await asyncio.sleep(self._interval)

    def _read(self, group: asyncio.TaskGroup, raw: bytes) -> None:
        try:
            frame = frames.Frame.FromString(raw)
            head, at = frames.headers(frame), time.monotonic()
            if frame.method == frames.CONTROL and head.get("type") == "pong":
                self._pong.set()
                with suppress(ValueError, RecursionError):
                    self._configure(json.loads(frame.payload))
            is_event = frame.method == frames.DATA and frame.IsInitialized()
            if is_event and (payload := self._parts.add(head, frame.payload, at)) is not None:
                group.create_task(self._answer(frame, payload, at))
        except (DecodeError, ValueError) as error:
            log.warning("A frame from Feishu was not understood: %s", error)

    async def _answer(self, frame: Any, payload: bytes, since: float) -> None:
        """A failure also ends the connection, so that the next one fetches what was not stored."""
        code, answer = 500, None
        try:
            answer, code = await self._listener.received(payload), 200
        finally:
            with suppress(*http.NETWORK_ERRORS):  # the reader sees that too
                await self._socket.send_bytes(frames.acknowledgement(frame, code, time.monotonic() - since, answer))
