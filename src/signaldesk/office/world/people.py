"""Who a sender is, and what they may decide."""

from collections.abc import Callable

from signaldesk.core.text import fold
from signaldesk.office.world.models import Member
from signaldesk.office.world.snapshot import World

# Whoever reaches these holds the token or the shell, so a bare id is trusted there and nowhere else.
_LOCAL = ("http", "mcp", "cli")


def _ids(sender: str) -> set[str]:
    channel, _, own = sender.partition(":")
    return (
        {fold(sender), fold(own)}
        if channel in _LOCAL and not own.lower().startswith(("feishu:", *(f"{c}:" for c in _LOCAL)))
        else {fold(sender)}
    )


def is_operator(sender: str) -> bool:
    return sender.startswith("operator:")


def member_of(world: World, sender: str) -> Member | None:
    found = filter(None, map(world.member_by_chat_id.get, _ids(sender)))
    return min(found, key=lambda member: member.id, default=None)


def name_of(world: World, sender: str, stranger: str = "") -> str:
    """`stranger` stands in for a Feishu id, which means nothing to people."""
    member, (channel, _, own) = member_of(world, sender), sender.partition(":")
    return member.name if member else (channel == "feishu" and stranger) or own


def called(world: World, sender: str, say: Callable[[str], str], stranger: str = "somebody") -> str:
    """For people to read. `stranger` is the key of the word for one whose name is not known."""
    return say("the_operator") if is_operator(sender) else name_of(world, sender, say(stranger))


def feishu_id(member: Member) -> str | None:
    return next((id_ for id_ in member.chat_ids if id_.startswith("feishu:ou_")), None)


def approvers_on_feishu(world: World) -> list[str]:
    ids = {fold(member.name): feishu_id(member) for member in world.members}
    found = (ids.get(fold(approver), approver) for approver in world.charter.approvers)
    return [id_ for id_ in dict.fromkeys(found) if id_ and id_.startswith("feishu:ou_")]


def is_approver(world: World, sender: str) -> bool:
    """An approver who is a member is known by that member's ids, not by anyone who uses the name."""
    if is_operator(sender) or not world.charter.approvers:
        return is_operator(sender)
    approvers, member = set(map(fold, world.charter.approvers)), member_of(world, sender)
    if member and fold(member.name) in approvers:
        return True
    return bool((named := approvers & _ids(sender)) and named - {fold(m.name) for m in world.members})


def may_confirm(world: World, sender: str, requester: str) -> bool:
    return is_approver(world, sender) or (not world.charter.approvers and sender == requester)
