"""All pages as one application."""

import importlib
import pkgutil

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from signaldesk.app import App
from signaldesk.chat.feishu.link import Link
from signaldesk.web.console import pages
from signaldesk.web.console.gate import Gate
from signaldesk.web.console.sessions import Sessions
from signaldesk.web.console.visit import Console
from signaldesk.worker.reception import Reception


def build_console(app: App, reception: Reception, link: Link, token: str) -> FastAPI:
    site = FastAPI(openapi_url=None, redirect_slashes=False)
    for module in pkgutil.walk_packages(pages.__path__, f"{pages.__name__}."):
        if routes := getattr(importlib.import_module(module.name), "routes", None):
            site.include_router(routes)
    for kind in (HTTPException, RequestValidationError):
        site.add_exception_handler(kind, _leave_to_the_gate)
    site.add_middleware(Gate, console=Console(app, reception, link, Sessions(app, token)))
    return site


async def _leave_to_the_gate(request: Request, error: Exception) -> Response:
    raise error
