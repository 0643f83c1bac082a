"""The outbox's channel to IMA: import the note, then add it to the knowledge base."""

import re
from collections.abc import Mapping

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.clients.ima import Ima, ImaError, Trouble
from signaldesk.core.markdown import escape
from signaldesk.core.settings import ImaAccount
from signaldesk.core.text import fold
from signaldesk.notes import files, pages
from signaldesk.notes.ima import bases
from signaldesk.notes.ima.once import CannotTell, Write, once
from signaldesk.outbox import store as outbox
from signaldesk.outbox.channels import Failed, Message, Outcome, Retry, Sent, Unknown
from signaldesk.reader.models import Item

NAME = "ima"
_TITLE_START = 20  # IMA may cut a title, so only this much of it is compared


def enqueue(conn: Connection, item: Item, markdown: str) -> int:
    """One destination, since IMA throttles parallel writers; and one key an article, whatever its note says."""
    title = pages.title_of(item)
    return outbox.enqueue(conn, NAME, "daily", files.article_key(item), title, {"title": title, "markdown": markdown})


class _Progress(BaseModel):
    # Notes of this title that were there before ours, and must not be taken for it.
    namesakes: list[str] = []
    note: Write = Write()
    entry: Write = Write()


class ImaChannel:
    interval = 0.2
    repeatable = True

    def __init__(self, account: ImaAccount) -> None:
        self._account = account

    async def send(self, message: Message) -> Outcome:
        async with Ima(self._account) as ima:
            upload = _Upload(ima, message)
            try:
                return await upload.into(await bases.resolve(ima, self._account, message.lane))
            except ImaError as error:
                return Failed(str(error)) if error.trouble is Trouble.REFUSED else Retry(str(error), error.wait)
            except CannotTell as error:
                await upload.forget_doubts()  # only a person revives it, and then means it to be sent
                return Unknown(f"A write got no answer and cannot be looked up. {error} Look in IMA before you retry.")


class _Upload:
    def __init__(self, ima: Ima, message: Message) -> None:
        self._ima, self._message = ima, message
        self._title: str = message.payload["title"]
        self._progress = _Progress.model_validate(message.checkpoint)

    async def into(self, base_id: str) -> Sent:
        ima, progress = self._ima, self._progress
        if not progress.note.id and not progress.note.in_doubt:
            progress.namesakes = await self._namesakes()

        async def find_note() -> str | None:
            return await self._unclaimed("note", await self._search())

        async def find_entry() -> str | None:
            return await self._unclaimed("entry", await ima.entries(base_id))

        markdown = self._message.payload["markdown"]
        note_id = await once(progress.note, self._save, lambda: ima.import_note(markdown), find_note)
        media_id = await once(
            progress.entry, self._save, lambda: ima.add_note(base_id, self._title, note_id), find_entry
        )
        return Sent({"knowledge_base_id": base_id, "note_id": note_id, "media_id": media_id})

    async def forget_doubts(self) -> None:
        self._progress.note.in_doubt = self._progress.entry.in_doubt = False
        await self._save()

    async def _save(self) -> None:
        await self._message.save(self._progress)

    async def _namesakes(self) -> list[str]:
        try:
            return list(await self._search())
        except ImaError as error:
            if error.trouble is not Trouble.REFUSED:
                raise
            return []  # an account that may not search can still upload

    async def _search(self) -> dict[str, str]:
        """By the longest stretch of the title's start that reads the same in Markdown."""
        stretches = re.split(r"[\\`*\[\]|_~=%$#^&<>]", self._title[: 2 * _TITLE_START])
        return await self._ima.search_notes(max(stretches, key=len).strip(" -+") or self._title)

    async def _unclaimed(self, kind: str, titles: Mapping[str, str]) -> str | None:
        """What bears our title, and is neither older than our write nor another upload's."""
        saved = await self._message.lane.db.read(lambda conn: outbox.checkpoints(conn, NAME))
        taken = {*self._progress.namesakes, *(checkpoint[kind]["id"] for checkpoint in saved)}
        ours = (_letters(self._title), _letters(escape(self._title)))
        for remote_id, title in titles.items():
            letters = _letters(title)
            was_cut = len(title) >= _TITLE_START and any(name.startswith(letters) for name in ours)
            if remote_id not in taken and (letters in ours or was_cut):
                return remote_id
        return None


def _letters(title: str) -> str:
    """A search marks its hits with <em>."""
    return re.sub(r"</?em>|[\W_]", "", fold(title))
