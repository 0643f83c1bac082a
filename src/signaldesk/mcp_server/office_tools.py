"""The office, for an agent."""

from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from signaldesk.app import App
from signaldesk.chat.models import Answer, Id, Message, Text
from signaldesk.mcp_server.common import REPEATS, STARTS, tool_errors
from signaldesk.office.work.reports import Reported
from signaldesk.reader.sources.models import Onboarded
from signaldesk.worker.reception import Reception

_WAIT_SECONDS = 55


def register(server: MCPServer, app: App, reception: Reception) -> None:
    @server.tool(annotations=STARTS)
    async def ask_office(
        text: Annotated[Text, Field(description="The user's words: a question, a signal, a project, a task update.")],
        chat_id: Annotated[Id, Field(description="One for each conversation.")] = "agent",
        sender_id: Annotated[Id, Field(description="Who is speaking.")] = "agent",
        message_id: Annotated[Id | None, Field(description="Under the same id, a repeat is harmless.")] = None,
        mentioned: Annotated[bool, Field(description="False for what was only overheard.")] = True,
    ) -> Answer:
        """Hand the project office a message. Show the user its reply, and confirm a proposal only when they say so."""
        given = {"message_id": message_id} if message_id else {}
        with tool_errors():
            message = Message.model_validate(
                {
                    "channel": "mcp",
                    "chat_id": chat_id,
                    "sender_id": sender_id,
                    "text": text,
                    "addressed": mentioned,
                    **given,
                }
            )
            return await reception.ask(message, _WAIT_SECONDS)

    @server.tool(annotations=REPEATS)
    async def add_source(
        url: Annotated[str, Field(max_length=2048, description="A feed, or a site that has one.")],
    ) -> Onboarded:
        """Find a feed, try it and subscribe to it: in FreshRSS if that is configured, else directly."""
        from signaldesk.reader.sources import subscriptions

        with tool_errors():
            return await app.db.write(await subscriptions.onboard(app.settings(), url))

    @server.tool(annotations=REPEATS)
    def report_dispatch(dispatch_id: str, status: Literal["success", "failed"], summary: str = "") -> Reported:
        """Report on a task that Signaldesk dispatched to you. The chat that asked for it is told, once."""
        from signaldesk.office import dispatches
        from signaldesk.office.words import Words

        with tool_errors(), app.db.writing() as conn:
            return dispatches.report(conn, Words(app.settings().signaldesk_language), dispatch_id, status, summary)
