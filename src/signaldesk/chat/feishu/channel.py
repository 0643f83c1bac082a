"""The outbox's channel to Feishu."""

import re
import time
from typing import Any

from sqlalchemy import Connection

from signaldesk.chat import receipts
from signaldesk.chat.feishu import cards, store
from signaldesk.chat.feishu.content import Content
from signaldesk.chat.feishu.outgoing import Outgoing
from signaldesk.clients.feishu.api import Feishu
from signaldesk.clients.feishu.faults import PASSING, FeishuError, Trouble
from signaldesk.outbox.channels import Failed, Message, Outcome, Retry, Sent, Unknown

Json = dict[str, Any]
_UUID_SECONDS = 3300  # within the hour for which Feishu remembers a uuid
_OPENING = 12  # letters
_SLACK = 10  # seconds, for the two clocks
_FOR_THE_OPERATOR = (Trouble.CREDENTIALS, Trouble.SETUP, Trouble.STALE_TOKEN)


class FeishuChannel:
    interval = 0.0  # the client keeps the pace, and allows the bursts that Feishu does
    repeatable = True

    def __init__(self, feishu: Feishu) -> None:
        self._feishu = feishu

    async def send(self, message: Message) -> Outcome:
        try:
            return await _Send(self._feishu, message).make()
        except FeishuError as error:
            return outcome_of(error)


def outcome_of(error: FeishuError) -> Outcome:
    if error.trouble in (*PASSING, Trouble.QUOTA):
        # Feishu's own failure may be this message's, which must not hold up its chat for ever.
        in_doubt = error.trouble is Trouble.UNANSWERED
        return Retry(str(error), error.wait, in_doubt, patient=not (in_doubt and error.status))
    return Retry(str(error), 30) if error.trouble in _FOR_THE_OPERATOR else Failed(str(error))


class _Send:
    def __init__(self, feishu: Feishu, message: Message) -> None:
        self._feishu, self._to, self._db = feishu, message.destination, message.lane.db
        self._outgoing, self._doubt = Outgoing.model_validate(message.payload), message.in_doubt_since

    async def make(self) -> Outcome:
        """Steps down, under the same uuid, to whatever Feishu will take."""
        outgoing, feishu = self._outgoing, self._feishu
        if outgoing.updates:
            return await self._update()
        parent, in_thread, card = outgoing.reply_to, bool(outgoing.thread_id), outgoing.card
        must_look = self._doubt and time.time() - self._doubt > _UUID_SECONDS
        while True:
            if must_look and (earlier := await self._look_up()):
                return earlier
            kind, content = ("interactive", card) if card else ("text", {"text": cards.defuse(outgoing.text)})
            try:
                made = await (
                    feishu.reply(self._to, parent, kind, content, outgoing.uuid, in_thread=in_thread)
                    if parent
                    else feishu.send(self._to, kind, content, outgoing.uuid)
                )
                return self._sent({"msg_type": kind} | made)
            except FeishuError as error:
                # Nothing says that replying and sending share their memory of uuids.
                must_look = self._doubt and error.trouble is Trouble.PARENT_GONE
                if parent and error.trouble is Trouble.PARENT_GONE:
                    parent = None
                elif in_thread and error.trouble is Trouble.NO_THREADS:
                    in_thread = False
                elif card and error.trouble is Trouble.BAD_CARD:
                    card = None
                else:
                    raise

    async def _update(self) -> Outcome:
        """A card that never arrived, went as text or was recalled needs none."""
        outgoing = self._outgoing
        sent = await self._db.read(lambda conn: store.sent(conn, send_id=outgoing.updates))
        if sent and sent.is_card and outgoing.card:
            try:
                await self._feishu.update_card(self._to, sent.message_id, outgoing.card)
            except FeishuError as error:
                if error.trouble is not Trouble.PARENT_GONE:
                    raise
        return Sent()

    async def _look_up(self) -> Outcome | None:
        """A chat's sends go one at a time, so a message of ours that no row has claimed is this one."""
        outgoing, feishu, since = self._outgoing, self._feishu, (self._doubt or 0) - _SLACK
        cannot_tell = "It may or may not have arrived, and Feishu would not know a repeat. Look there before you retry."
        if self._to.startswith("ou_"):
            return Unknown(cannot_tell)
        thread = outgoing.thread_id
        pages = feishu.history("thread", thread, since) if thread else feishu.history("chat", self._to, since)
        try:
            ours = [item async for page in pages for item in page if feishu.is_ours(item)]
        except FeishuError as error:
            if error.trouble in (*PASSING, Trouble.QUOTA):
                raise
            return Unknown(f"{cannot_tell} {error}")
        found = await self._db.read(
            lambda conn: [
                item
                for item in ours
                if item.get("parent_id") in (outgoing.reply_to, None, "")
                and self._looks_like(item)
                and not store.sent(conn, message_id=item["message_id"])
            ]
        )
        return self._sent(found[0]) if found else None

    def _looks_like(self, item: Json) -> bool:
        """Another program may send as this app. History rewrites cards and links, so only the opening is compared."""
        if item.get("msg_type") != "text":
            return self._outgoing.card is not None
        found = Content({}).read("text", (item.get("body") or {}).get("content")).text
        ours, theirs = (re.sub(r"\W", "", text)[:_OPENING] for text in (self._outgoing.text, found))
        return ours == theirs

    def _sent(self, made: Json) -> Sent:
        def record(conn: Connection, send_id: int) -> None:
            receipts.mark_shown(conn, send_id, at)
            if message_id:
                store.add_sent(conn, message_id, send_id, self._outgoing.about, is_card=made["msg_type"] != "text")
            if self._to.startswith("ou_") and made.get("chat_id"):
                store.meet(conn, made["chat_id"], is_direct=True)

        message_id, created = made.get("message_id"), str(made.get("create_time"))
        at = int(created) / 1000 - self._feishu.skew if created.isdecimal() else time.time()
        return Sent({"message_id": message_id}, record)
