"""A project's proposal, in words."""

from collections.abc import Sequence

from signaldesk.core.words import dotted
from signaldesk.office.case import Case
from signaldesk.office.deciding.requests import Request
from signaldesk.office.deciding.simulation import Forecast
from signaldesk.office.deciding.strategy import Strategy
from signaldesk.office.deciding.tactics import Step
from signaldesk.office.words import lines

_WORTH_SAYING = 0.3


def task_line(case: Case, mark: str, step: Step) -> str:
    nobody = case.say("needs_skill", skill=step.skill) if step.skill else case.say("unassigned")
    return dotted(f"{mark} {step.title}", case.say("hours", hours=step.hours), step.assignee or nobody)


def proposal(
    case: Case, request: Request, owner: str | None, steps: Sequence[Step], seen: Strategy, forecast: Forecast
) -> str:
    # One person's hours and cost would give their rate away.
    is_shared = (
        len({step.assignee for step in steps if step.assignee and case.world.member[step.assignee].hourly_cost}) > 1
    )
    say, budget, cost = case.say, request.budget, forecast.cost if is_shared else None
    unjudged = {
        "no_members": not case.world.members,
        "no_costs": case.world.members and not forecast.cost_is_whole,
        "no_goals": seen.fit is None,
        "no_budgets": seen.free_budget is None,
        "no_deadline": not request.deadline,
        "unknown_owner": request.unknown_owner,
        "generic_steps": request.is_generic,
    }
    return lines(
        dotted(
            request.deadline and say("deadline", day=request.deadline),
            budget is not None and say("budget", amount=say.money(budget)),
            owner and say("owner", name=owner),
        ),
        *(task_line(case, f"{number}.", step) for number, step in enumerate(steps, 1)),
        dotted(
            say("forecast", p50=forecast.p50_date, p80=forecast.p80_date),
            forecast.on_time is not None and say("on_time", chance=forecast.on_time),
            cost is not None and say("cost", amount=say.money(cost)),
        ),
        *(say("overloaded", name=o.member, hours=o.hours, capacity=o.capacity) for o in forecast.overloaded),
        dotted(
            seen.fit is not None
            and (say("fits", goal=seen.goal, fit=seen.fit) if seen.fit >= _WORTH_SAYING else say("no_fit")),
            seen.exclusion and say("excluded", exclusion=seen.exclusion),
            seen.overlap >= _WORTH_SAYING and say("overlaps", name=seen.overlaps_with, overlap=seen.overlap),
            seen.free_budget is not None and say("free_budget", amount=say.money(seen.free_budget)),
        ),
        say.section(
            say("could_not_judge"),
            [say(key, name=request.unknown_owner) for key, applies in unjudged.items() if applies],
        ),
    )
