"""A reply to one of the bot's messages addresses it, though Feishu does not say whose message is quoted."""

import logging

from signaldesk.chat import inbox
from signaldesk.chat.feishu import store
from signaldesk.chat.models import Message
from signaldesk.clients.feishu.api import Feishu
from signaldesk.clients.feishu.faults import FeishuError, patiently
from signaldesk.core.db import Database
from signaldesk.outbox import store as outbox

log = logging.getLogger(__name__)
_MOST_REMEMBERED = 10_000


class Quotes:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._asked: dict[str, bool] = {}

    async def complete(self, message: Message, feishu: Feishu | None) -> Message:
        """Feishu is asked only about a message that we have neither heard nor recorded as sent."""
        if not (parent := message.reply_to) or message.kind == "click" or message.about:
            return message
        sent, is_heard = await self._db.read(
            lambda conn: (store.sent(conn, message_id=parent), inbox.has(conn, "feishu", parent))
        )
        is_ours = sent is not None
        if feishu and not (sent or is_heard) and (is_ours := await self._ask(feishu, parent)):
            sent = await self._db.read(lambda conn: store.sent(conn, message_id=parent))  # it may have been under way
        # An answer stands for the message that it answers.
        meant = (
            sent and (await self._db.read(lambda conn: outbox.get(conn, sent.send_id))).payload["reply_to"]
        ) or parent
        # Everything in a thread quotes its root and means nothing by it, least of all if it hails somebody else.
        is_for_us = is_ours and not (message.thread_id and message.text.startswith("@"))
        quoted = {"about": sent.about if sent else None, "reply_to": None if message.thread_id else meant}
        return message.model_copy(update={"addressed": message.addressed or is_for_us, **quoted})

    async def _ask(self, feishu: Feishu, message_id: str) -> bool:
        if message_id not in self._asked:
            if len(self._asked) >= _MOST_REMEMBERED:
                self._asked.clear()
            try:
                self._asked[message_id] = feishu.is_ours(await patiently(lambda: feishu.message(message_id)))
            except FeishuError as error:
                log.warning("The quoted message %s is taken for a person's. %s", message_id, error)
        return self._asked.get(message_id, False)
