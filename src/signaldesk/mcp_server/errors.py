"""Failures reach the agent as tool errors in our own words."""

from collections.abc import Iterator
from contextlib import contextmanager

from mcp.server.mcpserver.exceptions import ToolError

from signaldesk.core.errors import explain


@contextmanager
def tool_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ToolError(explain(error)) from None
