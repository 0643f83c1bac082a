"""What is done with one connection's events."""

import json
import logging
from collections.abc import Callable
from datetime import UTC, datetime

from sqlalchemy import Connection

from signaldesk.chat.dispatcher import Dispatcher
from signaldesk.chat.feishu import cards, outgoing, store
from signaldesk.chat.feishu.backfill import Backfill
from signaldesk.chat.feishu.intake import Intake
from signaldesk.chat.feishu.reading import MALFORMED, Reader
from signaldesk.chat.feishu.status import Status
from signaldesk.chat.models import TOAST_SECONDS, Message
from signaldesk.core.db import Database
from signaldesk.core.text import one_line
from signaldesk.outbox import store as outbox

log = logging.getLogger(__name__)


class Session:
    """A `clients.feishu.socket.Listener`."""

    def __init__(
        self,
        db: Database,
        dispatcher: Dispatcher,
        reader: Reader,
        backfill: Backfill,
        status: Status,
        wake_sender: Callable[[], None],
    ) -> None:
        self._db, self._dispatcher, self._reader, self._backfill = db, dispatcher, reader, backfill
        self._status, self._wake_sender = status, wake_sender
        self._intake = Intake(db, backfill.unreadable)

    async def opened(self) -> None:
        status = self._status
        alive_at = max((at.timestamp() for at in (status.last_pong_at, status.connected_at) if at), default=None)

        def connect(conn: Connection) -> None:
            store.connect(conn, self._reader.feishu.app.app_id, self._reader.bot_id, alive_at)
            outbox.hasten(conn, outgoing.CHANNEL)

        await self._db.write(connect, durable=True)
        status.state, status.connected_at = "connected", datetime.now(UTC)
        status.error_code = status.error = None
        log.info("Connected to Feishu.")
        self._wake_sender()
        self._backfill.start()

    async def ponged(self) -> None:
        await self._db.write(store.mark_alive)
        self._status.last_pong_at, self._status.attempt = datetime.now(UTC), 0

    async def received(self, payload: bytes) -> object:
        self._status.last_event_at = datetime.now(UTC)
        try:
            message = self._reader.event(json.loads(payload))
        except MALFORMED as error:  # it would read no better the next time
            log.warning("An event from Feishu is not as documented (%s), and is dropped.", type(error).__name__)
            return None
        if message is None:
            return None
        stored = await self._intake.store(message)
        if message.kind == "click":
            return await self._answer_click(message, stored.event_id)
        if stored.is_held:
            self._backfill.hurry(message.chat_id)
        else:
            self._dispatcher.wake(message.chat)
        return None

    async def _answer_click(self, message: Message, event_id: int) -> object:
        """Feishu waits 3 s. What takes longer reaches the chat, and the card, through the outbox."""

        def card(conn: Connection) -> object:
            sent = store.sent(conn, message_id=message.reply_to)
            return sent and outgoing.closed_card(conn, sent.send_id)

        answer = await self._dispatcher.answer(message.chat, event_id, TOAST_SECONDS + 0.7)
        if answer is None or not answer.reply:
            return {}
        kind = {"rejected": "warning", "ignored": "warning", "failed": "error"}.get(answer.status, "success")
        toast = {"type": kind, "content": cards.defuse(one_line(answer.reply.partition("\n")[0], 200))}
        closed = await self._db.read(card)
        return {"toast": toast} | ({"card": {"type": "raw", "data": closed}} if closed else {})
