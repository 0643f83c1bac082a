"""The console in a test: served from a thread of this process, and used through plain HTTP or Chromium.

page = web.get("/ui/sources")
page = page.submit("/ui/sources/add", url="…")  # with the form's other fields, as a browser would
assert "…" in page.flash and page.texts("td") == […]

tab = browser.open("/ui/sources")  # Playwright's Page, signed in. Fill the home first
browser.shoot("/ui/sources", "sources-full")  # at both widths, into the folder that SHOTS names
"""

import asyncio
import os
import socket
import threading
from contextlib import AsyncExitStack, ExitStack
from functools import cached_property
from pathlib import Path

import httpx2
import turbohtml
import uvicorn
from playwright.sync_api import sync_playwright

from signaldesk.web.api import build_api
from signaldesk.web.guard import token_of
from signaldesk.web.mcp_route import McpRoute
from signaldesk.worker.child import child_worker
from signaldesk.worker.reception import Reception

SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 844}}


class Web:
    """Without a worker until `start_worker`, which costs a second."""

    def __init__(self, desk):
        self.app, self.token = desk.app, token_of(desk.app)

    def __enter__(self):
        listener, started = socket.create_server(("127.0.0.1", 0)), threading.Event()
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"

        async def main():
            async with Reception(self.app) as reception, AsyncExitStack() as self._stack:
                self._loop, self._stopping, self.link = (
                    asyncio.get_running_loop(),
                    asyncio.Event(),
                    await reception.link(),
                )
                api = build_api(self.app, reception, self.link, McpRoute(self.app, reception), self.token)
                server = uvicorn.Server(uvicorn.Config(api, lifespan="off", ws="none", log_config=None))
                serving = asyncio.create_task(server.serve([listener]))
                upkeep = [asyncio.create_task(work) for work in (reception.keep_up(), self.link.keep_up())]
                started.set()
                await self._stopping.wait()
                server.should_exit = True
                await serving
                for task in upkeep:
                    task.cancel()
                await asyncio.wait(upkeep)

        self._thread = threading.Thread(target=lambda: asyncio.run(main()), daemon=True)
        self._thread.start()
        while not started.wait(0.05):
            assert self._thread.is_alive()
        self.http = httpx2.Client(base_url=self.url, follow_redirects=True, timeout=60, verify=False)
        self.sign_in()
        return self

    def __exit__(self, *_):
        self.http.close()
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join(60)

    def start_worker(self):
        asyncio.run_coroutine_threadsafe(self._stack.enter_async_context(child_worker(self.app)), self._loop).result()

    def sign_in(self):
        self.get("/ui/sign-in").submit("/ui/sign-in", token=self.token, status=303, follow=False)

    def prefer(self, **choices):
        for name, value in choices.items():
            self.http.cookies.set(f"signaldesk_{name}", value)

    def get(self, path, status=200, **options):
        return Shown(self, self.http.get(path, **options), status)


class Shown:
    def __init__(self, web, response, status):
        self.web, self.response, self.html = web, response, response.text
        self.document = turbohtml.parse(self.html)
        self.text, self.flash = " ".join(self.texts("main")), " ".join(self.texts("#flash span"))
        self.error = " ".join(self.texts("[role=alert]"))
        self.path = response.url.raw_path.decode()
        assert response.status_code == status, (response.status_code, self.text or self.html)
        assert not self.select("[style], style, script:not([src])"), "the policy forbids inline styles and scripts"

    def select(self, selector):
        return list(self.document.select(selector))

    def texts(self, selector):
        return [" ".join(element.text.split()) for element in self.select(selector)]

    def fields(self, action, within=""):
        """What the first such form would send as it stands."""
        forms = self.select(f'{within} form[action="{action}"]')
        assert forms, f"no form for {action} among {[form.attrs.get('action') for form in self.select('form')]}"
        found = {}
        for field in forms[0].select("input[name], textarea[name], select[name]"):
            kind, value = field.attrs.get("type"), field.attrs.get("value") or ""
            if field.tag == "textarea":
                value = field.text
            elif field.tag == "select":
                options = [*field.select("option[selected]"), *field.select("option")]
                value = options[0].attrs["value"] if options else ""
            if kind != "file" and (kind not in ("checkbox", "radio") or "checked" in field.attrs):
                found.setdefault(field.attrs["name"], []).append(value)
        return {name: values[0] if len(values) == 1 else values for name, values in found.items()}

    def submit(self, action, /, within="", status=200, files=None, follow=True, **typed):
        """`within` is a selector around the form. None leaves a field out. `files` maps a name to (name, bytes)."""
        data = {name: value for name, value in (self.fields(action, within) | typed).items() if value is not None}
        return Shown(self.web, self.web.http.post(action, data=data, files=files, follow_redirects=follow), status)

    def undo(self):
        return self.submit(self.select("#flash form")[0].attrs["action"], within="#flash")


class Browser:
    """Notes every console error, policy violation and failed request. A refused form, a 422, is none of these."""

    def __init__(self, program, web):
        self.web, self.faults, self._program, self._stack = web, [], program, ExitStack()

    @cached_property
    def chromium(self):
        """Started late, since from then on this thread cannot call `asyncio.run`, as `desk.run` does."""
        playwright = self._stack.enter_context(sync_playwright())
        quiet = ["--disable-gpu", "--disable-quic"]
        return self._stack.enter_context(playwright.chromium.launch(executable_path=self._program, args=quiet))

    def open(self, path, size="desktop", dark=False, language=None, signed_in=True, **options):
        context = self.chromium.new_context(
            base_url=self.web.url, viewport=SIZES[size], color_scheme="dark" if dark else "light", **options
        )
        context.set_default_timeout(30_000)
        cookies = {cookie.name: cookie.value for cookie in self.web.http.cookies.jar if signed_in}
        cookies |= {"signaldesk_language": language} if language else {}
        place = {"domain": "127.0.0.1", "path": "/ui"}
        context.add_cookies([{"name": name, "value": value, **place} for name, value in cookies.items()])
        context.on("console", self._logged)
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        context.on("requestfailed", self._failed)
        tab = context.new_page()
        tab.goto(path)
        return tab

    def shoot(self, path, name, **options):
        """Also fails if the page is wider than the screen. Without SHOTS, that is all that it does."""
        tab = self.open(path, **options)
        for size, viewport in SIZES.items():
            tab.set_viewport_size(viewport)
            if folder := os.environ.get("SHOTS"):
                tab.screenshot(path=Path(folder) / f"{name}-{size}.png", full_page=True)
            assert tab.evaluate("document.documentElement.scrollWidth") <= viewport["width"], f"too wide for a {size}"
        tab.close()

    def close(self):
        self._stack.close()

    def _logged(self, message):
        # Chromium logs violations of the policy, and answers of 400 and above, as errors.
        if message.type == "error" and "status of 422" not in message.text:
            self.faults.append(f"{message.text} ({message.location['url']})")

    def _failed(self, request):
        if request.failure != "net::ERR_ABORTED":  # a download, or a poll that leaving the page cut off
            self.faults.append(f"{request.url}: {request.failure}")
