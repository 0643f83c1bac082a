"""An OpenAI-compatible provider that refuses what DeepSeek refuses."""

import asyncio
import inspect
import json

from aiohttp import web

from tests.fakes.server import FakeServer

KEY = "sk-test-0123456789"
MODEL = "test-model"
SUMMARY = {
    "summary": "一段摘要。",
    "highlights": ["要点一", "要点二", "要点三"],
    "keywords": ["重试", "幂等"],
    "topics": ["可靠性"],
    "category": "方法论",
    "worth_keeping": True,
    "reason": "可以复用。",
}
NOTE = {
    "conclusion": "每一步都要能安全地重做。",
    "arguments": ["重试的前提是幂等"],
    "methods": ["先查编号再写入"],
    "details": ["落盘以后才通知上游"],
    "takeaways": ["给每次写入一个固定的键"],
    "keywords": ["重试", "幂等"],
    "topics": ["可靠性"],
}
_FIELDS = {"model", "messages", "temperature", "max_tokens", "response_format", "thinking"}


def error(status, message, code=None, headers=None):
    return web.json_response({"error": {"message": message, "code": code}}, status=status, headers=headers)


def completion(content, finish_reason="stop"):
    content = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return web.json_response({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}})


class FakeModel(FakeServer):
    def __init__(self, delay=0.0, capacity=None, name=MODEL, key=KEY):
        self.name, self.key = name, key
        self.delay = delay
        self.capacity = capacity
        self.takes_schema = False
        # Given the article's text and the request's body, it may answer in the model's place.
        self.script = lambda text, body: None
        self.calls = []
        self.keys_seen = set()
        self.throttled = 0
        self.in_flight = self.peak = 0

    @property
    def settings(self):
        return {"LLM_API_URL": f"{self.url}/v1", "LLM_API_KEY": self.key, "LLM_MODEL": self.name}

    @property
    def titles(self):
        """The first line of each article sent."""
        return [call["messages"][1]["content"].partition("\n")[0] for call in self.calls if len(call["messages"]) > 1]

    async def handle(self, request):
        if (request.method, request.path) != ("POST", "/v1/chat/completions"):
            return error(404, "Not Found")
        self.keys_seen.add(given := request.headers.get("Authorization"))
        if given != f"Bearer {self.key}":
            return error(401, f"Incorrect API key provided: {given}")
        body = json.loads(await request.content.read())
        if refusal := self._refusal(body):
            return error(400, refusal, "invalid_request_error")
        if self.capacity is not None and self.in_flight >= self.capacity:
            self.throttled += 1
            return error(429, "Too many concurrent requests", "1302")
        self.calls.append(body)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            await asyncio.sleep(self.delay)
            text = next(message["content"] for message in body["messages"] if message["role"] == "user")
            scripted = await result if inspect.isawaitable(result := self.script(text, body)) else result
        finally:
            self.in_flight -= 1
        asked_for = NOTE if '"takeaways"' in body["messages"][0]["content"] else SUMMARY
        return completion(asked_for) if scripted is None else scripted

    def _refusal(self, body):
        mode = body.get("response_format", {}).get("type")
        if body.get("model") != self.name:
            return "Model Not Exist"
        if unknown := body.keys() - _FIELDS:
            return f"Unrecognized request argument supplied: {unknown.pop()}"
        if mode == "json_schema" and not self.takes_schema:
            return "This response_format type is unavailable now"
        if mode == "json_object" and "json" not in json.dumps(body["messages"]).lower():
            return "Prompt must contain the word 'json' in some form to use 'response_format' of type 'json_object'."
        return None
