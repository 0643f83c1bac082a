"""digest.pick, and the report when its notes are written."""

import asyncio
import re
from datetime import timedelta
from typing import Literal

from sqlalchemy import Connection

from signaldesk.chat import inbox, receipts
from signaldesk.core.jobs import Placement
from signaldesk.core.settings import environment_id
from signaldesk.core.words import dotted
from signaldesk.digest import config
from signaldesk.digest.editions import store as editions
from signaldesk.digest.picks import numbers, picking, seen
from signaldesk.digest.results import Picked, PickedStory
from signaldesk.office.case import Case, Unclear
from signaldesk.office.executors.plan import Done, Effect, Plan
from signaldesk.office.words import Words, lines
from signaldesk.office.work import store as work


class PickPlan(Plan):
    intent: Literal["digest.pick"] = "digest.pick"
    edition_id: int
    titles: dict[int, str]

    def show(self, case: Case) -> str:
        return lines(*(f"{number}. {title}" for number, title in self.titles.items()))

    async def prepare(self, case: Case) -> Effect:
        prepared = await asyncio.to_thread(picking.prepare, case.home, case.settings)

        def effect(conn: Connection, item_id: int) -> Done:
            item = work.get(conn, item_id)
            taken = {
                number
                for origin, earlier in picking.standing(conn, self.edition_id)
                for number in earlier
                if number in self.titles and work.get(conn, int(origin)).chat == item.chat
            }
            if not (new := [number for number in self.titles if number not in taken]):
                return Done(case.say("picked_already", numbers=case.say.listing(map(str, self.titles))))
            placement = Placement(pool=environment_id(case.home))
            picking.pick(conn, prepared, self.edition_id, new, placement, origin=str(item_id), by=item.sender)
            heading = case.say("picking", numbers=case.say.listing(map(str, new)))
            return Done(lines(heading, *(f"{number}. {self.titles[number]}" for number in new)))

        return effect


async def draft(case: Case, text: str) -> PickPlan:
    say, chosen = case.say, numbers.within(text)
    day = case.today - timedelta(1) if re.search("(?i)昨[天日]|yesterday", text) else None

    def look(conn: Connection) -> tuple[int, str, dict[int, str]]:
        if (shown := seen.edition_for(conn, case.message, case.event.received_at, day)) is None:
            raise Unclear(say("no_edition"), final=True)
        edition_id, destination = shown
        date = editions.find(conn, edition_id).date
        is_public = destination and config.load(case.home).form(destination) == "public"
        that_day = editions.load(conn, editions.editions.c.date == date)
        stories = (story for one in that_day for story in (*one.kept, *(() if is_public else one.review)))
        return edition_id, date, {story.number: story.title for story in stories}

    edition_id, date, titles = await case.db.read(look)
    if not chosen:
        raise Unclear(say("which_stories"), final=True)
    if unknown := [str(number) for number in chosen if number not in titles]:
        raise Unclear(say("no_such_story", date=date, numbers=say.listing(unknown[:10])), final=True)
    title = say("plan_pick", date=date, numbers=say.listing(map(str, chosen)))
    return PickPlan(title=title, edition_id=edition_id, titles={number: titles[number] for number in chosen})


def report(conn: Connection, say: Words, origin: str, picked: Picked) -> None:
    """A `picking.Reporter`, given the words. A cause may name files and servers, which a group need not see."""
    message = inbox.get(conn, int(origin)).message

    def line(story: PickedStory) -> str:
        if story.note_path is None:
            return dotted(
                say("note_failed"), story.error if message.private else f"signaldesk notes show {picked.job_id}"
            )
        status = story.upload and {"sent": "sent", "failed": "failed", "unknown": "failed"}.get(
            story.upload.status, "waits"
        )
        return dotted(
            say("note_excerpts" if story.model == "extractive" else "note_written"), status and say(f"ima_{status}")
        )

    entries = (f"{story.number}. {story.title}\n    {line(story)}" for story in picked.stories)
    receipts.issue(conn, message, "reported", "execute", lines(say("picked", date=picked.date), *entries))
