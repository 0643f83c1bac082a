"""A webhook's receiver, which checks a signature as the manual says to."""

import hashlib
import hmac
import json
import time

from aiohttp import web

from tests.fakes.server import FakeServer

PATH, SECRET = "/hook/tok3n-in-path?sp=%2Frun&sig=tok3n%7E", "签名 secret"


class FakeReceiver(FakeServer):
    def __init__(self):
        self.posts, self.paths = [], []
        # Statuses to answer with first. "drop" hangs up.
        self.script = []

    @property
    def settings(self):
        return {"DIGEST_WEBHOOK_URL": self.url + PATH, "DIGEST_WEBHOOK_SECRET": SECRET}

    async def handle(self, request):
        self.paths.append(request.raw_path)
        if (request.method, request.raw_path, request.content_type) != ("POST", PATH, "application/json"):
            return web.Response(status=404, text=f"No {request.raw_path}")
        body, moment = await request.read(), request.headers.get("X-Signaldesk-Timestamp", "0")
        expected = "sha256=" + hmac.new(SECRET.encode(), moment.encode() + b"." + body, hashlib.sha256).hexdigest()
        if request.headers.get("X-Signaldesk-Signature") != expected or abs(time.time() - int(moment)) > 300:
            return web.Response(status=401)
        self.posts.append((request.headers["Idempotency-Key"], json.loads(body)))
        status = self.script.pop(0) if self.script else 204
        if status == "drop":
            request.transport.abort()
            return web.Response()
        return web.Response(status=status, headers={"Location": f"{self.url}/elsewhere"})
