"""Feishu's side of the long connection. An event that is raised while no client is connected is lost."""

import asyncio
import base64
import json
import random
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import WSMsgType, web

from tests.fakes.feishu_frames import Frame

ACK_SECONDS = 3


@dataclass
class Ack:
    code: int
    seconds: float
    data: dict | None


@dataclass(eq=False)
class Line:
    socket: web.WebSocketResponse
    transport: asyncio.Transport
    is_silent: bool = False  # it looks open, and nothing passes


class Sockets:
    def __init__(self):
        self.lines, self.acks, self.violations = [], [], []
        self.opened = self.pings = 0
        self.ping_interval, self.most = 90, 50
        self.redeliveries = (15, 300, 3600, 21600)
        self._tickets, self._awaited, self._random = set(), {}, random.Random(0)

    @property
    def config(self):
        return {"ReconnectCount": -1, "ReconnectInterval": 90, "ReconnectNonce": 25, "PingInterval": self.ping_interval}

    def discover(self, port):
        self._tickets.add(ticket := secrets.token_hex(8))
        return {
            "URL": f"ws://127.0.0.1:{port}/ws?device_id=1&service_id=7&ticket={ticket}",
            "ClientConfig": self.config,
        }

    async def serve(self, request):
        if (ticket := request.query.get("ticket")) not in self._tickets:
            return web.Response(status=403, headers={"handshake-status": "403", "handshake-msg": "forbidden"})
        self._tickets.remove(ticket)
        if len(self.lines) >= self.most:
            refusal = {"handshake-status": "514", "handshake-msg": "too many", "handshake-autherrcode": "1000040350"}
            return web.Response(status=400, headers=refusal)
        line = Line(web.WebSocketResponse(autoping=False), request.transport)
        await line.socket.prepare(request)
        self.lines.append(line)
        self.opened += 1
        try:
            async for message in line.socket:
                if message.type is WSMsgType.PING and not line.is_silent:
                    await line.socket.pong(message.data)
                elif message.type is WSMsgType.BINARY and not line.is_silent:
                    await self._read(line, message.data)
        finally:
            self.lines.remove(line)
        return line.socket

    async def _read(self, line, raw):
        try:
            frame = Frame.decode(raw)
            assert frame.service == 7
            if frame.method == 0:
                assert frame.headers == {"type": "ping"}
                self.pings += 1
                await self._write(line, Frame(0, {"type": "pong"}, json.dumps(self.config).encode()))
            elif waiting := self._awaited.pop((frame.headers["message_id"], frame.headers["seq"], frame.seq_id), None):
                assert frame.headers["biz_rt"].isdecimal()
                waiting.set_result(json.loads(frame.payload))
        except (KeyError, AssertionError, ValueError) as error:
            self.violations.append(f"a bad frame: {error!r}")

    async def _write(self, line, frame):
        if not line.is_silent:
            with suppress(ConnectionError):
                await line.socket.send_bytes(frame.encode())

    async def push(self, event, *, parts=1, kind="event"):
        """The acknowledgement, if one comes in time. Parts leave in any order."""
        if not self.lines:
            return None
        raw = event if isinstance(event, bytes) else json.dumps(event, ensure_ascii=False).encode()
        line, message_id, seq_id = self._random.choice(self.lines), secrets.token_hex(8), self._random.getrandbits(63)
        order, size, started = self._random.sample(range(parts), parts), -(-len(raw) // parts), time.perf_counter()
        waiting = self._awaited[message_id, str(order[-1]), seq_id] = asyncio.get_running_loop().create_future()
        for seq in order:
            headers = {"type": kind, "message_id": message_id, "sum": parts, "seq": seq, "trace_id": message_id}
            await self._write(line, Frame(1, headers, raw[seq * size : (seq + 1) * size], seq_id=seq_id, log_id=1))
        if not (await asyncio.wait([waiting], timeout=ACK_SECONDS))[0]:
            return None
        answer = waiting.result()
        data = json.loads(base64.b64decode(answer["data"])) if answer.get("data") else None
        self.acks.append(ack := Ack(answer["code"], time.perf_counter() - started, data))
        return ack

    async def deliver(self, event, **options):
        for wait in (0, *self.redeliveries) if self.lines else ():
            if wait:
                await asyncio.sleep(wait)
            if (ack := await self.push(event, **options)) and ack.code == 200:
                return ack
        return None

    def drop(self):
        for line in self.lines:
            line.transport.abort()

    def silence(self):
        for line in self.lines:
            line.is_silent = True
