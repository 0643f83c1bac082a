"""`signaldesk serve`: HTTP, MCP, the Feishu bot and the lanes in this process, and a worker in another."""

import asyncio
import gc
import socket
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import uvicorn

from signaldesk.app import App
from signaldesk.core.errors import ServiceError
from signaldesk.web.api import build_api
from signaldesk.web.guard import token_of
from signaldesk.web.mcp_route import McpRoute
from signaldesk.worker.child import child_worker
from signaldesk.worker.reception import Reception
from signaldesk.worker.stopping import run_until_stopped
from signaldesk.worker.upkeep import watch_schema

_GRACE_SECONDS = 5


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Ours stop it, so that the lanes and the worker are closed too."""
        return nullcontext()


def serve(app: App, host: str, port: int, ready: Callable[[str], None]) -> None:
    token = token_of(app)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise ServiceError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None
    # Connections inherit it. Without it, an answer's second packet waits 40 ms for the first one's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    with listener:
        run_until_stopped(_run(app, listener, token, lambda: ready(address)))


async def _run(app: App, listener: socket.socket, token: str, ready: Callable[[], None]) -> None:
    async with Reception(app) as reception:
        tools = McpRoute(app, reception)
        (dispatcher, _), link = await reception.open(), await reception.link()
        api = build_api(app, reception, link, tools, token)
        options = uvicorn.Config(
            api, lifespan="off", ws="none", access_log=False, log_config=None, timeout_graceful_shutdown=_GRACE_SECONDS
        )
        server = _Server(options)
        async with child_worker(app):
            await asyncio.to_thread(app.kernel.warm_up)
            gc.freeze()  # a full collection over all that is loaded would hold up an acknowledgement
            await link.restart()
            work = server.serve([listener]), reception.keep_up(), link.keep_up(), tools.keep_up(), watch_schema(app)
            serving, upkeep, bot, mcp, schema = tasks = list(map(asyncio.create_task, work))
            try:
                ready()
                for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                    ended.result()
            finally:
                bot.cancel()
                dispatcher.wind_down()
                server.should_exit = True  # requests under way get their answers
                await asyncio.wait([serving])
                upkeep.cancel()
                mcp.cancel()
                schema.cancel()
                await asyncio.wait(tasks)
