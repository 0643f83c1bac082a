"""The MCP face. `summary-mcp` serves it over stdio."""

from contextlib import suppress

from signaldesk.core.startup import speed_up_imports


def main() -> None:
    speed_up_imports()
    from signaldesk.app import App
    from signaldesk.mcp_server.server import build_server

    with App() as app, suppress(KeyboardInterrupt):
        build_server(app).run()
