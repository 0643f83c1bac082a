"""An edition from a group's custom bot, as rich text. Such a bot can have no buttons that answer."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection
from yarl import URL

from signaldesk.chat.feishu.cards import defuse
from signaldesk.clients.feishu import webhook
from signaldesk.clients.feishu.faults import FeishuError, Trouble
from signaldesk.clients.webhook import address as checked_address
from signaldesk.core.errors import InputError
from signaldesk.core.settings import Settings
from signaldesk.core.text import cut, one_line
from signaldesk.digest import rendering
from signaldesk.digest.destinations.destination import Destination
from signaldesk.digest.destinations.feishu_parts import Block, parts, titled
from signaldesk.digest.models import Edition
from signaldesk.digest.rendering.outline import Link
from signaldesk.outbox import store as outbox
from signaldesk.outbox.channels import Failed, Message, Outcome, Retry, Sent, Unknown

NAME = "feishu_webhook"
_GROUP = "group"
_MOST_BYTES, _MOST_CHARACTERS = 18_000, 4000  # of 20 KB
_HINTS = {
    19021: "Check FEISHU_WEBHOOK_SECRET, and this machine's clock.",
    19022: "Add this machine's address to the bot's allowed ones.",
    19024: "The bot demands a keyword. Put it into the title in configs/digest.json, or sign instead.",
}


class FeishuWebhook(Destination):
    name = NAME

    def send(self, conn: Connection, edition: Edition, earlier: Sequence[Edition]) -> list[int]:
        digest, key = rendering.outline(edition, self.config), rendering.identity(edition).hex
        if not (bodies := outbox.series(conn, NAME, _GROUP, key)):
            split = parts(digest, lambda blocks: _rows(blocks, digest.also_label), _MOST_BYTES)
            posts = (
                {"title": defuse(titled(digest, number, len(split))), "content": _rows(blocks, digest.also_label)}
                for number, blocks in enumerate(split, 1)
            )
            bodies = [{"msg_type": "post", "content": {"post": {"zh_cn": post}}} for post in posts]
        return _enqueue(conn, key, digest.heading, bodies)

    def announce(self, conn: Connection, key: str, text: str) -> list[int]:
        bodies = [{"msg_type": "text", "content": {"text": defuse(piece)}} for piece in cut(text, _MOST_CHARACTERS)]
        return _enqueue(conn, key, one_line(text, 80), bodies)


def _enqueue(conn: Connection, key: str, subject: str, bodies: list[Any]) -> list[int]:
    return [outbox.enqueue(conn, NAME, _GROUP, f"{key}/{n}", subject, body) for n, body in enumerate(bodies, 1)]


def _rows(blocks: list[Block], also_label: str) -> list[list[dict[str, str]]]:
    def node(link: Link) -> dict[str, str]:
        return {"text": defuse(link.text)} | ({"tag": "a", "href": link.url} if link.url else {"tag": "text"})

    rows: list[list[Link]] = []
    for block in blocks:
        rows += [[Link("", "")]] if block.heading or block.title else []
        rows += [[Link(f"【{block.heading}】", "")]] if block.heading else []
        rows += [[block.title]] if block.title else []
        rows += [[Link(block.text, "")]] if block.text else []
        also = [each for link in block.links for each in (link, Link("  ", ""))]
        rows += [[Link(also_label, ""), *also]] if also else []
    return [list(map(node, row)) for row in rows]


def address(settings: Settings) -> URL:
    given = settings.feishu_webhook_url.get_secret_value() if settings.feishu_webhook_url else ""
    return checked_address(given, "FEISHU_WEBHOOK_URL")


class FeishuWebhookChannel:
    interval = 0.6  # 100 a minute
    repeatable = False

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def send(self, message: Message) -> Outcome:
        secret = self._settings.feishu_webhook_secret
        try:
            await webhook.post(address(self._settings), secret.get_secret_value() if secret else None, message.payload)
        except InputError as error:
            return Failed(str(error))
        except FeishuError as error:
            if error.trouble in (Trouble.THROTTLED, Trouble.UNREACHABLE):
                return Retry(str(error), error.wait, patient=True)
            if error.trouble is Trouble.UNANSWERED:
                return Unknown(f"{error} It may have arrived: look in the group before you retry.")
            return Failed(f"{error} {_HINTS.get(error.code or 0, 'Check FEISHU_WEBHOOK_URL.')}")
        return Sent()
