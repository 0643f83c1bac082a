"""What every request passes first: the token, and the limit on its size."""

import secrets

from filelock import FileLock
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from signaldesk.app import App
from signaldesk.core.errors import InputError
from signaldesk.core.files import MAX_BYTES, read_text, write_new
from signaldesk.core.values import MAX_REQUEST

_OPEN = ("/healthz",)
_UPLOADS = ("/office/import",)


def token_of(app: App) -> str:
    if given := app.settings().signaldesk_token:
        return given.get_secret_value()
    app.home.create()
    with FileLock(app.home.locks / "token"):
        write_new(app.home.token, secrets.token_urlsafe(32).encode(), private=True)
    if not (token := read_text(app.home.token).strip()):
        raise InputError(f"{app.home.token} is empty. Delete it to get a new token.")
    return token


def bearer(headers: Headers) -> str:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else ""


def limited(headers: Headers, receive: Receive, limit: int) -> Receive:
    """Raises 413: at once if the size is declared, else when too much has come."""
    seen, too_large = 0, HTTPException(413, f"The request is larger than the limit of {limit // 2**20} MiB.")
    if int(headers.get("content-length", 0)) > limit:
        raise too_large

    async def counted() -> Message:
        nonlocal seen
        message = await receive()
        if (seen := seen + len(message.get("body", b""))) > limit:
            raise too_large
        return message

    return counted


class Guard:
    """The console has a gate of its own, so that its cookie opens nothing else."""

    def __init__(self, app: ASGIApp, token: str, console: ASGIApp) -> None:
        self._app, self._token, self._console = app, token.encode(), console

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _OPEN:
            return await self._app(scope, receive, send)
        if scope["path"] in ("/", "/ui", "/favicon.ico") or scope["path"].startswith("/ui/"):
            return await self._console(scope, receive, send)
        headers = Headers(scope=scope)
        if not secrets.compare_digest(bearer(headers).encode(), self._token):
            advice = (
                "Send the token as `Authorization: Bearer …`. It is SIGNALDESK_TOKEN, else the home's file `token`."
            )
            return await JSONResponse({"error": advice}, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        try:
            receive = limited(headers, receive, MAX_BYTES if scope["path"] in _UPLOADS else MAX_REQUEST)
        except HTTPException as error:
            return await JSONResponse({"error": error.detail}, 413)(scope, receive, send)
        return await self._app(scope, receive, send)
