"""An OpenClaw gateway's hook. It knows a repeated key only until it restarts, and only with the same body."""

import json

from aiohttp import web

from tests.fakes.server import FakeServer

TOKEN = "hook-token-0123"
_FIELDS = {"message", "name", "agentId", "model", "deliver", "channel", "to", "timeoutSeconds", "waitForCompletion"}


class FakeOpenClaw(FakeServer):
    def __init__(self):
        self.runs = []
        self.keys = {}
        # Functions that may answer in its place, before or after it takes the task.
        self.before = self.after = lambda: None

    @property
    def settings(self):
        return {"OPENCLAW_GATEWAY_URL": self.url, "OPENCLAW_HOOK_TOKEN": TOKEN}

    async def handle(self, request):
        if (request.method, request.path) != ("POST", "/hooks/agent"):
            return web.Response(status=404, text="Not Found")
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return web.Response(status=401, text="Unauthorized")
        raw = await request.read()
        body = json.loads(raw)
        if len(raw) > 256 * 1024 or not body.get("message") or body.keys() - _FIELDS:
            return web.json_response({"ok": False, "error": "invalid payload"}, status=400)
        if (early := self.before()) is not None:
            return early
        if (key := (request.headers.get("Idempotency-Key") or len(self.runs), raw)) not in self.keys:
            self.runs.append(body)
            self.keys[key] = f"run-{len(self.runs)}"
        late = self.after()
        return web.json_response({"ok": True, "runId": self.keys[key]}) if late is None else late
