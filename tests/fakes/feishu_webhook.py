"""A Feishu group's custom bot, which checks signatures and knows no repeats."""

import base64
import hashlib
import hmac
import json
import time

from aiohttp import web

from tests.fakes.feishu import LOSE
from tests.fakes.server import FakeServer

TOKEN, SECRET = "0a1b2c3d-hook-token", "signing-secret"


class FakeCustomBot(FakeServer):
    def __init__(self):
        self.posts, self.faults, self._times = [], [], []

    @property
    def settings(self):
        return {"FEISHU_WEBHOOK_URL": f"{self.url}/open-apis/bot/v2/hook/{TOKEN}", "FEISHU_WEBHOOK_SECRET": SECRET}

    async def handle(self, request):
        raw, at = await request.read(), time.time()
        body, fault = json.loads(raw), self.faults.pop(0) if self.faults else None
        key = f"{body.get('timestamp')}\n{SECRET}".encode()
        self._times.append(at)
        refusals = {
            19001: request.path != f"/open-apis/bot/v2/hook/{TOKEN}",
            19021: body.get("sign") != base64.b64encode(hmac.new(key, b"", hashlib.sha256).digest()).decode()
            or abs(int(body["timestamp"]) - at) > 3600,
            9499: len(raw) > 20 * 1024 or not isinstance(body.get("content"), dict),
            11232: sum(at - then < 1 for then in self._times) > 5 or sum(at - then < 60 for then in self._times) > 100,
            fault: fault not in (None, LOSE),
        }
        if code := next((code for code, applies in refusals.items() if applies), 0):
            return web.json_response({"code": code, "msg": "refused"})
        self.posts.append(body["content"])
        if fault == LOSE:
            request.transport.abort()
        return web.json_response({"code": 0, "msg": "success", "data": {}})
