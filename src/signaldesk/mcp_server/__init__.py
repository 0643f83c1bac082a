"""The MCP face. `summary-mcp` serves it over stdio."""

import asyncio
import sys
from contextlib import suppress

from signaldesk.core.startup import tune_interpreter


def main() -> None:
    if {"-h", "--help"} & set(sys.argv[1:]):
        print("Usage: summary-mcp\n\nSignaldesk's MCP server, on stdio. `signaldesk init` prints how to register it.")
        return
    tune_interpreter()
    from signaldesk.app import App
    from signaldesk.mcp_server.server import build_server
    from signaldesk.worker.reception import Reception

    async def serve(app: App) -> None:
        async with Reception(app, short_lived=True) as reception:
            await build_server(app, reception).run_stdio_async()

    with App() as app, suppress(KeyboardInterrupt):
        asyncio.run(serve(app))
