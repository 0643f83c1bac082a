"""The office's one way with a message: understand, plan, pass the gate, execute, review, reply."""

import importlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from signaldesk.chat import inbox, receipts
from signaldesk.chat.models import Answer, Event
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.office import dispatches, followups, functions, gate, history
from signaldesk.office.advisor import Advisor, KeptProviders
from signaldesk.office.case import Case, Reply, Step, Unclear, saying
from signaldesk.office.executors import project, query, signal, source, task_reading
from signaldesk.office.language import cues
from signaldesk.office.understanding import Understood, understand
from signaldesk.office.words import Words, lines
from signaldesk.office.work import store as work
from signaldesk.office.work import trace
from signaldesk.office.world import snapshot


class Kernel:
    """A `chat.dispatcher.Handler`."""

    def __init__(self, db: Database, home: Home, settings: Callable[[], Settings], *, offline: bool = False) -> None:
        self._db, self._home, self._settings, self._offline = db, home, settings, offline
        self._providers = KeptProviders()
        self._world = snapshot.World()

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
            return snapshot.load(conn, self._world), next(
                (item for item in asked if item.sender == message.sender), None
            )

        self._world, question = await self._db.read(look)
        advisor = Advisor(self._db, self._home, settings, self._providers, steps)
        case = Case(event, self._db, self._home, settings, self._world, advisor, steps, self._offline)
        said = await understand(case, question)
        case.intent, case.by_model = said.intent, said.by_model
        case.enter("understood", intent=said.intent, by_model=said.by_model, attempt=event.attempts + 1)
        try:
            step = await _respond(case, said)
        except Unclear as unclear:
            step = _ask(case, said, unclear)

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
            self._world = case.world
            return _answer(conn, event, case.intent, Reply(reply.state, reply.scene, text))

        return finish

    def set_aside(self, conn: Connection, event: Event, cause: str) -> Answer:
        work.move(conn, event.id, ["received", "failed"])
        trace.log(conn, event.trace_id, "failed", error=cause)
        # A cause may name files and servers, which a group need not see.
        text = lines(self._words()("set_aside", trace=event.trace_id), event.message.private and cause)
        return _answer(conn, event, "ignore", Reply("failed", "error", text if event.message.addressed else ""))

    async def tidy(self) -> None:
        """Ends what has waited too long, and tells whoever asked for it."""

        def due(conn: Connection) -> tuple[list[Any], list[Any]]:
            overdue = work.overdue(conn)
            busy = inbox.waiting_chats(conn) if overdue else []  # a confirmation sent in time may be among those
            return [item for item in overdue if item.chat not in busy], dispatches.lapsed(conn)

        def end(conn: Connection) -> None:
            say, (proposals, lapsed) = self._words(), due(conn)
            for item in proposals:
                if work.move(conn, item.id, ["waiting_manual", "expired"]):
                    trace.log(conn, item.trace_id, "expired")
                    if item.shown_at:
                        text = say(
                            "expired",
                            id=item.id,
                            title=item.title,
                            name=item.requester.partition(":")[2],
                            hours=gate.PROPOSAL_HOURS,
                        )
                        receipts.issue(
                            conn, inbox.get(conn, item.id).message, "expired", "execute", text, item.requester
                        )
            for row in lapsed:
                dispatches.give_up(conn, say, row)

        if any(await self._db.read(due)):
            await self._db.write(end)

    def _words(self) -> Words:
        try:
            return Words(self._settings().signaldesk_language)
        except InputError:  # a broken setting is itself something to report
            return Words("zh")


async def _respond(case: Case, said: Understood) -> Step:
    if said.doubt and case.message.addressed and not said.intent.startswith("followup."):
        about = "size" if said.doubt == "size" else said.intent.partition(".")[0]
        raise Unclear(case.say(f"is_it_{about}"))
    match said.intent:
        case "ignore":
            return await _converse(case, said)
        case "query.read_only":
            return await gate.submit(case, query.draft(case, said.whole))
        case "signal.create":
            return await gate.submit(case, await signal.draft(case, said.whole))
        case "project.create":
            return await gate.submit(case, await project.draft(case, said.whole))
        case "signal_source.onboard":
            return await gate.submit(case, await source.draft(case, said.whole))
        case "task.update" | "followup.revise":
            return await _change(case, said)
        case "digest.pick":
            return saying("rejected", "execute", case.say("no_edition"))
        case _:
            return await followups.follow_up(case, said)


async def _change(case: Case, said: Understood) -> Step:
    """The same words change a task or a proposal. Which is meant can depend on which there is."""
    waiting = await case.db.read(lambda conn: work.in_state(conn, case.message.chat, "waiting_manual"))
    names_one = followups.called(said.text, waiting) and task_reading.is_also_a_revision(said.text)
    if said.intent == "task.update" and not names_one:
        try:
            return await gate.submit(case, task_reading.draft(case, said))
        except task_reading.NoSuchTask:
            if not waiting or not task_reading.hands_over(said.text):
                raise
    elif not (said.doubt or names_one) and (not waiting or task_reading.opens_with_a_subject(said.text)):
        with suppress(Unclear):
            plan, case.intent = task_reading.draft(case, said), "task.update"
            return await gate.submit(case, plan)
    case.intent = "followup.revise"
    return await followups.follow_up(case, replace(said, intent=case.intent))


async def _converse(case: Case, said: Understood) -> Step:
    say = case.say
    if not case.message.addressed or (said.talk == "noise" and said.text):
        return saying("ignored", "persona", "")
    if said.talk in ("agreement", "withdrawn"):
        waiting = await case.db.read(lambda conn: work.in_state(conn, case.message.chat, "waiting_manual"))
        hints = [say("say_confirm", id=item.id, title=item.title) for item in waiting if item.shown_at]
        return saying("ignored", "pending", lines(said.talk == "withdrawn" and say("talk_withdrawn"), *hints[:1]))
    if said.talk == "chatter" and (chat := await case.advisor.ask(functions.PERSONA, message=said.text[:500])):
        return saying("ignored", "persona", chat.reply)
    return saying("ignored", "persona", say(f"talk_{said.talk}"))


def _ask(case: Case, said: Understood, unclear: Unclear) -> Step:
    if not case.message.addressed or unclear.final:
        return saying("ignored", "pending", str(unclear))
    asked = {"intent": case.intent, "text": said.text, "answers": said.answers[-3:], "task_action": said.task_action}
    case.columns["question"] = asked | {
        "is_guess": bool(said.doubt),
        "options": unclear.options,
        "at": case.event.received_at,
    }
    return saying("needs_input", "pending", str(unclear))


def _without_model(case: Case) -> str:
    return case.say("model_failed", cause=case.advisor.failures[0] if case.message.private else case.trace.id)


def _answer(conn: Connection, event: Event, intent: str, reply: Reply) -> Answer:
    if reply.text:
        receipts.issue(conn, event.message, "reply", reply.scene, reply.text)
    return Answer(
        work_item_id=event.id,
        intent=intent,
        status=reply.state,
        reply=reply.text,
        message_id=event.message.message_id,
        trace_id=event.trace_id,
    )
