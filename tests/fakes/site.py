"""A web site: feeds and pages, with validators."""

import asyncio
import hashlib
import inspect

from aiohttp import web

from tests.fakes.server import FakeServer


class FakeSite(FakeServer):
    def __init__(self):
        self.routes = {}
        self.requests = []
        self.statuses = []
        self.delay = 0
        self.in_flight = self.peak = 0

    def serve(self, path, content, content_type="text/html"):
        """`content` is a body, an HTTP status, or a function of the request."""
        self.routes[path] = (content, content_type)
        return self.url + path

    def hits(self, path):
        return sum(request.path == path for request in self.requests)

    async def handle(self, request):
        self.requests.append(request)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            await asyncio.sleep(self.delay)
            response = await self._respond(request)
        finally:
            self.in_flight -= 1
        self.statuses.append(response.status)
        return response

    async def _respond(self, request):
        content, content_type = self.routes.get(request.path, (404, None))
        if callable(content):
            content = await result if inspect.isawaitable(result := content(request)) else result
        if isinstance(content, web.StreamResponse):
            return content
        if isinstance(content, int):
            return web.Response(status=content)
        body = content.encode() if isinstance(content, str) else content
        etag = f'"{hashlib.sha256(body).hexdigest()[:12]}"'
        if request.headers.get("If-None-Match") == etag:
            return web.Response(status=304)
        return web.Response(body=body, headers={"ETag": etag, "Content-Type": content_type})


def redirect(to):
    return lambda request: web.Response(status=302, headers={"Location": to})
