"""What the office's pages share."""

from datetime import date
from functools import cached_property
from typing import Annotated, Any, ClassVar

from fastapi import Depends, Response

from signaldesk.chat.dispatcher import NoAnswerYet
from signaldesk.chat.models import Answer, Message
from signaldesk.office.sheets.vocabulary import VALUES
from signaldesk.office.words import Words
from signaldesk.office.world import people, snapshot
from signaldesk.office.world.timeline import Timeline
from signaldesk.web.console import drawing
from signaldesk.web.console.visit import Visit, Visiting


class Office:
    """A template has it as `office`."""

    _timeline: ClassVar[Timeline | None] = None

    def __init__(self, visit: Visit) -> None:
        self.visit, self.db = visit, visit.app.db

    @cached_property
    def world(self) -> snapshot.World:
        with self.db.reading() as conn:
            return self.visit.app.kernel.world.load(conn)

    @property
    def timeline(self) -> Timeline:
        if not (kept := Office._timeline) or kept.world is not self.world or kept.today != self.today:
            Office._timeline = kept = Timeline(self.world, self.today)
        return kept

    @property
    def today(self) -> date:
        return self.visit.now.date()

    @cached_property
    def say(self) -> Words:
        return Words(self.visit.language)

    def render(self, template: str, /, **values: Any) -> Response:
        return self.visit.render(template, office=self, **values)

    def words_of(self, page: str) -> drawing.Words:
        return drawing.Words(self.visit.language, f"{drawing.FRAME}.pages.{page}")

    def money(self, amount: float | None) -> str:
        return "–" if amount is None else self.say.money(amount)

    def label(self, kind: str, field: str, value: str) -> str:
        """A state or a level, in an export's words."""
        return VALUES[kind, field].write(value, self.visit.language).capitalize()

    def who(self, sender: str) -> str:
        return people.called(self.world, sender, self.say)

    def where(self, chat: str) -> str:
        """Feishu's ids mean nothing to people."""
        channel, _, own = chat.partition(":")
        if member := people.member_of(self.world, chat) if channel == "feishu" else None:
            return member.name
        return self.say(f"on_{channel}") if channel in ("feishu", "operator") else f"{channel.upper()} {own}"

    async def tell(self, message: Message, seconds: float) -> Answer | None:
        """None if the office is still working on it."""
        try:
            return await self.visit.reception.ask(message, seconds)
        except NoAnswerYet:
            return None


def _current(visit: Visiting) -> Office:
    return Office(visit)


AtOffice = Annotated[Office, Depends(_current)]
