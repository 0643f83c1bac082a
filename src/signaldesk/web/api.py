"""All routes as one application, with one shape for errors."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.routing import Route

from signaldesk import __version__
from signaldesk.app import App
from signaldesk.chat.feishu.link import Link
from signaldesk.core.errors import InputError, SignaldeskError, explain
from signaldesk.core.values import TOO_DEEP
from signaldesk.web import digest_routes, feishu_routes, operation_routes, work_routes, world_routes
from signaldesk.web.common import status_of
from signaldesk.web.console.site import build_console
from signaldesk.web.guard import Guard
from signaldesk.web.mcp_route import McpRoute
from signaldesk.worker.reception import Reception


def build_api(app: App, reception: Reception, link: Link, tools: McpRoute, token: str) -> FastAPI:
    # No pages for the description: those load scripts from the internet.
    api = FastAPI(title="Signaldesk", version=__version__, docs_url=None, redoc_url=None)
    for routes in (
        work_routes.router(app, reception),
        world_routes.router(app),
        feishu_routes.router(app, link),
        digest_routes.router(app, reception),
        operation_routes.router(app),
    ):
        api.include_router(routes)
    api.router.routes.append(Route("/mcp", tools))
    for kind in (SignaldeskError, HTTPException, RequestValidationError, Exception):
        api.add_exception_handler(kind, _error)
    api.add_middleware(Guard, token=token, console=build_console(app, reception, link, token))
    return api


async def _error(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException) and isinstance(error.__cause__, RecursionError):
        error = InputError(f"The request {TOO_DEEP}")
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        faults = (
            f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: {fault['msg']}" for fault in error.errors()[:20]
        )
        error = InputError("; ".join(faults).encode(errors="replace").decode())
    return JSONResponse({"error": explain(error)}, status_of(error))
