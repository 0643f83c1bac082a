"""Events, history items and clicks, each as the same `Message`."""

import re
from dataclasses import dataclass
from typing import Any

from signaldesk.chat.feishu.content import Content
from signaldesk.chat.models import MAX_FEISHU_TEXT, Mention, Message
from signaldesk.clients.feishu.api import Feishu
from signaldesk.core.text import printable

Json = dict[str, Any]
# What a payload that is not as documented can raise.
MALFORMED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Reader:
    feishu: Feishu
    bot_id: str

    def event(self, payload: Json) -> Message | None:
        """None for what is not a person's message or click."""
        header, event = payload.get("header") or {}, payload.get("event") or {}
        if header.get("event_type") == "card.action.trigger":
            return self._click(header, event)
        if header.get("event_type") not in ("im.message.receive_v1", "message.receive_v1"):
            return None
        sender, message = event["sender"], event["message"]
        if sender.get("sender_type") != "user":
            return None
        said = message.get("message_type"), message.get("content")
        return self._message(message, sender["sender_id"]["open_id"], *said, message.get("chat_type") == "p2p")

    def item(self, item: Json, chat_id: str, *, is_direct: bool) -> Message | None:
        sender = item.get("sender") or {}
        if sender.get("sender_type") != "user" or item.get("deleted"):
            return None
        said = item.get("msg_type"), (item.get("body") or {}).get("content")
        return self._message(item | {"chat_id": chat_id}, sender["id"], *said, is_direct)

    def _message(self, message: Json, sender_id: str, kind: str | None, raw: object, is_direct: bool) -> Message:
        us = {self.bot_id, self.feishu.app.app_id}
        names, others, is_mentioned = dict.fromkeys(us, ""), {}, False
        for mention in message.get("mentions") or []:
            own = mention.get("id")
            own, name = str(own.get("open_id") if isinstance(own, dict) else own), printable(mention.get("name") or "")
            is_mentioned |= own in us
            names[mention.get("key")] = names[own] = "" if own in us else f"@{name}"
            if own not in us and name and own.startswith("ou_"):
                others[own] = Mention(id=own, name=name)
        content, thread_id = Content(names).read(kind or "", raw), message.get("thread_id") or None
        return Message(
            channel="feishu",
            chat_id=message["chat_id"],
            sender_id=sender_id,
            message_id=message["message_id"],
            text=content.text[:MAX_FEISHU_TEXT],
            addressed=is_direct or is_mentioned or not us.isdisjoint(content.mentioned),
            private=is_direct,
            reply_to=message.get("parent_id") or None,
            kind=kind or "unknown",
            attachments=content.attachments,
            mentions=list(others.values()),
            thread_id=thread_id,
            sent_at=self._time(message.get("create_time")),
        )

    def _click(self, header: Json, event: Json) -> Message | None:
        """A button says only what its clicker could have typed, so a click needs no trust of its own."""
        value = event["action"].get("value")
        if not isinstance(value, dict) or not value.get("says"):
            return None
        return Message(
            channel="feishu",
            chat_id=event["context"]["open_chat_id"],
            sender_id=event["operator"]["open_id"],
            message_id=header["event_id"],
            text=value["says"],
            private=False,  # a click does not say where it is
            reply_to=event["context"]["open_message_id"],
            kind="click",
            about=value.get("about"),
        )

    def _time(self, given: object) -> float | None:
        return int(str(given)) / 1000 - self.feishu.skew if re.fullmatch(r"\d{13}", str(given)) else None
