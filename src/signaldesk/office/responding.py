"""From an intent to what is done about it: a plan for the gate, a follow-up, a word, or a question back."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from signaldesk.chat.models import REVISION
from signaldesk.office import followups, functions, gate, questions
from signaldesk.office.case import Case, Step, Unclear, Understood, saying
from signaldesk.office.executors import member, pick, project, query, report, signal, source, task_reading
from signaldesk.office.language import commands
from signaldesk.office.language.matching import named_in
from signaldesk.office.language.numbers import find_budget
from signaldesk.office.language.orders import task_action
from signaldesk.office.language.text import plain
from signaldesk.office.words import lines
from signaldesk.office.work import store as work


async def respond(case: Case, said: Understood) -> Step:
    try:
        return await _by_intent(case, said)
    except Unclear as unclear:
        return questions.ask(case, said, unclear)


async def _by_intent(case: Case, said: Understood) -> Step:
    match said.command:
        case commands.Binding() as order:
            return await gate.submit(case, await member.draft(case, order))
        case commands.Weekly("show"):
            return await gate.submit(case, query.draft(case, said.text, said.project_ids))
        case commands.Weekly() as schedule:
            return await gate.submit(case, report.draft(case, schedule, said.project_ids))
    if said.doubt == "intent" and case.message.addressed and said.intent in ("ignore", "signal.create"):
        said = await _in_context(case, said)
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
        case "task.update" | "followup.revise" if case.message.kind != REVISION:
            return await _change(case, said)
        case "digest.pick":
            return await gate.submit(case, await pick.draft(case, said.whole))
        case _:
            return await followups.follow_up(case, said)


async def _waiting(case: Case) -> Sequence[Any]:
    return await case.db.read(lambda conn: work.in_state(conn, case.message.chat, "waiting_manual"))


async def _in_context(case: Case, said: Understood) -> Understood:
    """A sum that says nothing plain by itself is, while a project is proposed, its budget."""
    budget = find_budget(said.text)
    if not budget and not re.search("暂停|取消", said.text):
        return said
    waiting = await _waiting(case)
    called = followups.called(said.text, waiting)
    if not called and (named := named_in(said.text, case.world.projects, lambda p: p.name)):
        raise Unclear(case.say("project_not_by_chat", name=named[0].name), final=True)
    if waiting and budget and (called or re.search("预算|budget", said.text)):
        case.intent = "followup.revise"
        return Understood(case.intent, text=said.text)
    return said


async def _change(case: Case, said: Understood) -> Step:
    """The same words change a task or a proposal. Which is meant can depend on which there is."""
    waiting = await _waiting(case)
    called = followups.called(said.text, waiting)
    if called and task_action(plain(said.text)) == "cancel":
        case.intent = "followup.cancel"
        return await followups.follow_up(case, replace(said, intent=case.intent))
    names_one = called and task_reading.is_also_a_revision(said.text)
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
    if not case.message.addressed or (said.talk == "noise" and said.text.strip("?？")):
        return saying("ignored", "persona", "")
    if said.talk in ("agreement", "withdrawn"):
        waiting = await _waiting(case)
        hints = [say("say_confirm", id=item.id, title=item.title) for item in waiting if item.shown_at]
        return saying("ignored", "pending", lines(said.talk == "withdrawn" and say("talk_withdrawn"), *hints[:1]))
    if said.talk == "chatter" and (chat := await case.advisor.ask(functions.PERSONA, message=said.text[:500])):
        return saying("ignored", "persona", chat.reply)
    return saying("ignored", "persona", say(f"talk_{said.talk}"))
