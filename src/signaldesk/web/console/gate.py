"""What every request to the console passes: the sign-in, the check of forms, the headers, and pages for errors."""

import asyncio
import logging
from collections import OrderedDict
from urllib.parse import unquote

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from signaldesk.core.errors import SignaldeskError, explain
from signaldesk.core.files import MAX_BYTES
from signaldesk.web.common import status_of
from signaldesk.web.console.drawing import FRAME, assets, warm_up
from signaldesk.web.console.forms import Form, Refusal
from signaldesk.web.console.visit import Console, Visit
from signaldesk.web.guard import bearer, limited

log = logging.getLogger(__name__)
SIGN_IN = "/ui/sign-in"
_OPEN = (SIGN_IN, "/ui/preferences")
_GUEST_BYTES, _FIELDS_BYTES = 2**14, 2**16
_REMEMBERED, _LONGEST_PATH = 1000, 2000
# The fields that say what was acted on. Others may be secrets.
_NAMING = ("_key", "id", "number", "date", "edition", "term")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    b"content-security-policy": _POLICY.encode(),
    b"x-frame-options": b"DENY",
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"no-referrer",
    b"cross-origin-resource-policy": b"same-origin",
    b"cache-control": b"no-store",
}


class Gate:
    def __init__(self, app: ASGIApp, console: Console) -> None:
        self._pages, self._console = app, console
        # Where each recent form led, or None if it failed and so may be tried again.
        self._sent: OrderedDict[tuple[str, bytes], asyncio.Future[str | None]] = OrderedDict()
        self._warming: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def with_headers(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun, own = True, dict(message["headers"])
                message["headers"] = [*message["headers"], *(pair for pair in _HEADERS.items() if pair[0] not in own)]
                # A script cannot see where a redirect leads, nor its anchor, so it is told without being sent there.
                if message["status"] == 303 and "x-in-place" in visit.request.headers:
                    message["status"] = 200
            await send(message)

        visit = scope["visit"] = Visit(self._console, Request(scope, receive))
        try:
            await self._serve(visit, receive, with_headers)
        except ClientDisconnect:
            pass
        except Exception as error:
            if has_begun:
                raise
            await (await asyncio.to_thread(_error_page, visit, error))(scope, receive, with_headers)
        if self._warming is None:  # not before, since a server that nobody looks at need not hold the templates
            self._warming = asyncio.create_task(asyncio.to_thread(warm_up))

    async def _serve(self, visit: Visit, receive: Receive, send: Send) -> None:
        request, scope = visit.request, visit.request.scope
        visit.session = self._session(visit)
        if len(scope["path"]) > _LONGEST_PATH:
            raise HTTPException(404)
        is_action = request.method not in ("GET", "HEAD")
        if is_action:
            # Another port of this host is the same site, so SameSite lets its forms through.
            if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
                raise HTTPException(403)
            if visit.session or scope["path"] in _OPEN:
                limit = MAX_BYTES + _FIELDS_BYTES if visit.session else _GUEST_BYTES
                visit.form = await Form.read(Request(scope, limited(request.headers, receive, limit)))
        if response := _without_a_page(visit):
            await response(scope, receive, send)
        elif not is_action:
            await self._pages(dict(scope), receive, send)
        elif not visit.is_genuine():
            raise HTTPException(403)
        else:
            await (self._act if scope["path"] in _OPEN else self._act_once)(visit, receive, send)

    def _session(self, visit: Visit) -> str | None:
        sessions = self._console.sessions
        if name := sessions.named_by(visit.request.cookies.get(sessions.cookie, "")):
            return name
        given = bearer(visit.request.headers)
        return "bearer" if given and sessions.accepts(given, visit.address) else None

    async def _act_once(self, visit: Visit, receive: Receive, send: Send) -> None:
        key = visit.request.scope["path"], await asyncio.to_thread(visit.form.digest)
        if key in self._sent and (earlier := await asyncio.shield(self._sent[key])):
            return await RedirectResponse(earlier, 303)(visit.request.scope, receive, send)
        outcome = self._sent[key] = asyncio.Future()
        if len(self._sent) > _REMEMBERED:
            self._sent.popitem(last=False)

        async def noted(message: Message) -> None:
            if message.get("status") == 303:
                log.info(
                    "The operator did %s %s",
                    key[0],
                    {name: visit.form[name][:60] for name in _NAMING if visit.form[name]},
                )
                outcome.set_result(dict(message["headers"])[b"location"].decode())
            await send(message)

        try:
            await self._act(visit, receive, noted)
        finally:
            if not outcome.done():
                outcome.set_result(None)

    async def _act(self, visit: Visit, receive: Receive, send: Send) -> None:
        scope = visit.request.scope
        try:
            await self._pages(dict(scope), receive, send)
        except SignaldeskError as error:
            path, _, query = visit.here.partition("?")
            asked = {"method": "GET", "path": unquote(path), "raw_path": path.encode(), "query_string": query.encode()}
            scope = {**scope, **asked}
            again = scope["visit"] = Visit(self._console, Request(scope, receive))
            again.session = visit.session
            again.refusal = Refusal(
                visit.request.scope["path"],
                visit.form,
                visit.cause(str(error)),
                status if (status := status_of(error)) < 500 else 422,
            )
            try:
                await self._pages(scope, receive, send)
            except (SignaldeskError, HTTPException):
                raise error from None


def _without_a_page(visit: Visit) -> Response | None:
    path = visit.request.scope["path"]
    if asset := assets().get("icon.svg" if path == "/favicon.ico" else path.removeprefix("/ui/static/")):
        return Response(asset.content, headers={"Cache-Control": "max-age=31536000"}, media_type=asset.media_type)
    if path in ("/", "/ui/"):
        return RedirectResponse("/ui", 303)
    if not visit.session and path not in _OPEN:
        return RedirectResponse(visit.url(SIGN_IN, next=None if visit.here == "/ui" else visit.here), 303)
    return None


def _error_page(visit: Visit, error: Exception) -> Response:
    visit.package = FRAME
    if isinstance(error, HTTPException | RequestValidationError):
        status, cause = getattr(error, "status_code", 404), ""
    else:
        status, cause = status_of(error), visit.cause(explain(error))
    return visit.render("error.html", status, code=status if f"error_{status}" in visit.t else 500, cause=cause)
