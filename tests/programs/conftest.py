import asyncio

import pytest
from mcp import Client, StdioServerParameters

from tests.desk import program


@pytest.fixture
def over_mcp(desk):
    """Runs `conversation(call)` against one `summary-mcp` process, with a bare environment."""

    def over_mcp(conversation, **environment):
        async def main():
            server = StdioServerParameters(
                command=program("summary-mcp"), env={"SIGNALDESK_HOME": str(desk.home.root), **environment}
            )
            async with Client(server) as client:

                async def call(tool, *, fails=False, **arguments):
                    result = await client.call_tool(tool, arguments)
                    assert result.is_error == fails, result.content
                    return result.content[0].text if fails else result.structured_content

                call.client = client
                return await conversation(call)

        return asyncio.run(main())

    return over_mcp
