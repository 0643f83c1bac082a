"""Search, for an agent."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from signaldesk.app import App
from signaldesk.knowledge.models import MAX_HITS, Hits, Kind
from signaldesk.mcp_server.common import READS, tool_errors

_CHARACTERS = 15_000  # agents cut longer results


def register(server: MCPServer, app: App) -> None:
    @server.tool(annotations=READS)
    def search_knowledge(
        query: Annotated[str, Field(description="Keywords or a whole question, as plain text.")],
        limit: Annotated[int, Field(ge=1, le=MAX_HITS, description="Fewer come back if they would not fit.")] = 10,
        kind: Kind | None = None,
    ) -> Hits:
        """Search delivered articles, notes and the user's documents, best first. It matches words, not meanings."""
        from signaldesk.knowledge.search import search

        with tool_errors(), app.db.reading() as conn:
            hits = search(conn, query, limit, kind)
        while len(hits.model_dump_json(indent=2)) >= _CHARACTERS:
            hits.items.pop()
        return hits
