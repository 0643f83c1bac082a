"""member.bind"""

from typing import Literal

from sqlalchemy import Connection

from signaldesk.chat import people as seen
from signaldesk.core.text import fold, one_line
from signaldesk.office.case import Case, Unclear
from signaldesk.office.executors.plan import Done, Effect, Plan
from signaldesk.office.language import commands
from signaldesk.office.words import lines
from signaldesk.office.world import binding, people


class MemberPlan(Plan):
    intent: Literal["member.bind"] = "member.bind"
    role: commands.Role
    # The member that each Feishu id is to be.
    members: dict[str, str]
    # How Feishu shows each of them, for whoever confirms.
    shown: list[str]

    def takes_an_approver(self, case: Case) -> bool:
        """Or anybody could become one, or take over a member's notices, by saying so."""
        world = case.world
        taken = {fold(member.name): people.feishu_id(member) for member in world.members}
        replaces = any(taken.get(fold(name)) not in (None, person) for person, name in self.members.items())
        return self.role != "member" or replaces or bool(world.charter.approvers)

    def show(self, case: Case) -> str:
        return lines(*self.shown)

    async def prepare(self, case: Case) -> Effect:
        approver = None if self.role == "member" else self.role == "approver"

        def effect(conn: Connection, item_id: int) -> Done:
            for person, name in self.members.items():
                binding.bind(conn, person, binding.Binding(member=name, approver=approver))
            return Done(case.say(f"bound_{self.role}", names=case.say.listing(self.members.values())))

        return effect


async def draft(case: Case, order: commands.Binding) -> MemberPlan:
    say, message, world = case.say, case.message, case.world
    named = {f"feishu:{mention.id}": mention.name for mention in message.mentions}
    if order.is_of_sender:
        named = {message.sender: (await case.db.read(lambda conn: seen.get(conn, message.sender))).name}
    if order.name and len(named) > 1:
        raise Unclear(say("one_person"), final=True)
    members, shown = {}, []
    for person, own in named.items():
        member = people.member_of(world, person)
        if not (name := order.name or (member.name if member else own)):
            raise Unclear(say("which_name"), final=True)
        members[person] = name = one_line(name, 100)
        namesake = next((each for each in world.members if fold(each.name) == fold(name)), None)
        if namesake and not order.name and people.feishu_id(namesake) not in (None, person):
            raise Unclear(say("name_is_taken", name=name), final=True)  # anybody can choose their name on Feishu
        is_new = namesake is None
        who = f"{own or say('unnamed')} ({person.removeprefix('feishu:')})"
        shown.append(say("binds_new" if is_new else "binds", who=who, name=name))
    title = say(f"plan_{order.role}", names=say.listing(members.values()))
    return MemberPlan(title=title, role=order.role, members=members, shown=shown)
