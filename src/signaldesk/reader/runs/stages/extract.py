"""extract_articles."""

import asyncio
from typing import Any

from sqlalchemy import Connection

from signaldesk.core.errors import ServiceError, explain
from signaldesk.core.tasks import for_each
from signaldesk.reader.extraction.articles import extract
from signaldesk.reader.models import Article, Summarized
from signaldesk.reader.runs import artifacts, store
from signaldesk.reader.runs.stages.run import Run


async def extract_articles(run: Run) -> None:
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
            results = list(zip(rows, await asyncio.gather(*map(one, rows)), strict=True))

            def save(conn: Connection) -> None:
                store.save(
                    conn, store.run_texts, run.id, {row.position: {"article": article} for row, (article, _) in results}
                )
                store.advance(
                    conn,
                    run.id,
                    {
                        row.position: {"extracted": True, "fetch_error": article.fetch_error, "summarized": failure}
                        for row, (article, failure) in results
                    },
                )

            def write_files() -> None:
                for row, (article, _) in results:
                    artifacts.write_extracted(run.home, row, article)

            await run.attempt.commit(save)
            await asyncio.to_thread(write_files)

        await for_each(run.to_do("extract_articles", 20), batch, at_once=8)
