"""The MCP tools over HTTP. The SDK takes 30 MB, so it is loaded only for a server whose tools are called."""

import asyncio
from typing import TYPE_CHECKING

from starlette.types import ASGIApp, Receive, Scope, Send

from signaldesk.app import App
from signaldesk.worker.reception import Reception

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer


class McpRoute:
    def __init__(self, app: App, reception: Reception) -> None:
        self._app, self._reception = app, reception
        self._wanted = asyncio.Event()
        self._ready: asyncio.Future[ASGIApp] = asyncio.Future()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._wanted.set()
        await (await asyncio.shield(self._ready))(scope, receive, send)

    async def keep_up(self) -> None:
        """Until cancelled."""
        await self._wanted.wait()
        tools, served = await asyncio.to_thread(self._load)
        async with tools.session_manager.run():
            self._ready.set_result(served)
            await asyncio.Future()

    def _load(self) -> "tuple[MCPServer, ASGIApp]":
        from mcp.server.transport_security import TransportSecuritySettings

        from signaldesk.mcp_server.server import build_server

        tools = build_server(self._app, self._reception)
        # The token already keeps out a page that rebinds its name to us, and a proxy may give any Host.
        any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        return tools, tools.streamable_http_app(stateless_http=True, json_response=True, transport_security=any_host)
