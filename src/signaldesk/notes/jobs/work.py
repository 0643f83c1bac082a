"""One attempt at a note job: write the notes that are missing, then try their uploads."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection

from signaldesk.core import lanes
from signaldesk.core.db import DatabaseAway
from signaldesk.core.errors import InputError, ServiceError, SignaldeskError
from signaldesk.core.home import Home
from signaldesk.core.jobs import Attempt
from signaldesk.core.sealing import unseal
from signaldesk.core.settings import Settings
from signaldesk.core.tasks import for_each
from signaldesk.knowledge import files as knowledge_files
from signaldesk.knowledge import store as knowledge
from signaldesk.llm.gateway import AskFailed, Gateway, ProviderUnusable
from signaldesk.llm.providers import Providers
from signaldesk.notes import files, pages, writing
from signaldesk.notes.choice import Override, models_for_notes
from signaldesk.notes.ima import channel as ima
from signaldesk.notes.jobs import store
from signaldesk.notes.models import Note
from signaldesk.outbox.sender import Sender
from signaldesk.reader.models import Article, Item
from signaldesk.reader.sources.items import article_key

_TURN_SECONDS = 0.2


class _Written(NamedTuple):
    note: Note
    model: str
    cached_calls: int
    # Why the model before that one did not write it.
    warnings: list[str]


class _NoNote(SignaldeskError):
    """This article gets no note. Others may."""


async def execute(attempt: Attempt, home: Home, settings: Settings, providers: Providers, sender: Sender) -> None:
    inputs = store.Inputs.model_validate(attempt.inputs)
    override = Override()
    if inputs.sealed_override:
        override = Override.model_validate_json(unseal(home, settings, inputs.sealed_override))
    models = models_for_notes(settings, override) if inputs.uses_model else []
    async with AsyncExitStack() as stack:
        gateways = [
            await stack.enter_async_context(
                Gateway(
                    attempt.db,
                    providers.get(model, settings.llm_max_concurrency),
                    settings,
                    job_id=attempt.job_id,
                    timeout=inputs.request.timeout_seconds,
                    max_retries=2 if model is models[-1] else 0,  # the main model is the other's retry
                )
            )
            for model in models
        ]
        job = _Job(attempt, home, inputs, gateways)
        await for_each(job.unwritten(), job.write, at_once=settings.llm_max_concurrency)
    rows = await job.rows()
    await sender.deliver({row.send_id for row in rows if row.send_id})
    if failed := [row for row in rows if row.note is None]:
        causes: dict[str, list[str]] = {}
        for row in failed:
            causes.setdefault(row.error, []).append(row.item["item_id"])
        details = " ".join(f"{', '.join(ids[:10])}: {cause}" for cause, ids in list(causes.items())[:3])
        raise SignaldeskError(f"{len(failed)} of {len(rows)} notes were not written. {details}")


@dataclass(frozen=True)
class _Job:
    attempt: Attempt
    home: Home
    inputs: store.Inputs
    gateways: Sequence[Gateway]

    async def rows(self) -> list[Any]:
        return await self.attempt.db.read(lambda conn: store.items(conn, self.attempt.job_id))

    async def unwritten(self) -> AsyncIterator[Any]:
        for row in await self.rows():
            if row.note is None:
                yield row

    async def write(self, row: Any) -> None:
        job_id, item = self.attempt.job_id, Item.model_validate(row.item)
        article = Article.model_validate(
            await self.attempt.db.read(lambda conn: store.article(conn, job_id, row.position))
        )
        try:
            note, model, cached_calls, warnings = await self._note(item, article)
        except DatabaseAway:
            raise
        except (_NoNote, ServiceError) as failure:
            error = str(failure)
            await self.attempt.commit(lambda conn: store.update(conn, job_id, row.position, error=error))
            return
        incomplete = article.quality_flags.is_truncated or article.quality_flags.is_blocked
        warnings += ["Only part of the article could be fetched, so the note covers only that."] if incomplete else []
        if self.gateways:
            body = pages.knowledge_note(item, note, self.inputs.language, incomplete=incomplete)
        else:
            body = pages.excerpt_note(item, note, article.text, self.inputs.language, incomplete=incomplete)
        properties = pages.properties(item, note.keywords, note.topics, model=model)
        content = files.content(item, self.inputs.kind, properties, body)
        path = await asyncio.to_thread(files.place, self._folder(), item, self.inputs.kind, content)
        document = await asyncio.to_thread(knowledge_files.read, path, "note")

        def save(conn: Connection) -> None:
            knowledge.put(conn, [document])
            store.update(
                conn,
                job_id,
                row.position,
                note=note,
                path=self.home.portable(path),
                file=content,
                model=model,
                cached_calls=cached_calls,
                warning=" ".join(warnings) or None,
                error=None,
                send_id=ima.enqueue(conn, item, body) if self.inputs.request.upload else None,
            )

        await self.attempt.commit(save)

    async def _note(self, item: Item, article: Article) -> _Written:
        if not article.text.strip():
            raise _NoNote(f"The article has no text{f' ({article.fetch_error})' if article.fetch_error else ''}.")
        if len(article.text) > writing.MAX_CHARS:
            raise _NoNote(f"The article is longer than the limit of {writing.MAX_CHARS:,} characters.")
        if not self.gateways:
            note, name = await asyncio.to_thread(writing.excerpts, article, self.inputs.language)
            return _Written(note, name, 0, [])
        # One job at a time on an article, so that the second of two quick picks finds the reply in the cache.
        while True:
            async with lanes.hold(
                self.attempt.db, self.home, f"note/{article_key(item)}", self.attempt.executor_id
            ) as lane:
                if lane:
                    return await self._ask(article)
            await asyncio.sleep(_TURN_SECONDS)

    async def _ask(self, article: Article) -> _Written:
        failures: list[str] = []
        for gateway in self.gateways:
            writer = writing.Writer(gateway, self.inputs.instructions, article)
            try:
                note = await writer.write()
            except ProviderUnusable as error:
                failures.append(str(error))
            except AskFailed as error:
                failures.append(f"The model {gateway.model.name} gave no note ({error}).")
            else:
                warnings = [f"{failure} The main model wrote the note." for failure in failures]
                return _Written(note, gateway.model.name, writer.cached_calls, warnings)
        raise _NoNote(" ".join(failures))

    def _folder(self) -> Path:
        """It was checked, links resolved, when the job was created."""
        folder = self.home.here(self.inputs.folder or self.inputs.request.output_dir)
        if folder.resolve() != folder:
            raise InputError(f"{folder} now leads to another place. Start a new job.")
        return folder
