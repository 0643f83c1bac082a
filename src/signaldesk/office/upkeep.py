"""What the office does when nobody has said anything: ending what has waited too long, and telling people."""

import time
from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection

from signaldesk.chat import inbox, receipts
from signaldesk.chat.feishu import store as feishu
from signaldesk.core.db import Database, lock
from signaldesk.core.errors import InputError
from signaldesk.core.settings import Settings
from signaldesk.office import dispatches, gate, notices, proposals, weekly
from signaldesk.office.words import Words
from signaldesk.office.work import store as work
from signaldesk.office.work import trace
from signaldesk.office.world import people, snapshot
from signaldesk.office.world import store as world_store

_PATIENCE = 600  # seconds, for a Feishu that cannot be read


class Upkeep:
    """Any number of processes may do it at once. It takes the write lock only when there is something to write."""

    def __init__(self, db: Database, settings: Callable[[], Settings], world: snapshot.Latest) -> None:
        self._db, self._settings, self._world = db, settings, world
        self._told: tuple[str, date] | None = None  # the revision and day of which everyone has heard
        self._overdue_since: dict[int, float] = {}

    async def run(self) -> None:
        try:
            settings = self._settings()
        except InputError:  # each message's answer says so, and this can wait
            return
        say, today = Words(settings.signaldesk_language), notices.day_of(datetime.now(settings.timezone))

        def is_due(conn: Connection) -> bool:
            has_news = self._has_news(conn, today)
            return bool(has_news or self._expired(conn) or dispatches.lapsed(conn) or weekly.due(conn))

        def act(conn: Connection) -> None:
            lock(conn, "upkeep")
            world = self._world.load(conn)
            for item in self._expired(conn):
                _expire(conn, world, say, item)
            for row in dispatches.lapsed(conn):
                dispatches.give_up(conn, say, row)
            weekly.send_due(conn, world, settings.timezone, say)
            if receipts.can_tell(conn):
                notices.tell(conn, world, today, say)
                for item, approver in proposals.unforwarded(conn, world):
                    proposals.forward_late(conn, world, say, item, approver)

        if await self._db.read(is_due):
            await self._db.write(act)

    def _has_news(self, conn: Connection, today: date) -> bool:
        if (state := (world_store.revision(conn), today)) == self._told or not receipts.can_tell(conn):
            return False
        world = self._world.load(conn)
        if any(notices.changes(conn, world, today)) or proposals.unforwarded(conn, world):
            return True
        self._told = state
        return False

    def _expired(self, conn: Connection) -> list[Any]:
        """A confirmation that was sent in time may be in the inbox, or yet to be fetched from Feishu."""
        overdue, at = work.overdue(conn), time.monotonic()
        busy = set(inbox.waiting_chats(conn) if overdue else ())
        is_feishu_busy = any(chat.startswith("feishu:") for chat in busy)
        self._overdue_since = {item.id: self._overdue_since.get(item.id, at) for item in overdue}

        def is_heard_out(item: Any) -> bool:
            has_waited = at - self._overdue_since[item.id] > _PATIENCE
            is_read = not is_feishu_busy and feishu.is_read_up_to(conn, item.expires_at)
            return has_waited or is_read or not proposals.shown_on_feishu(conn, item)

        return [item for item in overdue if item.chat not in busy and is_heard_out(item)]


def _expire(conn: Connection, world: snapshot.World, say: Words, item: Any) -> None:
    if work.move(conn, item.id, ["waiting_manual", "expired"]):
        trace.log(conn, item.trace_id, "expired")
        proposals.close(conn, say, item, "expired")
        if item.shown_at:
            name = people.called(world, item.requester, say, "requester")
            text = say("expired", id=item.id, title=item.title, name=name, hours=gate.PROPOSAL_HOURS)
            receipts.issue(conn, inbox.get(conn, item.id).message, "expired", "execute", text, item.requester)
