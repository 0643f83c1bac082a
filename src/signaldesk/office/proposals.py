"""A proposal as people see it: its card, its copy for each approver, and what those say once it has ended."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from signaldesk.chat import receipts
from signaldesk.chat.models import Button, Message, Offer
from signaldesk.core.db import now
from signaldesk.core.words import dotted
from signaldesk.office.case import Case
from signaldesk.office.executors.plan import Plan
from signaldesk.office.words import Words, lines
from signaldesk.office.work import store as work
from signaldesk.office.work.states import State
from signaldesk.office.world import people
from signaldesk.office.world.snapshot import World

ABOUT = "proposal:"
_MOST_FORWARDED = 50


def deciders(case: Case, plan: Plan, item_id: int, requester: str) -> list[str]:
    """The names of those who may confirm it. The operator is named where nobody else could."""
    world, say = case.world, case.say
    approvers = world.charter.approvers
    if not approvers and not plan.takes_an_approver(case):
        return [people.called(world, requester, say, "requester")]
    is_stuck = not approvers or (case.message.channel == "feishu" and not people.approvers_on_feishu(world))
    return [say("operator", id=item_id)] if is_stuck else approvers


def offer(say: Words, item_id: int, title: str, body: str, hint: str) -> Offer:
    buttons = [Button(say(verb), f"{say(verb)} #{item_id}", verb == "confirm") for verb in ("confirm", "cancel")]
    return Offer(f"{ABOUT}{item_id}", say("proposal", id=item_id, title=title), body, hint, buttons)


def forward(conn: Connection, case: Case, requester: str, offered: Offer) -> None:
    """To each approver in person, except one who is looking at it."""
    for approver in people.approvers_on_feishu(case.world) if receipts.can_tell(conn) else ():
        if approver != case.message.sender or not case.message.addressed:
            _tell(conn, case.world, case.say, approver, requester, offered)


def unforwarded(conn: Connection, world: World) -> list[tuple[Any, str]]:
    """Those that wait, each with an approver who was bound after it was made."""
    waiting = work.waiting(conn, _MOST_FORWARDED)
    return [
        (item, approver)
        for approver in people.approvers_on_feishu(world)
        for item in waiting
        if approver != item.sender and not receipts.offered(conn, f"{ABOUT}{item.id}", [approver])
    ]


def forward_late(conn: Connection, world: World, say: Words, item: Any, approver: str) -> None:
    """With the body that it was proposed with, between its title and its hint."""
    body = lines(*work.notified(conn, item.id).splitlines()[1:-1])
    hours = max(round((item.expires_at - now(conn)) / 3600), 1)
    hint = say("how_to_decide", names=say.listing(world.charter.approvers), hours=hours)
    _tell(conn, world, say, approver, item.requester, offer(say, item.id, item.title, body, hint))


def _tell(conn: Connection, world: World, say: Words, approver: str, requester: str, offered: Offer) -> None:
    asker = say("asked_by", name=people.called(world, requester, say))
    copy = replace(offered, body=lines(asker, offered.body))
    receipts.tell(conn, approver, copy.about, lines(copy.title, copy.body, copy.hint), copy)


def shown_on_feishu(conn: Connection, item: Any) -> bool:
    return bool(receipts.cards(conn, f"{ABOUT}{item.id}"))


def close(conn: Connection, say: Words, item: Any, state: State, detail: str = "") -> None:
    outcome = dotted(say(f"state_{state}"), detail)
    title = say("proposal_ended", id=item.id, title=item.title, state=say(f"state_{state}"))
    receipts.close(conn, f"{ABOUT}{item.id}", title, outcome, is_good=state in ("completed", "dispatched"))


def quoted(conn: Connection, message: Message) -> Any:
    """The one whose card the message replies to."""
    number = (message.about or "").removeprefix(ABOUT)
    return work.get(conn, int(number)) if number.isdecimal() else None


def forwarded(conn: Connection, message: Message) -> list[Any]:
    """Those that its sender was sent in person, newest first. A group is not told of them."""
    if not (message.private or message.kind == "click"):
        return []
    abouts = receipts.offers_to(conn, message.sender, ABOUT, _MOST_FORWARDED)
    return [work.get(conn, int(about.removeprefix(ABOUT))) for about in abouts]


def was_seen(conn: Connection, item: Any, message: Message, sent_at: float) -> bool:
    """On Feishu a proposal is shown when its card arrives, which may be long after it was made."""
    if people.is_operator(message.sender) or message.kind == "click":
        return True
    places = [message.chat, message.sender]
    times = receipts.offered(conn, f"{ABOUT}{item.id}", places) if message.channel == "feishu" else [item.shown_at]
    return any(at and at <= sent_at for at in times)
