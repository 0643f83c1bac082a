"""What would come of it: the plan played many times over, with the estimates wrong each time in another way.

Each member works Monday to Friday, on one task at a time, and first through what they already have to do.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from pydantic import BaseModel

from signaldesk.office.deciding.tactics import Step
from signaldesk.office.language.dates import add_workdays, workdays
from signaldesk.office.language.numbers import HOURS_A_DAY
from signaldesk.office.world.snapshot import World, capacity

_TRIALS = 4000
_SEED = 1
_POINTS = 40
_HORIZON = timedelta(weeks=4)  # for load, when there is no deadline
_LONGEST = 250 * 100  # working days; dates end somewhere


@dataclass(frozen=True)
class Spread:
    """An estimate is the median of a log-normal. These are its sigmas: a task's own, and the whole project's."""

    own: float = 0.3
    shared: float = 0.2


class Overload(BaseModel):
    member: str
    hours: int
    capacity: int


class Forecast(BaseModel):
    p50_date: date
    p80_date: date
    p50_days: int
    p80_days: int
    # The chance of meeting the deadline, if there is one.
    on_time: float | None
    # The median, of the steps whose assignee has a cost.
    cost: float | None
    cost_is_whole: bool
    overloaded: list[Overload]
    step_p80_dates: list[date]
    # The chance of being done by each of some evenly spaced working days, from just before the quickest trials.
    done_by: dict[date, float] = {}


def simulate(
    world: World, steps: Sequence[Step], today: date, deadline: date | None, spread: Spread = Spread()
) -> Forecast:
    import numpy as np

    random = np.random.default_rng(_SEED)

    def days(percentile: float, ends: Any) -> int:
        return min(math.ceil(np.percentile(ends, percentile) - 1e-9), _LONGEST)

    def backlog_hours(name: str) -> Any:
        """A sum of log-normals is close to one with the same mean and variance, and that costs one draw."""
        sizes = np.array(world.workload(name, today, deadline))
        if not sizes.any():
            return 0
        variance = math.log1p(math.expm1(spread.own**2) * (sizes**2).sum() / sizes.sum() ** 2)
        return random.lognormal(math.log(sizes.sum()) + (spread.own**2 - variance) / 2, math.sqrt(variance), _TRIALS)

    worked = np.array([[step.hours] for step in steps]) * random.lognormal(0, spread.own, (len(steps), _TRIALS))
    worked *= random.lognormal(0, spread.shared, _TRIALS)
    # Unstaffed steps are played as if by one full-time person for each skill.
    free_on: dict[str | None, Any] = {}
    ends: list[Any] = []
    costs = []
    for step, spent in zip(steps, worked, strict=True):
        member = world.member.get(step.assignee or "")
        who, pace = (member.name, member.weekly_hours / 5) if member else (f"\n{step.skill}", HOURS_A_DAY)
        if who not in free_on:
            free_on[who] = np.zeros(_TRIALS) + backlog_hours(who) / pace
        free_on[who] = np.max([free_on[who], *(ends[place] for place in step.after)], axis=0) + spent / pace
        ends.append(free_on[who])
        if member and member.hourly_cost is not None:
            costs.append(spent * member.hourly_cost)
    finish = np.max(ends, axis=0)
    first, last = max(days(0.5, finish) - 1, 0), days(99.5, finish)
    stride = (last - first) // _POINTS + 1
    return Forecast(
        p50_date=add_workdays(today, days(50, finish)),
        p80_date=add_workdays(today, days(80, finish)),
        p50_days=days(50, finish),
        p80_days=days(80, finish),
        on_time=round(float(np.mean(finish <= workdays(today, deadline) + 1e-9)), 2) if deadline else None,
        # Two figures, since more would be false precision.
        cost=float(f"{np.median(np.sum(costs, axis=0)):.2g}") if costs else None,
        cost_is_whole=len(costs) == len(steps),
        overloaded=overloads(world, steps, today, deadline),
        step_p80_dates=[add_workdays(today, days(80, end)) for end in ends],
        done_by={
            add_workdays(today, day): round(float(np.mean(finish <= day + 1e-9)), 3)
            for day in range(first, last + stride, stride)
        },
    )


def overloads(world: World, steps: Sequence[Step], today: date, deadline: date | None) -> list[Overload]:
    until, found = deadline or today + _HORIZON, []
    for name in sorted({step.assignee for step in steps if step.assignee}):
        load = sum(world.workload(name, today, until)) + sum(step.hours for step in steps if step.assignee == name)
        if load > (room := capacity(world.member[name], today, until)):
            found.append(Overload(member=name, hours=round(load), capacity=round(room)))
    return found
