"""followup.*: which proposal is meant, whether this sender may decide it, and what then happens."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from signaldesk.chat import inbox, receipts
from signaldesk.chat.models import Message
from signaldesk.core.db import lock, now
from signaldesk.core.errors import SignaldeskError
from signaldesk.office import gate, proposals
from signaldesk.office.case import Case, Reply, Step, Understood, saying
from signaldesk.office.executors.plan import Plan
from signaldesk.office.language.cues import cue, has, rest
from signaldesk.office.language.matching import named_in, wording
from signaldesk.office.language.text import clauses, plain
from signaldesk.office.words import lines
from signaldesk.office.work import store as work
from signaldesk.office.work import trace
from signaldesk.office.work.states import State
from signaldesk.office.world import people, snapshot

_NUMBER = re.compile(r"(?:#|方案 ?#?|proposal #?)(\d{1,9})|(\d{1,9}) ?号方案")
_BARE_NUMBER = cue(r"(?:<confirm>|<cancel>|<resume>) ?(?P<n>\d{1,9})号?(?=$|[，,。 ])")
_REMARK = re.compile(r"[了的吧啊呢啦]$|[太很挺不没别再都就我你]|\b(?:is|it|too|not|no|i|we|you)\b")
_VERBS = ("confirm", "resume", "cancel")


class _NotNow(Exception):
    """Its text tells the sender why."""


async def follow_up(case: Case, said: Understood) -> Step:
    try:
        proposal, plan, first = await case.db.read(lambda conn: _load(conn, case, said))
    except _NotNow as refusal:
        return saying("rejected", "execute", str(refusal))
    case.trace.add("proposal", work_item_id=proposal.id)
    if said.intent == "followup.cancel" and (said.doubt or said.by_model):
        return saying("rejected", "pending", case.say("say_cancel", **_named(proposal)))
    if said.intent == "followup.cancel":
        return _on(
            case,
            proposal,
            lambda conn: _decide(conn, case, proposal, ["cancelled"], case.say("cancelled", **_named(proposal))),
        )
    if said.intent == "followup.revise":
        revised = await asyncio.to_thread(plan.revised, case, said.whole)
        verdict = gate.judge(case, revised, first)
        return _on(case, proposal, lambda conn: gate.hold(conn, case, revised, verdict, replacing=proposal))
    # Only the sender's own word confirms. In a thread, a 可以 may well be to somebody else.
    is_loose = case.message.thread_id and not (has("confirm", said.text) or has("resume", said.text))
    if said.by_model or said.doubt or is_loose:
        return saying("rejected", "pending", case.say("say_confirm", **_named(proposal)))
    return await _confirm(case, proposal, plan, first)


async def _confirm(case: Case, proposal: Any, plan: Plan, first: Message) -> Step:
    shown = (await case.db.read(lambda conn: work.decisions(conn, proposal.id)))["policy"]["matched_rules"]

    def objection() -> Step | None:
        fresh = plan.replanned(case)
        current = fresh or plan.restated(case)
        verdict = gate.judge(case, current, first)
        if verdict.decision == "drop":
            refusal = gate.refusal(case, plan, verdict)
            return lambda conn: _decide(conn, case, proposal, ["rejected"], refusal.text, state="rejected")
        if fresh or any(match.decision == "review" and match.rule_id not in shown for match in verdict.matches):
            return lambda conn: gate.hold(
                conn, case, current, verdict, replacing=proposal, lead=case.say("world_changed")
            )
        return None

    if step := await asyncio.to_thread(objection):
        return _on(case, proposal, step)
    try:
        effect = await plan.restated(case).prepare(case)
    except SignaldeskError as error:
        return saying(
            "failed", "error", lines(case.say("not_done", title=plan.title, cause=error), case.say("try_again"))
        )

    def run(conn: Connection) -> Reply:
        lock(conn, "world")
        seen, case.world = case.world, snapshot.load(conn, case.world)
        if case.world is not seen and (step := objection()):
            return step(conn)
        done = gate.execute(conn, case, effect, proposal.id)
        return _decide(conn, case, proposal, ["executing", "reviewing", done.state], done.text)

    return _on(case, proposal, run)


def _on(case: Case, proposal: Any, step: Step) -> Step:
    """The operator, or the clock, may have decided it while this message was being considered."""

    def guarded(conn: Connection) -> Reply:
        current = work.get(conn, proposal.id, hold=True)
        return (
            step(conn) if current.status == "waiting_manual" else Reply("rejected", "execute", _settled(case, current))
        )

    return guarded


def _decide(
    conn: Connection, case: Case, proposal: Any, path: list[State], text: str, state: State = "completed"
) -> Reply:
    message = case.message
    work.move(conn, proposal.id, ["waiting_manual", *path], decided_by=message.sender, decided_at=now(conn))
    for step in path:
        case.trace.add(step, work_item_id=proposal.id)
        trace.log(conn, proposal.trace_id, step, by=message.sender, trace_id=case.trace.id)
    proposals.close(conn, case.say, proposal, path[-1], people.called(case.world, message.sender, case.say))
    # Each chat that saw it, or one that it replaced, hears of it once.
    for item in {item.chat: item for item in work.lineage(conn, proposal) if item.shown_at}.values():
        if item.chat != message.chat:
            receipts.issue(conn, inbox.get(conn, item.id).message, "decided", "execute", text)
    others = [
        f"#{item.id} {item.title}" for item in work.in_state(conn, message.chat, "waiting_manual") if item.shown_at
    ]
    return Reply(state, "execute", lines(text, case.say.section(case.say("still_waiting"), others, most=3)))


def _load(conn: Connection, case: Case, said: Understood) -> tuple[Any, Plan, Message]:
    proposal, message, say = _meant(conn, case, said), case.message, case.say
    if proposal.status != "waiting_manual":
        raise _NotNow(_settled(case, proposal))
    if proposal.expires_at < case.event.received_at:
        raise _NotNow(say("already", **_named(proposal), state=say("state_expired")))
    plan = gate.stored_plan(conn, proposal.id)
    lacks_rank = _confirms(said) and plan.takes_an_approver(case) and not people.is_approver(case.world, message.sender)
    if lacks_rank or not _may(case, said, proposal):
        names = proposals.deciders(case, plan, proposal.id, proposal.requester)
        raise _NotNow(say("not_yours", **_named(proposal), names=say.listing(names)))
    if _confirms(said) and not proposals.was_seen(conn, proposal, message, case.event.received_at):
        raise _NotNow(say("not_seen", **_named(proposal)))
    return proposal, plan, inbox.get(conn, proposal.id).message


def _meant(conn: Connection, case: Case, said: Understood) -> Any:
    """By number, by quotation, by name, or else the latest that this sender may decide."""
    message, text = case.message, plain(said.text)
    numbers = {int(one or other) for one, other in _NUMBER.findall(text)} | {
        int(m["n"]) for m in _BARE_NUMBER.finditer(text)
    }
    if len(numbers) > 1:
        raise _NotNow(case.say("one_proposal"))
    forwarded = proposals.forwarded(conn, message)
    for number in numbers:
        item = work.get(conn, number)
        is_theirs = item and (case.viewed_chat in (None, item.chat) or number in (other.id for other in forwarded))
        if not is_theirs or not item.requester:
            raise _NotNow(case.say("no_such_proposal", name=f"#{number}"))
        return item
    if item := proposals.quoted(conn, message):
        return item
    if message.reply_to:
        if (item := work.quoted(conn, message)) and item.requester:
            return item
        # Our answer to a follow-up, or to a mere 好的, invites another.
        is_invited = item and (
            str(item.intent).startswith("followup.") or (item.intent == "ignore" and has("confirm", text))
        )
        if not (is_invited and message.channel == "feishu"):
            raise _NotNow(case.say("quoted_no_proposal"))
    waiting = [item for item in work.in_state(conn, message.chat, "waiting_manual") if item.shown_at]
    waiting += [item for item in forwarded if item.status == "waiting_manual" and item.chat != message.chat]
    waiting.sort(key=lambda item: -item.id)
    if said.intent == "followup.revise":
        waiting = called(said.text, waiting) or waiting
    elif not (said.by_model or said.doubt):
        waiting = _by_name(case, text, waiting)
    recent = [*work.proposals(conn, message.chat, 5), *(item for item in forwarded[:5] if item.decided_at)]
    # Sent before the last decision was answered, it is that one said twice, not a second one.
    if twice := [item for item in recent if (item.decided_at or 0) > case.event.received_at]:
        return twice[0]
    if chosen := [item for item in waiting if _may(case, said, item)] or waiting or recent:
        return chosen[0]
    raise _NotNow(case.say("nothing_waits"))


def called(text: str, proposals: Sequence[Any]) -> list[Any]:
    """The projects among them that the text names."""
    return named_in(text, proposals, lambda item: next(iter(re.findall('[「"](.*)[」"]$', item.title)), ""))


def _by_name(case: Case, text: str, waiting: list[Any]) -> list[Any]:
    """If the message names a proposal, it means no other. 算了，太贵了 gives a reason, not a name."""
    parts = clauses(text)
    for place, part in enumerate(parts):
        name = rest(part, *_VERBS, "onward", "please", "particle", "that", "agreeable", "noise")
        if wording(name).size < 2:
            continue
        if named := [item for item in waiting if wording(name).share_in(wording(item.title)) > 0.6]:
            return named
        beside = [part] if _REMARK.search(part) else parts[max(place - 1, 0) : place + 1]
        if any(has(verb, each) for verb in _VERBS for each in beside):
            raise _NotNow(case.say("no_such_proposal", name=name))
    return waiting


def _confirms(said: Understood) -> bool:
    return said.intent in ("followup.confirm", "followup.continue")


def _may(case: Case, said: Understood, proposal: Any) -> bool:
    """Whoever asked may always take it back, or change it."""
    sender = case.message.sender
    return people.may_confirm(case.world, sender, proposal.requester) or (
        not _confirms(said) and sender == proposal.requester
    )


def _settled(case: Case, proposal: Any) -> str:
    if proposal.superseded_by:
        return case.say("superseded", **_named(proposal), by=proposal.superseded_by)
    return case.say("already", **_named(proposal), state=case.say(f"state_{proposal.status}"))


def _named(proposal: Any) -> dict[str, object]:
    return {"id": proposal.id, "title": proposal.title}
