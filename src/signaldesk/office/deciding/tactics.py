"""How it would be done: tasks, and for each the member who has the skill and could finish it first."""

from collections.abc import Callable, Collection, Sequence
from datetime import date

from pydantic import BaseModel

from signaldesk.office.deciding import skills
from signaldesk.office.language.numbers import HOURS_A_DAY
from signaldesk.office.world.models import Member
from signaldesk.office.world.snapshot import World

# The usual hours of each kind of work, for a request that gives nothing to estimate by.
_USUAL = {"product": 12, "design": 16, "frontend": 32, "mobile": 40, "backend": 40, "data": 24, "test": 16, "ops": 8}
_BUILDING = ("frontend", "mobile", "backend", "data")
_PART_HOURS = 24


class Step(BaseModel):
    title: str
    skill: str | None
    hours: float
    # The places of earlier steps that must be finished first.
    after: list[int] = []
    assignee: str | None = None
    # A person chose the assignee.
    pinned: bool = False


def break_down(world: World, request: str, parts: Sequence[str], say: Callable[[str], str]) -> list[Step]:
    """Without a model: the usual phases, around the `parts` that the request lists or the skills that it calls for."""
    asked = skills.named_in(request)
    needed = {*asked, *skills.called_for(request)}

    def step(family: str, after: list[int], title: str = "", size: float = 0) -> int:
        skill = say(f"skill_{family}")
        # A phase that we added ourselves is not left unstaffed for want of a specialist.
        is_needed = family in asked or (family in _BUILDING and family in needed)
        is_covered = any(skills.covers(member.skills, skill) for member in world.members)
        title, size = title or say(f"step_{family}"), size or _USUAL[family]
        steps.append(Step(title=title, skill=skill if is_needed or is_covered else None, hours=size, after=after))
        return len(steps) - 1

    steps: list[Step] = []
    scoped = [step("product", [])]
    designed = [step("design", scoped)] if "design" in needed else scoped
    builds = [
        (next((f for f in _BUILDING if f in skills.named_in(part) + skills.called_for(part)), "backend"), part)
        for part in parts
    ]
    builds += [(f, "") for f in _BUILDING if f in (asked if parts else needed) and f not in dict(builds)]
    built = [
        step(family, designed if family in ("frontend", "mobile") else scoped, part, _PART_HOURS if part else 0)
        for family, part in builds or [("backend", "")]
    ]
    step("ops", [step("test", built)])
    return steps


def can_do(member: Member | None, step: Step) -> bool:
    return bool(
        member and member.weekly_hours and (step.pinned or not step.skill or skills.covers(member.skills, step.skill))
    )


def staff(
    world: World, steps: Sequence[Step], today: date, deadline: date | None, avoid: Collection[str] = ()
) -> list[Step]:
    """Among equals: somebody already on the project, then whoever has less to do, then the cheaper."""
    available = [member for member in world.members if member.weekly_hours and member.name not in avoid]
    free_on = {m.name: sum(world.workload(m.name, today, deadline)) / (m.weekly_hours / 5) for m in available}
    staffed: list[Step] = []
    ends: list[float] = []  # in working days
    for step in steps:
        ready, team = max((ends[place] for place in step.after), default=0), {s.assignee for s in staffed}
        able = [m for m in available if m.name == step.assignee] if step.pinned else []
        step = step.model_copy(update={"pinned": bool(able)})
        offers = [
            (
                max(ready, free_on[m.name]) + step.hours / (m.weekly_hours / 5),
                m.name not in team,
                free_on[m.name],
                m.hourly_cost or 0,
                m.name,
            )
            for m in able or available
            if can_do(m, step)
        ]
        end, *_, name = min(offers, default=(ready + step.hours / HOURS_A_DAY, False, 0, 0, ""))
        free_on[name] = end
        ends.append(end)
        staffed.append(step.model_copy(update={"assignee": name or None}))
    return staffed
