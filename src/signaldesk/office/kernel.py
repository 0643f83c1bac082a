"""The office's one way with a message: understand, plan, pass the gate, execute, review, reply."""

import importlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from signaldesk.chat import receipts
from signaldesk.chat.models import TOAST_SECONDS, Answer, Event
from signaldesk.core.db import Database, now
from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.digest.results import Picked
from signaldesk.office import history
from signaldesk.office.advisor import Advisor, KeptProviders
from signaldesk.office.case import Case, Reply
from signaldesk.office.executors import pick
from signaldesk.office.language import cues
from signaldesk.office.responding import respond
from signaldesk.office.understanding import understand
from signaldesk.office.upkeep import Upkeep
from signaldesk.office.words import Words, lines
from signaldesk.office.work import store as work
from signaldesk.office.work import trace
from signaldesk.office.world import snapshot


class Kernel:
    """A `chat.dispatcher.Handler`."""

    def __init__(self, db: Database, home: Home, settings: Callable[[], Settings], *, offline: bool = False) -> None:
        self._db, self._home, self._settings, self._offline = db, home, settings, offline
        self._providers = KeptProviders()
        self.world = snapshot.Latest()
        self.tidy = Upkeep(db, settings, self.world).run

    def warm_up(self) -> None:
        """A server does at its start what would otherwise hold up its first messages."""
        for module in ("numpy.random", "cn2an"):
            importlib.import_module(module)
        cues.compile_all()

    def receive(self, conn: Connection, event: Event) -> None:
        work.create(conn, event)
        trace.log(conn, event.trace_id, "received", chat=event.message.chat, sender=event.message.sender)

    async def consider(self, event: Event) -> Callable[[Connection], Answer]:
        message, settings, steps = event.message, self._settings(), trace.Trace(event.trace_id)

        def look(conn: Connection) -> tuple[snapshot.World, Any]:
            asked = work.in_state(conn, message.chat, "needs_input") if message.addressed else ()
            return self.world.load(conn), next((item for item in asked if item.sender == message.sender), None)

        world, question = await self._db.read(look)
        advisor = Advisor(self._db, self._home, settings, self._providers, steps)
        case = Case(event, self._db, self._home, settings, world, advisor, steps, self._offline)
        said = await understand(case, question)
        case.intent, case.by_model = said.intent, said.by_model
        case.enter("understood", intent=said.intent, by_model=said.by_model, attempt=event.attempts + 1)
        step = await respond(case, said)

        def finish(conn: Connection) -> Answer:
            reply = step(conn)
            if question:
                work.move(conn, question.id, ["needs_input", "superseded"], superseded_by=event.id)
            history.remember(conn, case, said)
            case.enter(reply.state)
            work.move(conn, event.id, case.path, intent=case.intent, **case.columns)
            text = (
                lines(reply.text, reply.text and advisor.failures and _without_model(case)) if message.addressed else ""
            )
            steps.add("reply" if text else "silent", scene=reply.scene)
            steps.write(conn)
            self.world.known = case.world
            return _answer(conn, event, case.intent, replace(reply, text=text))

        return finish

    def set_aside(self, conn: Connection, event: Event, cause: str) -> Answer:
        work.move(conn, event.id, ["received", "failed"])
        trace.log(conn, event.trace_id, "failed", error=cause)
        # A cause may name files and servers, which a group need not see.
        text = lines(self._words()("set_aside", trace=event.trace_id), event.message.private and cause)
        return _answer(conn, event, "ignore", Reply("failed", "error", text if event.message.addressed else ""))

    def picked(self, conn: Connection, origin: str, outcome: Picked) -> None:
        pick.report(conn, self._words(), origin, outcome)

    def _words(self) -> Words:
        try:
            return Words(self._settings().signaldesk_language)
        except InputError:  # a broken setting is itself something to report
            return Words("zh")


def _without_model(case: Case) -> str:
    return case.say("model_failed", cause=case.advisor.failures[0] if case.message.private else case.trace.id)


def _answer(conn: Connection, event: Event, intent: str, reply: Reply) -> Answer:
    if reply.text:
        # If there is still time, only the clicker hears of a click that changed nothing, or whose report is to follow.
        is_pick = intent == "digest.pick" and not reply.offer
        is_toast = event.message.kind == "click" and (reply.state == "rejected" or is_pick)
        is_toast &= now(conn) - event.received_at < TOAST_SECONDS
        receipts.issue(conn, event.message, "reply", reply.scene, reply.text, offer=reply.offer, is_given=is_toast)
    return Answer(
        work_item_id=event.id,
        intent=intent,
        status=reply.state,
        reply=reply.text,
        message_id=event.message.message_id,
        trace_id=event.trace_id,
    )
