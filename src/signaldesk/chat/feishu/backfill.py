"""Fetching from history what was said while no connection worked, within a budget of calls."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from sqlalchemy import Connection

from signaldesk.chat import inbox
from signaldesk.chat.feishu import intake, store
from signaldesk.chat.feishu.reading import MALFORMED, Reader
from signaldesk.chat.models import Message
from signaldesk.clients.feishu.faults import NO_SCOPE, NOT_IN_CHAT, PASSING, FeishuError, Trouble, patiently
from signaldesk.core.db import Database, now

log = logging.getLogger(__name__)
_AGAIN_SECONDS = 120
_THREAD_SECONDS = 7 * 86400  # a thread that has been quiet for longer is not asked
_AT_ONCE = 4


class Budget:
    """For chats that nobody has written in since the gap. A flapping line must not eat a free plan's monthly quota."""

    MOST, SECONDS_EACH = 1000, 600

    def __init__(self) -> None:
        self._empty_at = time.monotonic() - self.MOST * self.SECONDS_EACH

    async def let_the_line_settle(self) -> None:
        """Once a third is spent, gaps that come within a minute share one sweep."""
        if time.monotonic() - self._empty_at < self.MOST * self.SECONDS_EACH * 2 / 3:
            await asyncio.sleep(60)

    async def spend(self) -> None:
        at = time.monotonic()
        await asyncio.sleep((ready := max(self._empty_at, at - self.MOST * self.SECONDS_EACH) + self.SECONDS_EACH) - at)
        self._empty_at = ready


class Backfill:
    """It lasts as long as one connection. What it has not finished by then, the next one starts again."""

    def __init__(
        self, db: Database, reader: Reader, group: asyncio.TaskGroup, budget: Budget, wake: Callable[[str], None]
    ) -> None:
        self._db, self._reader, self._group, self._budget, self._wake = db, reader, group, budget, wake
        self._fetching: set[str] = set()
        # The chats whose history could not be read on this connection, and why.
        self.unreadable: dict[str, FeishuError] = {}

    def start(self) -> None:
        self._group.create_task(self._sweep())

    async def _sweep(self) -> None:
        """Every chat that has a gap, until none is left but those that Feishu refuses."""
        room = asyncio.Semaphore(_AT_ONCE)
        for chat in await self._db.read(inbox.waiting_chats):
            if chat.startswith("feishu:"):
                self.hurry(chat.removeprefix("feishu:"))
        await self._budget.let_the_line_settle()
        while True:
            await self._list_groups()
            for chat_id in await self._db.read(store.behind):
                if self._is_hopeless(chat_id):
                    continue
                await self._budget.spend()
                await room.acquire()
                self._group.create_task(self._fetch(chat_id)).add_done_callback(lambda _: room.release())
            await asyncio.sleep(_AGAIN_SECONDS)

    def hurry(self, chat_id: str) -> None:
        """Somebody has written there, and waits."""
        if chat_id not in self._fetching:
            self._group.create_task(self._fetch(chat_id))

    def _is_hopeless(self, chat_id: str) -> bool:
        """Asking again on this connection would only cost a call."""
        own = self.unreadable.get(chat_id)
        lacks_scope = any(error.code == NO_SCOPE for id_, error in self.unreadable.items() if id_)
        return lacks_scope or (own is not None and own.trouble not in (*PASSING, Trouble.QUOTA))

    async def _list_groups(self) -> None:
        async def fetch() -> list[str]:
            return [group["chat_id"] async for page in self._reader.feishu.groups() for group in page]

        if (await self._db.read(store.bot)).groups_cursor is None:
            return
        await self._budget.spend()
        try:
            ids = await patiently(fetch)
            self.unreadable.pop("", None)
        except FeishuError as error:
            self._note("", error)
            if error.trouble in PASSING:
                return
            ids = []  # or a group that the bot joins much later would be read from this gap on
        await self._db.write(lambda conn: store.list_groups(conn, ids))

    async def _fetch(self, chat_id: str) -> None:
        def finish(conn: Connection) -> None:
            if ending:
                ending(conn, chat_id)
            inbox.release(conn, f"feishu:{chat_id}")

        if chat_id in self._fetching:
            return
        self._fetching.add(chat_id)
        ending: Callable[[Connection, str], None] | None = None
        try:
            chat = await self._db.read(lambda conn: store.chat(conn, chat_id))
            if chat and chat.cursor is not None and not self._is_hopeless(chat_id):
                await patiently(lambda: self._read(chat))
                ending = store.catch_up
                self.unreadable.pop(chat_id, None)
        except FeishuError as error:
            if error.code == NOT_IN_CHAT:
                ending = store.leave
            else:
                self._note(chat_id, error)
        # First, since a message that is held after this commit must be able to start another fetch.
        self._fetching.discard(chat_id)
        await self._db.write(finish)
        self._wake(f"feishu:{chat_id}")

    async def _read(self, chat: Any) -> None:
        async for page in self._pages(chat):
            messages = []
            for item in page:
                with suppress(*MALFORMED):
                    messages.append(self._reader.item(item, chat.id, is_direct=chat.is_direct))
            if found := list(filter(None, messages)):
                await self._db.write(partial(_accept, messages=found))

    async def _pages(self, chat: Any) -> AsyncIterator[list[dict[str, Any]]]:
        since = await self._db.read(now) - _THREAD_SECONDS
        threads = {thread_id for thread_id, at in chat.threads.items() if at > since}
        async for page in self._reader.feishu.history("chat", chat.id, chat.cursor):
            threads |= {item["thread_id"] for item in page if item.get("thread_id")}
            yield page
        for thread_id in threads:
            try:
                async for page in self._reader.feishu.history("thread", thread_id, chat.cursor):
                    yield page
            except FeishuError as error:
                if error.trouble not in (Trouble.PARENT_GONE, Trouble.REFUSED):  # else the thread is gone
                    raise

    def _note(self, chat_id: str, error: FeishuError) -> None:
        log.warning("Missed messages of %s were not fetched. %s", chat_id or "new groups", error)
        self.unreadable[chat_id] = error


def _accept(conn: Connection, messages: list[Message]) -> None:
    for message in messages:
        intake.accept(conn, message)
