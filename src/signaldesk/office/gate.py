"""A plan's way through the policy gate: run at once, proposed, or refused; and its execution and review."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from sqlalchemy import Connection

from signaldesk.chat.models import Message
from signaldesk.core.db import now
from signaldesk.core.errors import InputError, SignaldeskError
from signaldesk.office import notices, proposals
from signaldesk.office.answers import concerns
from signaldesk.office.case import Case, Reply, Step
from signaldesk.office.deciding import policy
from signaldesk.office.executors.member import MemberPlan
from signaldesk.office.executors.pick import PickPlan
from signaldesk.office.executors.plan import Done, Effect, Plan
from signaldesk.office.executors.project import ProjectPlan
from signaldesk.office.executors.query import QueryPlan
from signaldesk.office.executors.report import ReportPlan
from signaldesk.office.executors.signal import SignalPlan
from signaldesk.office.executors.source import SourcePlan
from signaldesk.office.executors.task import TaskPlan
from signaldesk.office.words import lines
from signaldesk.office.work import store as work
from signaldesk.office.world import people, snapshot
from signaldesk.rules.models import FilterDecisionResult as Verdict
from signaldesk.rules.models import RuleMatch

PROPOSAL_HOURS = 72
_STORED: TypeAdapter[Plan] = TypeAdapter(
    Annotated[
        MemberPlan | PickPlan | ProjectPlan | QueryPlan | ReportPlan | SignalPlan | SourcePlan | TaskPlan,
        Field(discriminator="intent"),
    ]
)


def stored_plan(conn: Connection, item_id: int) -> Plan:
    return _STORED.validate_python(work.plan(conn, item_id))


def judge(case: Case, plan: Plan, message: Message) -> Verdict:
    world, sender = case.world, message.sender
    facts = {
        "intent": plan.intent,
        "message": message.model_dump() | {"read_by_model": case.by_model},
        "sender": {
            "name": people.name_of(world, sender),
            "is_member": people.member_of(world, sender) is not None,
            "is_approver": people.is_approver(world, sender),
        },
    }
    return policy.decide(
        policy.load(case.home, case.say.language), policy.Facts.model_validate(facts | plan.facts(case))
    )


async def submit(case: Case, plan: Plan) -> Step:
    try:
        verdict = judge(case, plan, case.message)
    except InputError as error:  # a typo in the policy must lose no message, and let none through
        verdict = _waiting("policy-unreadable", case.say("policy_broken", cause=error if case.message.private else ""))
    may_run = people.is_approver(case.world, case.message.sender) or not plan.takes_an_approver(case)
    if not may_run and all(match.decision == "keep" for match in verdict.matches):
        verdict = _waiting("takes-an-approver", case.say("takes_an_approver"))
    if verdict.decision != "keep":
        return lambda conn: hold(conn, case, plan, verdict)
    try:
        effect = await plan.prepare(case)
    except SignaldeskError as error:
        cause = str(error)

        def failed(conn: Connection) -> Reply:
            _record(conn, case, plan, verdict)
            return Reply("failed", "error", case.say("not_done", title=plan.title, cause=cause))

        return failed

    def run(conn: Connection) -> Reply:
        _record(conn, case, plan, verdict)
        plan.accepted(conn, case)
        case.enter("executing")
        done = execute(conn, case, effect, case.event.id)
        case.enter("reviewing")
        return Reply(done.state, "qa" if isinstance(plan, QueryPlan) else "execute", done.text)

    return run


def _waiting(rule_id: str, reason: str) -> Verdict:
    match = RuleMatch(rule_id=rule_id, decision="review", reason=reason, labels=[], priority=0)
    return Verdict(**match.model_dump(), matched_rules=[rule_id], reasons=[reason], matches=[match])


def hold(conn: Connection, case: Case, plan: Plan, verdict: Verdict, *, replacing: Any = None, lead: str = "") -> Reply:
    """A plan that does not run now. A proposal never changes: a new one takes its place."""
    say, item_id, message = case.say, case.event.id, case.message
    _record(conn, case, plan, verdict)
    if verdict.decision == "drop":
        return refusal(case, plan, verdict)
    requester, at = replacing.requester if replacing else message.sender, now(conn)
    waiting = work.in_state(conn, message.chat, "waiting_manual")
    for old in (replacing, *(item for item in waiting if (item.title, item.requester) == (plan.title, requester))):
        if old and work.move(conn, old.id, ["waiting_manual", "superseded"], superseded_by=item_id):
            proposals.close(conn, say, old, "superseded", f"#{item_id}")
    plan.accepted(conn, case)
    approvers = proposals.deciders(case, plan, item_id, requester)
    reasons = [match.reason or match.rule_id for match in verdict.matches if match.decision == "review"]
    body = lines(plan.show(case), say.section(say("why_it_waits"), reasons or [say("waits_by_default")]))
    how = "how_to_revise" if isinstance(plan, ProjectPlan) else "how_to_decide"
    hint = say(how, names=say.listing(approvers), hours=PROPOSAL_HOURS)
    offer = proposals.offer(say, item_id, plan.title, lines(lead, body), hint)
    text = lines(offer.title, body, hint)
    case.columns |= {
        "requester": requester,
        "shown_at": at if message.addressed else None,
        "expires_at": at + PROPOSAL_HOURS * 3600,
    }
    work.notify(conn, item_id, approvers, text)
    proposals.forward(conn, case, requester, offer)
    return Reply("waiting_manual", "pending", lines(lead, text), offer)


def refusal(case: Case, plan: Plan, verdict: Verdict) -> Reply:
    reasons = [match.reason or match.rule_id for match in verdict.matches if match.decision == "drop"]
    return Reply("rejected", "execute", case.say.section(case.say("refused", title=plan.title), reasons))


def execute(conn: Connection, case: Case, effect: Effect, item_id: int) -> Done:
    """The effect, and then a review of the state that it left."""
    done, found = effect(conn, item_id), []
    if done.task_ids:
        case.world = snapshot.load(conn, case.world)
        if case.intent == "task.update":
            notices.take_as_told(conn, case.world, done.task_ids, case.message.sender, case.today)
        found = concerns.after_change(case.world, done.task_ids, case.today, case.say)
    work.record(conn, item_id, {"review": {"state": done.state, "task_ids": done.task_ids, "findings": found}})
    return Done(lines(done.text, case.say.section(case.say("review"), found)), done.state)


def _record(conn: Connection, case: Case, plan: Plan, verdict: Verdict) -> None:
    decisions = plan.decisions() | {"policy": verdict}
    case.columns["title"] = plan.title
    for stage in decisions:
        case.trace.add(stage)
    case.enter("planned", title=plan.title, decision=verdict.decision, rules=verdict.matched_rules)
    work.save_plan(conn, case.event.id, plan)
    work.record(conn, case.event.id, decisions)
