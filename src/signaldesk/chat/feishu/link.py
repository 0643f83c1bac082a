"""Keeping the bot connected, for ever, and saying how that goes."""

import asyncio
import logging
import random
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from signaldesk.chat.dispatcher import Dispatcher
from signaldesk.chat.feishu import config, outgoing, store
from signaldesk.chat.feishu.backfill import Backfill, Budget
from signaldesk.chat.feishu.quotes import Quotes
from signaldesk.chat.feishu.reading import Reader
from signaldesk.chat.feishu.session import Session
from signaldesk.chat.feishu.status import Config, Status, Tested, code_of, try_login
from signaldesk.chat.models import Message
from signaldesk.clients.addresses import redact
from signaldesk.clients.feishu.api import Feishu
from signaldesk.clients.feishu.faults import FeishuError, Trouble
from signaldesk.core.db import Database
from signaldesk.core.errors import SignaldeskError, explain
from signaldesk.core.settings import Settings
from signaldesk.outbox import store as outbox

log = logging.getLogger(__name__)
_MOST_QUICK = 3
_MOST_A_MINUTE = 15  # connections, even if each one works for a moment
_SETTLING_LOOKS = 50
_SLOW, _SLOWEST = 15, 120  # seconds
_CONFIG_SECONDS = 3  # to notice an edited .env, or a login saved on another node


def retry_wait(failures: int, settings: Settings) -> float:
    """A few quick attempts, and then slow ones without end. Jitter keeps nodes from knocking together."""
    quick = min(settings.feishu_long_connection_retry_max_attempts, _MOST_QUICK)
    if failures <= quick:
        wait = settings.feishu_long_connection_retry_base_seconds * 2.0 ** (failures - 1)
    else:
        wait = min(_SLOW * 2.0 ** min(failures - quick - 1, 10), _SLOWEST)
    return wait * random.uniform(0.8, 1)


class Link:
    """A `chat.dispatcher.Carrier`. `client` gives the app for those settings."""

    def __init__(
        self,
        db: Database,
        dispatcher: Dispatcher,
        client: Callable[[Settings], Feishu | None],
        settings: Callable[[], Settings],
        wake_sender: Callable[[], None],
    ) -> None:
        self._db, self._dispatcher, self._client, self._settings = db, dispatcher, client, settings
        self.answered = wake_sender
        self._status, self._budget, self._quotes = Status(), Budget(), Quotes(db)
        self._feishu: Feishu | None = None
        self._backfill: Backfill | None = None
        self._connecting: asyncio.Task[None] | None = None
        self._changing = asyncio.Lock()

    async def keep_up(self) -> None:
        """Until cancelled."""
        try:
            while True:
                await self.restart(only_if_changed=True)
                await asyncio.sleep(_CONFIG_SECONDS)
        finally:
            await self._stop()

    async def restart(self, *, only_if_changed: bool = False) -> None:
        async with self._changing:
            try:
                feishu, settings = await asyncio.to_thread(self._configured)
            except SignaldeskError as error:
                if not (only_if_changed and self._connecting):  # a half-edited .env need not cut a good line
                    await self._stop()
                    self._feishu = None
                    self._status.error_code, self._status.error = "bad_config", str(error)
                return
            if only_if_changed and self._connecting and feishu is self._feishu:
                return
            await self._stop()
            self._feishu, status = feishu, self._status
            status.error_code, status.error, status.attempt = None, None, 0
            status.state = "connecting" if feishu else "unconfigured"
            if feishu:
                feishu.resume()
                self._connecting = asyncio.create_task(self._keep_connected(feishu, settings))

    async def status(self) -> Status:
        """From memory and the database. It costs no call to Feishu."""

        def look(conn: Connection) -> dict[str, object]:
            return {"chats_behind": len(store.behind(conn)), "send_error": outbox.last_error(conn, outgoing.CHANNEL)}

        stored = await self._db.read(look)
        errors = list(self._backfill.unreadable.values()) if self._backfill else []
        return self._status.model_copy(update=stored | {"backfill_error": str(errors[-1]) if errors else None})

    async def config(self) -> Config:
        source, app = await self._db.read(lambda conn: config.source(conn, self._settings())), self._feishu
        return Config(
            configured=app is not None,
            source=source,
            app_id=app.app.app_id if app else None,
            base_url=redact(app.app.url) if app else None,
            long_connection=await self.status(),
        )

    async def test(self) -> Tested:
        await self.restart(only_if_changed=True)
        tested = await try_login(self._feishu) if self._feishu else Tested()
        for _ in range(_SETTLING_LOOKS):  # it is usually asked just after saving
            if self._status.state == "connecting":
                await asyncio.sleep(0.1)
        status = tested.long_connection = await self.status()
        if status.state != "connected" and not tested.error:
            tested.ok, tested.error_code = False, status.error_code
            tested.error = status.error or f"The connection is {status.state}."
        return tested

    async def complete(self, message: Message) -> Message:
        feishu = self._feishu
        if feishu is None:  # as at a start, when messages may already wait
            with suppress(SignaldeskError):
                feishu, _ = await asyncio.to_thread(self._configured)
        return await self._quotes.complete(message, feishu)

    def _configured(self) -> tuple[Feishu | None, Settings]:
        settings = self._settings()
        return self._client(settings), settings

    async def _stop(self) -> None:
        if task := self._connecting:
            task.cancel()
            await asyncio.wait([task])
        self._connecting, self._status.state, self._status.next_retry_at = None, "stopped", None

    async def _keep_connected(self, feishu: Feishu, settings: Settings) -> None:
        status, bot_id, ends = self._status, None, deque[float](maxlen=_MOST_A_MINUTE)
        while True:
            status.state, status.next_retry_at = "connecting", None
            try:
                bot_id = bot_id or await self._bot_id(feishu)
                await self._listen(Reader(feishu, bot_id))
            except Exception as failure:
                error = failure.exceptions[0] if isinstance(failure, ExceptionGroup) else failure
                status.error_code, status.error = code_of(error), explain(error)
            status.attempt += 1
            ends.append(time.monotonic())
            is_flapping = len(ends) == _MOST_A_MINUTE and ends[-1] - ends[0] < 60
            wait = max(retry_wait(status.attempt, settings), _SLOW * is_flapping)
            status.state, status.next_retry_at = "retrying", datetime.now(UTC) + timedelta(seconds=wait)
            log.warning("%s Connecting again in %.0f s.", status.error, wait)
            await asyncio.sleep(wait)

    async def _bot_id(self, feishu: Feishu) -> str:
        known = await self._db.read(store.bot)
        if known and known.app_id == feishu.app.app_id:
            return str(known.open_id)
        if not (open_id := (await feishu.bot()).get("open_id")):
            raise FeishuError(Trouble.SETUP, "The app has no bot.")
        return str(open_id)

    async def _listen(self, reader: Reader) -> None:
        from signaldesk.clients.feishu.socket import listen  # protobuf, which only a bot needs

        async with asyncio.TaskGroup() as group:
            self._backfill = Backfill(self._db, reader, group, self._budget, self._dispatcher.wake)
            session = Session(self._db, self._dispatcher, reader, self._backfill, self._status, self.answered)
            await listen(reader.feishu, session)
