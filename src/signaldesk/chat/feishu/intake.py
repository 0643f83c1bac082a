"""Committing messages to the inbox, durably, before Feishu is told that we have them."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from signaldesk.chat import inbox
from signaldesk.chat.feishu import store
from signaldesk.chat.models import Message
from signaldesk.core.db import Database, now


@dataclass(frozen=True)
class Stored:
    event_id: int
    # Its chat has a gap, so it waits for what is missing.
    is_held: bool


def accept(conn: Connection, message: Message, unreadable: Collection[str] = ()) -> Stored:
    """A chat whose history is `unreadable` is not held up by its gap."""
    if message.kind == "click":
        chat = store.chat(conn, message.chat_id)
        return Stored(inbox.accept(conn, message.model_copy(update={"private": bool(chat and chat.is_direct)})), False)
    chat = store.meet(conn, message.chat_id, is_direct=message.private)
    store.touch(conn, chat, message.sent_at or now(conn), message.thread_id)
    is_held = chat.cursor is not None and chat.id not in unreadable
    return Stored(inbox.accept(conn, message, held=is_held), is_held)


class Intake:
    """Messages that arrive during one commit share the next, so a burst costs one wait for the disk."""

    def __init__(self, db: Database, unreadable: Collection[str]) -> None:
        self._db, self._unreadable = db, unreadable
        self._turn, self._waiting = asyncio.Lock(), list[Message]()
        self._stored: dict[int, Stored] = {}

    async def store(self, message: Message) -> Stored:
        def commit(conn: Connection, batch: Sequence[Message]) -> dict[int, Stored]:
            return {id(each): accept(conn, each, self._unreadable) for each in batch}

        self._waiting.append(message)
        async with self._turn:
            if id(message) not in self._stored:
                batch = list(self._waiting)
                self._stored |= await self._db.write(lambda conn: commit(conn, batch), durable=True, urgent=True)
                del self._waiting[: len(batch)]
            return self._stored.pop(id(message))
