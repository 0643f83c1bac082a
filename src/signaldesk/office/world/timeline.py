"""Where tasks lie in time. A task has at most a due date, so the rest is worked out from estimates."""

import heapq
import math
from collections import defaultdict
from datetime import date
from functools import cache
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from signaldesk.core.paging import Page, Paging
from signaldesk.core.text import fold
from signaldesk.office.language.dates import add_workdays, workdays
from signaldesk.office.language.numbers import HOURS_A_DAY
from signaldesk.office.world.models import ENDED, Task
from signaldesk.office.world.snapshot import World, hours

_LONGEST = 250 * 20  # working days
_EARLIEST = date(1900, 1, 1)


class Sieve(BaseModel):
    project: str = ""
    assignee: str = ""
    status: Literal["open", "overdue", "todo", "doing", "blocked", "done", "cancelled", "all"] = "open"
    q: Annotated[str, Field(max_length=200)] = ""


class Bar(BaseModel):
    task: Task
    # Both None for a task that has no due date and is not being worked towards.
    start: date | None
    end: date | None
    is_overdue: bool


class Timeline:
    """Working out the turns of 5,000 tasks takes longer than drawing a page, so one is kept until the world changes."""

    def __init__(self, world: World, today: date) -> None:
        self.world, self.today, self._turns = world, today, _turns(world, today)
        self._day = cache(lambda ahead: add_workdays(today, min(max(ahead, 1), _LONGEST)))
        self._tasks = sorted(world.tasks, key=lambda task: self._end(task) or date.max)

    def page(self, paging: Paging, sieve: Sieve) -> Page[Bar]:
        """The earliest to end first."""
        tasks, status = self._tasks, sieve.status
        for field in ("project", "assignee"):
            if wanted := getattr(sieve, field):
                tasks = [task for task in tasks if getattr(task, field) == wanted]
        if status == "overdue":
            tasks = list(filter(self._is_overdue, tasks))
        elif status == "open":
            tasks = [task for task in tasks if task.status not in ENDED]
        elif status != "all":
            tasks = [task for task in tasks if task.status == status]
        for word in fold(sieve.q).split():
            tasks = [task for task in tasks if word in fold(task.title)]
        return Page(items=list(map(self._bar, tasks[paging.span])), total=len(tasks))

    def _is_overdue(self, task: Task) -> bool:
        return (task.due_date or self.today) < self.today and task.id in self._turns

    def _end(self, task: Task) -> date | None:
        """Its due date, or else when its turn would be over."""
        turn = self._turns.get(task.id)
        return task.due_date or (self._day(math.ceil(turn[1] - 1e-9)) if turn else None)

    def _bar(self, task: Task) -> Bar:
        start = end = self._end(task)
        if task.due_date and task.due_date > _EARLIEST:
            start = add_workdays(task.due_date, 1 - min(max(math.ceil(_days(self.world, task)), 1), _LONGEST))
        elif end and not task.due_date:
            start = min(self._day(math.floor(self._turns[task.id][0] + 1e-9) + 1), end)
        record = Task.model_validate(task, from_attributes=True)
        return Bar(task=record, start=start, end=end, is_overdue=self._is_overdue(task))


def _days(world: World, task: Task) -> float:
    member = world.member.get(task.assignee or "")
    return hours(task) / ((member and member.weekly_hours / 5) or HOURS_A_DAY)


def _turns(world: World, today: date) -> dict[int, tuple[float, float]]:
    """Each open task's start and end, in working days from now, if members do one at a time, the most urgent first."""
    tasks = sorted(world.open_tasks, key=lambda task: (task.status != "doing", task.due_date or date.max))
    places = {task.id: place for place, task in enumerate(tasks)}
    waits, may_start, dependents = [0] * len(tasks), [0.0] * len(tasks), defaultdict(list)
    for place, task in enumerate(tasks):
        for need in filter(places.__contains__, task.depends_on):
            dependents[places[need]].append(place)
            waits[place] += 1
    ready, turns = [place for place, count in enumerate(waits) if not count], {}
    free_on = defaultdict[str | None, float](float)
    while ready:
        task = tasks[place := heapq.heappop(ready)]
        start = max(may_start[place], free_on[who] if (who := task.assignee) else 0)
        free_on[who] = end = start + _days(world, task)
        turns[task.id] = start, end
        for other in dependents.get(place, ()):
            may_start[other] = max(may_start[other], end, workdays(today, task.due_date or today))
            waits[other] -= 1
            if not waits[other]:
                heapq.heappush(ready, other)
    return turns
