"""All routes as one application, with one shape for errors."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from mcp.server.mcpserver import MCPServer
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException

from signaldesk import __version__
from signaldesk.app import App
from signaldesk.chat.dispatcher import NoAnswerYet
from signaldesk.core.errors import InputError, NotFound, SignaldeskError, explain
from signaldesk.web import digest_routes, operation_routes, work_routes, world_routes
from signaldesk.web.guard import Guard
from signaldesk.worker.reception import Reception

_STATUSES = ((NotFound, 404), (InputError, 422), (NoAnswerYet, 504), (SignaldeskError, 503), (Exception, 500))


def build_api(app: App, reception: Reception, tools: MCPServer, token: str) -> FastAPI:
    # No pages for the description: those load scripts from the internet.
    api = FastAPI(title="Signaldesk", version=__version__, docs_url=None, redoc_url=None)
    for routes in (
        work_routes.router(app, reception),
        world_routes.router(app),
        digest_routes.router(app),
        operation_routes.router(app),
    ):
        api.include_router(routes)
    # The token already keeps out a page that rebinds its name to us, and a proxy may give any Host.
    any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    api.router.routes += tools.streamable_http_app(
        stateless_http=True, json_response=True, transport_security=any_host
    ).routes
    for kind in (SignaldeskError, HTTPException, RequestValidationError, Exception):
        api.add_exception_handler(kind, _error)
    api.add_middleware(Guard, token=token)
    return api


async def _error(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        faults = (
            f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: {fault['msg']}" for fault in error.errors()[:20]
        )
        error = InputError("; ".join(faults).encode(errors="replace").decode())
    return JSONResponse(
        {"error": explain(error)}, next(status for kind, status in _STATUSES if isinstance(error, kind))
    )
