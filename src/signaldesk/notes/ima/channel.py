"""The outbox's channel to IMA: import the note, then add it to the knowledge base."""

import re
from collections.abc import Awaitable, Mapping

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.clients.ima import NOTE_DELETED, Ima, ImaError, Trouble
from signaldesk.core.markdown import escape
from signaldesk.core.settings import ImaAccount
from signaldesk.core.text import fold
from signaldesk.notes import pages
from signaldesk.notes.ima import bases
from signaldesk.notes.ima.once import CannotTell, Write, once
from signaldesk.outbox import store as outbox
from signaldesk.outbox.channels import Failed, Message, Outcome, Retry, Sent, Unknown
from signaldesk.reader.models import Item
from signaldesk.reader.sources.items import article_key

NAME = "ima"
_TITLE_START = 20  # IMA may cut a title, so only this much of it is compared


def enqueue(conn: Connection, item: Item, markdown: str) -> int:
    """One destination, since IMA throttles parallel writers; and one key an article, whatever its note says."""
    title = pages.title_of(item)
    return outbox.enqueue(conn, NAME, "daily", article_key(item), title, {"title": title, "markdown": markdown})


class _Progress(BaseModel):
    # Notes and entries of this title that were there before ours, and must not be taken for it.
    namesakes: list[str] = []
    asked_a_person: bool = False
    note: Write = Write()
    entry: Write = Write()


class ImaChannel:
    interval = 0.2
    repeatable = True

    def __init__(self, account: ImaAccount) -> None:
        self._account = account

    async def send(self, message: Message) -> Outcome:
        async with Ima(self._account) as ima:
            try:
                return await _Upload(ima, message).into(await bases.resolve(ima, self._account, message.lane))
            except ImaError as error:
                return Failed(str(error)) if error.trouble is Trouble.REFUSED else Retry(str(error), error.wait)


class _Upload:
    def __init__(self, ima: Ima, message: Message) -> None:
        self._ima, self._message = ima, message
        self._title: str = message.payload["title"]
        self._progress = _Progress.model_validate(message.checkpoint)

    async def into(self, base_id: str) -> Outcome:
        try:
            return await self._write(base_id)
        except CannotTell as error:
            self._progress.asked_a_person = True
            await self._save()
            return Unknown(f"A write got no answer and cannot be looked up. {error} Look in IMA before you retry.")
        except ImaError as error:
            if error.code == NOTE_DELETED:  # so that a retry imports it anew
                self._progress = _Progress()
                await self._save()
            raise

    async def _write(self, base_id: str) -> Sent:
        ima, progress = self._ima, self._progress
        # Only a person's retry starts the count again, and it means: if you still cannot tell, send.
        dare = progress.asked_a_person and self._message.attempt == 1
        progress.asked_a_person = False
        if not progress.note.id and not progress.note.in_doubt:
            notes = await self._if_allowed(self._search())
            # Listing a large base costs many calls, which only a namesake among the notes makes worth it.
            progress.namesakes = notes + await self._if_allowed(ima.entries(base_id, first_page=not notes))

        async def find_note() -> str | None:
            return await self._unclaimed("note", await self._search())

        async def find_entry() -> str | None:
            return await self._unclaimed("entry", await ima.entries(base_id))

        markdown = self._message.payload["markdown"]
        note_id = await once(progress.note, self._save, lambda: ima.import_note(markdown), find_note, dare=dare)
        media_id = await once(
            progress.entry, self._save, lambda: ima.add_note(base_id, self._title, note_id), find_entry, dare=dare
        )
        return Sent({"knowledge_base_id": base_id, "note_id": note_id, "media_id": media_id})

    async def _save(self) -> None:
        await self._message.save(self._progress)

    async def _if_allowed(self, listing: Awaitable[Mapping[str, str]]) -> list[str]:
        """An account that may not look can still upload."""
        try:
            return self._namesakes(await listing)
        except ImaError as error:
            if error.trouble is not Trouble.REFUSED:
                raise
            return []

    async def _search(self) -> dict[str, str]:
        """By the longest stretch of the title's start that reads the same in Markdown."""
        stretches = re.split(r"[\\`*\[\]|_~=%$#^&<>]", self._title[:_TITLE_START])
        return await self._ima.search_notes(max(stretches, key=len).strip(" -+") or self._title)

    async def _unclaimed(self, kind: str, titles: Mapping[str, str]) -> str | None:
        """What bears our title, and is neither older than our write nor another upload's."""
        saved = await self._message.lane.db.read(lambda conn: outbox.checkpoints(conn, NAME))
        taken = {*self._progress.namesakes, *(checkpoint[kind]["id"] for checkpoint in saved)}
        return next((remote_id for remote_id in self._namesakes(titles) if remote_id not in taken), None)

    def _namesakes(self, titles: Mapping[str, str]) -> list[str]:
        ours = _letters(escape(self._title)), _letters(self._title)
        return [
            remote_id
            for remote_id, title in titles.items()
            if _letters(title) in ours or (len(title) >= _TITLE_START and ours[1].startswith(_letters(title)))
        ]


def _letters(title: str) -> str:
    """A search marks its hits with <em>."""
    return re.sub(r"</?em>|[\W_]", "", fold(title))
