"""extract_articles."""

import asyncio
from typing import Any

from signaldesk.core.errors import ServiceError, explain
from signaldesk.core.tasks import for_each
from signaldesk.reader.extraction.articles import extract
from signaldesk.reader.models import Article, Summarized
from signaldesk.reader.runs import store
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.runs.stages.sharing import Share


async def extract_articles(run: Run) -> None:
    share = Share(run, "extract_articles")
    async with run.fetcher() as fetcher:

        async def one(row: Any) -> tuple[Article, Summarized | None]:
            item = store.item_of(row)
            try:
                return await extract(item, fetcher, run.db), None
            except ServiceError:
                raise
            except Exception as error:  # markup that trips a library costs only its own item
                failure = Summarized(error=f"The text could not be extracted. {explain(error)}")
                return Article(title=item.title, url=item.url, text=""), failure

        async def batch(rows: list[Any]) -> None:
            results = dict(zip((row.position for row in rows), await asyncio.gather(*map(one, rows)), strict=True))
            await share.save(
                {
                    position: {"extracted": True, "fetch_error": article.fetch_error, "summarized": failure}
                    for position, (article, failure) in results.items()
                },
                texts={position: {"article": article} for position, (article, _) in results.items()},
            )

        await for_each(share.batches(20), batch, at_once=8)
