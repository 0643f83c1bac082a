"""An edition from the bot: cards, with a pick button for each story."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from signaldesk.chat.feishu import cards, outgoing
from signaldesk.chat.feishu.outgoing import Outgoing
from signaldesk.chat.models import Button
from signaldesk.clients.feishu.api import dumps
from signaldesk.digest import rendering
from signaldesk.digest.destinations.destination import Destination
from signaldesk.digest.destinations.feishu_parts import Block, parts, titled
from signaldesk.digest.models import Edition
from signaldesk.digest.picks.seen import ABOUT
from signaldesk.outbox import store as outbox

_MOST_BYTES = 27_000  # of 30 KB, leaving room for the title and the request


@dataclass(frozen=True)
class Feishu(Destination):
    name = outgoing.CHANNEL
    chats: Sequence[str]

    def send(self, conn: Connection, edition: Edition, earlier: Sequence[Edition]) -> list[int]:
        key = f"edition/{rendering.identity(edition).hex}"
        return [
            outgoing.enqueue(conn, chat, f"{key}/{number}", message)
            for chat in self.chats
            for number, message in enumerate(
                map(
                    Outgoing.model_validate, outbox.series(conn, outgoing.CHANNEL, chat, key) or self._messages(edition)
                ),
                1,
            )
        ]

    def announce(self, conn: Connection, key: str, text: str) -> list[int]:
        return [outgoing.say(conn, chat, key, text) for chat in self.chats]

    def _messages(self, edition: Edition) -> list[Outgoing]:
        digest, say = rendering.outline(edition, self.config), rendering.Words(edition.language)
        about = f"{ABOUT}{edition.id}"

        def elements(blocks: list[Block]) -> list[dict[str, Any]]:
            found = []
            for block in blocks:
                head = [f"**{cards.escape(block.heading)}**"] if block.heading else []
                head += [cards.link(block.title.text, block.title.url)] if block.title else []
                also = " · ".join(cards.link(link.text, link.url) for link in block.links)
                found += [{"tag": "hr"}] if block.heading else []
                found += [cards.markdown("\n".join(head))] if head else []
                found += [cards.paragraph(block.text)] if block.text else []
                found += [cards.markdown(digest.also_label + also)] if also else []
                if block.number:
                    pick = say("pick", number=block.number)
                    found.append(cards.button(Button(pick, pick), about, "small"))
            return found

        # The content travels as a string within the request, where its quotes are escaped again.
        split = parts(digest, lambda blocks: dumps(elements(blocks)), _MOST_BYTES)
        titles = [titled(digest, number, len(split)) for number in range(1, len(split) + 1)]
        return [
            Outgoing(text=_as_text(title, blocks), card=cards.card(title, elements(blocks)), about=about)
            for title, blocks in zip(titles, split, strict=True)
        ]


def _as_text(title: str, blocks: list[Block]) -> str:
    def lines(block: Block) -> list[str]:
        head, *also = (f"{link.text} {link.url}" if link else "" for link in (block.title, *block.links))
        return [block.heading, head, block.text, *also]

    return "\n\n".join([title, *("\n".join(filter(None, lines(block))) for block in blocks)])
