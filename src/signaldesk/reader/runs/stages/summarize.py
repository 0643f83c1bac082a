"""generate_summaries."""

import asyncio
from collections import ChainMap
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from signaldesk.clients.chat_completions import Fault
from signaldesk.core.errors import InputError, explain
from signaldesk.core.tasks import Together, for_each
from signaldesk.llm.gateway import AskFailed, Gateway, ProviderUnusable
from signaldesk.reader.filtering import needs_summary
from signaldesk.reader.models import Article, Summarized
from signaldesk.reader.runs import store
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.runs.stages.sharing import Share
from signaldesk.reader.summaries import by_model, extractive

_DOUBT_AFTER = 5  # failures in a row
_MANY_FAILURES = 10
_SEVERAL_FAILURES = 3
_FEW_AHEAD = 8


async def generate_summaries(run: Run) -> None:
    share = Share(run, "generate_summaries")
    if not run.inputs.uses_model:
        async for rows in share.batches(20):
            await share.save(_columns(await asyncio.to_thread(_without_model, run, rows)))
        return
    if (model := run.settings.model()) is None:
        raise InputError(f"This run uses a model, but its settings are missing here. Put them in {run.home.env}.")
    options, provider = run.inputs.options, run.providers.get(model, run.settings.llm_max_concurrency)
    async with Gateway(
        run.db, provider, run.settings, job_id=run.id, timeout=options.timeout_seconds, max_retries=options.max_retries
    ) as gateway:
        await _WithModel(run, share, gateway).summarize_all()


def _article_to_read(run: Run, row: Any) -> Article | None:
    article = Article.model_validate(row.article)
    return article if needs_summary(run.inputs, store.item_of(row), article) else None


def _without_model(run: Run, rows: list[Any]) -> dict[int, Summarized]:
    def one(row: Any) -> Summarized:
        article = _article_to_read(run, row)
        try:
            return (
                extractive.summarize(article, run.inputs.language, run.inputs.context.interest_topics)
                if article
                else Summarized()
            )
        except Exception as error:
            return Summarized(error=f"No summary. {explain(error)}")

    return {row.position: one(row) for row in rows}


def _columns(results: dict[int, Summarized], *, cached: bool = False) -> dict[int, dict[str, Any]]:
    return {position: {"summarized": result, "cached": cached} for position, result in results.items()}


class _WithModel:
    """Tells bad articles, which go out for review, from a bad model, which stops the run."""

    def __init__(self, run: Run, share: Share, gateway: Gateway) -> None:
        self._run, self._share, self._gateway = run, share, gateway
        self._save = Together[dict[int, dict[str, Any]], None](lambda many: share.save(dict(ChainMap(*many))))
        self._failed: dict[int, tuple[Any, AskFailed]] = {}
        self._failures_in_a_row = 0
        self._has_answered = False  # the model itself, not the cache

    async def summarize_all(self) -> None:
        run = self._run
        # More than the ceiling, so that no slot stands idle; but what one worker holds, no other can take.
        ahead = _FEW_AHEAD if self._share.is_open else run.settings.llm_max_concurrency + 16
        at_once = run.settings.llm_max_concurrency + ahead
        await for_each(self._unread(ahead), self._try, at_once=at_once)
        await for_each(self._failures(), partial(self._try, max_retries=0), at_once=at_once)
        if not self._failed:
            return
        if len(self._failed) > 1 or not self._has_answered:
            await self._check_model()
        by_the_model = store.run_items.c.summarized["summarizer"].as_string() != Summarized().summarizer
        succeeded = await run.db.read(lambda conn: store.count(conn, run.id, by_the_model))
        # A model can pass the control and still be too slow for real articles.
        if len(self._failed) > succeeded and len(self._failed) >= (_MANY_FAILURES if succeeded else _SEVERAL_FAILURES):
            self._stop(next(iter(self._failed.values()))[1])
        await self._save(_columns({position: _no_summary(error) for position, (_, error) in self._failed.items()}))

    async def _unread(self, at_a_time: int) -> AsyncIterator[Any]:
        async for rows in self._share.batches(at_a_time):
            for row in rows:
                yield row
                await asyncio.sleep(0)  # lets the first calls leave while later ones are prepared

    async def _failures(self) -> AsyncIterator[Any]:
        for row, _ in list(self._failed.values()):
            yield row

    async def _try(self, row: Any, max_retries: int | None = None) -> None:
        inputs = self._run.inputs
        result, cached = Summarized(), False
        if article := _article_to_read(self._run, row):
            try:
                result, cached = await by_model.summarize(
                    self._gateway,
                    inputs.instructions,
                    article,
                    inputs.max_article_chars,
                    max_retries=max_retries,
                    subject=row.item_id,
                )
                if not cached:
                    self._has_answered, self._failures_in_a_row = True, 0
            except AskFailed as error:
                if error.fault is not Fault.REFUSED:
                    self._failed[row.position] = (row, error)
                    self._failures_in_a_row += 1
                    if self._failures_in_a_row == _DOUBT_AFTER:
                        await self._check_model()
                    return
                result = _no_summary(error)
        self._failed.pop(row.position, None)
        await self._save(_columns({row.position: result}, cached=cached))

    async def _check_model(self) -> None:
        try:
            await by_model.try_control(self._gateway, self._run.inputs.instructions)
        except AskFailed as error:
            self._stop(error)
        self._failures_in_a_row = 0

    def _stop(self, cause: AskFailed) -> None:
        stop = ProviderUnusable(
            f"The model {self._gateway.model.name} fails on article after article ({cause}). "
            "Check the provider's status, LLM_MODEL and the timeout, or try another model."
        )
        self._gateway.stop(stop)
        raise stop


def _no_summary(error: AskFailed) -> Summarized:
    return Summarized(error=f"The model gave no summary ({error}).")
