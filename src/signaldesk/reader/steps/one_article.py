"""Extracting and summarising one article."""

import asyncio
from pathlib import Path

from signaldesk.clients.addresses import redact
from signaldesk.clients.fetcher import FetchError, fetcher_for
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError, ServiceError
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.core.text import one_line
from signaldesk.llm.gateway import AskFailed, Gateway
from signaldesk.llm.providers import Providers
from signaldesk.reader import extracted, filtering
from signaldesk.reader.extraction import articles
from signaldesk.reader.models import Article, Summarized
from signaldesk.reader.runs.models import RunOptions
from signaldesk.reader.summaries import by_model, extractive


async def extract_url(settings: Settings, url: str, timeout: float) -> Article:
    async with fetcher_for(settings, timeout) as fetcher:
        try:
            return await articles.extract_page(url, fetcher)
        except FetchError as error:
            raise ServiceError(f"{one_line(redact(url), 200)} could not be fetched: {error}.") from None


async def extract_item(db: Database, settings: Settings, data: object, timeout: float) -> Article:
    item = extracted.as_extractable(data)
    if not item.title and not item.content_html:
        return await extract_url(settings, item.url, timeout)
    async with fetcher_for(settings, timeout) as fetcher:
        return await articles.extract(item, fetcher, db)


async def summarize(
    db: Database,
    home: Home,
    settings: Settings,
    providers: Providers,
    article: Article,
    prompt: Path | None,
    options: RunOptions,
) -> Summarized:
    if not filtering.has_text(article):
        raise InputError(
            f"The article has no text to summarise{f': {article.fetch_error}' if article.fetch_error else ''}."
        )
    language = settings.signaldesk_language
    instructions = by_model.load_instructions(home, language, prompt)
    if (model := settings.model()) is None:
        interests = filtering.load_criteria(home, language).context.interest_topics
        return await asyncio.to_thread(extractive.summarize, article, language, interests)
    provider = providers.get(model, settings.llm_max_concurrency)
    async with Gateway(
        db, provider, settings, job_id=None, timeout=options.timeout_seconds, max_retries=options.max_retries
    ) as gateway:
        try:
            return (await by_model.summarize(gateway, instructions, article, settings.llm_max_article_chars))[0]
        except AskFailed as error:
            raise ServiceError(f"The model {model.name} gave no summary ({error}).") from None
