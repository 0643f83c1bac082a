"""The tools that do one stage for one article."""

import asyncio
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field

from signaldesk.app import App
from signaldesk.mcp_server.common import FETCHES, READS, Context, tool_errors
from signaldesk.reader.models import Article, Summary
from signaldesk.reader.runs.models import Timeout
from signaldesk.rules.models import FilterDecisionResult

_ITEM = "item_id, title, url, source_name, author, published_at, content_html"


class ArticleResult(BaseModel):
    article: Article


def register(server: MCPServer, app: App) -> None:
    @server.tool(annotations=FETCHES)
    async def extract_url_content(url: str, timeout_seconds: Timeout = 30) -> ArticleResult:
        """The article on a web page, as text and Markdown, with flags for a paywall, a block page or little text."""
        from signaldesk.reader.steps import one_article

        with tool_errors():
            return ArticleResult(article=await one_article.extract_url(app.settings(), url, timeout_seconds))

    @server.tool(annotations=FETCHES)
    async def extract_item_content(
        item: Annotated[dict[str, Any], Field(description=_ITEM)], timeout_seconds: Timeout = 30
    ) -> ArticleResult:
        """A feed item's article, as a run extracts it: from the item if that is whole, else from its page."""
        from signaldesk.reader.steps import one_article

        with tool_errors():
            db = await asyncio.to_thread(lambda: app.db)
            return ArticleResult(article=await one_article.extract_item(db, app.settings(), item, timeout_seconds))

    @server.tool(annotations=READS)
    def filter_summary_result(
        summary_result: Summary,
        extracted_article: Annotated[dict[str, Any] | None, Field(description="As an extract tool gives it.")] = None,
        item: Annotated[dict[str, Any] | None, Field(description=_ITEM)] = None,
        context: Context = None,
    ) -> FilterDecisionResult:
        """What the user's rules decide on a summary (keep, review or drop), and which rules matched."""
        from signaldesk.reader import extracted, filtering

        with tool_errors():
            criteria = filtering.load_criteria(app.home, app.settings().signaldesk_language, context=context)
            given_item, article = extracted.as_facts(item, extracted_article)
            return filtering.decide(criteria, summary_result, given_item, article)
