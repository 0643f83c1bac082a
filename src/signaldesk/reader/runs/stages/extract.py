"""extract_articles."""

import asyncio
from typing import Any

from signaldesk.core.errors import ServiceError, explain
from signaldesk.core.tasks import for_each
from signaldesk.reader.extraction.articles import extract
from signaldesk.reader.models import Article, Summarized
from signaldesk.reader.runs import store
from signaldesk.reader.runs.stages.reposts import sketch
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.runs.stages.sharing import Share


async def extract_articles(run: Run) -> None:
    share = Share(run, "extract_articles")
    async with run.fetcher() as fetcher:

        async def one(row: Any) -> tuple[dict[str, Any], dict[str, Any]]:
            """The item's new columns, and its text's."""
            item, failure = store.item_of(row), None
            try:
                article = await extract(item, fetcher, run.db)
            except ServiceError:
                raise
            except Exception as error:  # markup that trips a library costs only its own item
                failure = Summarized(error=f"The text could not be extracted. {explain(error)}")
                article = Article(title=item.title, url=item.url, text="")
            done = {"extracted": True, "fetch_error": article.fetch_error, "summarized": failure}
            return done, {"article": article, "sketch": sketch(item, article)}

        async def batch(rows: list[Any]) -> None:
            results = dict(zip((row.position for row in rows), await asyncio.gather(*map(one, rows)), strict=True))
            await share.save(
                {at: done for at, (done, _) in results.items()}, {at: text for at, (_, text) in results.items()}
            )

        await for_each(share.batches(32), batch, at_once=6)
