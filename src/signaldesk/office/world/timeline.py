"""Where tasks lie in time. A task has at most a due date, so the rest is worked out from estimates."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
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


def page(world: World, today: date, paging: Paging, sieve: Sieve) -> Page[Bar]:
    """The earliest to end first. A task with a due date ends on it, and another when its turn would come."""
    turns, words = _turns(world, today), fold(sieve.q).split()

    def is_overdue(task: Task) -> bool:
        return task.id in turns and task.due_date is not None and task.due_date < today

    def passes(task: Task) -> bool:
        states = (task.status, "all", task.status not in ENDED and "open", is_overdue(task) and "overdue")
        return (
            sieve.status in states
            and sieve.project in ("", task.project)
            and sieve.assignee in ("", task.assignee)
            and all(word in fold(task.title) for word in words)
        )

    def day(days_ahead: float) -> date:
        return add_workdays(today, min(max(math.ceil(days_ahead - 1e-9), 1), _LONGEST))

    def end(task: Task) -> date | None:
        return task.due_date or (day(turns[task.id][1]) if task.id in turns else None)

    def bar(task: Task) -> Bar:
        start = day(math.floor(turns[task.id][0]) + 1) if task.id in turns else None
        if task.due_date:
            length = min(math.ceil(_days(world, task)), _LONGEST)
            start = add_workdays(task.due_date, 1 - length) if length > 1 and task.due_date > _EARLIEST else None
        record = Task.model_validate(task, from_attributes=True)
        return Bar(task=record, start=start or end(task), end=end(task), is_overdue=is_overdue(task))

    tasks = sorted(filter(passes, world.tasks), key=lambda task: end(task) or date.max)
    return Page(items=list(map(bar, tasks[paging.span])), total=len(tasks))


def _days(world: World, task: Task) -> float:
    member = world.member.get(task.assignee or "")
    return hours(task) / ((member and member.weekly_hours / 5) or HOURS_A_DAY)


def _turns(world: World, today: date) -> dict[int, tuple[float, float]]:
    """Each open task's start and end, in working days from now, if members do one at a time, the most urgent first."""
    tasks = {task.id: task for task in world.open_tasks}
    waits = {id_: {need for need in task.depends_on if need in tasks} for id_, task in tasks.items()}
    dependents = defaultdict(list)
    for id_, needs in waits.items():
        for need in needs:
            dependents[need].append(id_)

    def urgency(ids: Sequence[int]) -> list[tuple[bool, date, int]]:
        return [(tasks[id_].status != "doing", tasks[id_].due_date or date.max, id_) for id_ in ids if not waits[id_]]

    ready, turns = sorted(urgency(list(tasks))), dict[int, tuple[float, float]]()
    free_on, may_start = defaultdict[str | None, float](float), defaultdict[int, float](float)
    while ready:
        *_, id_ = heapq.heappop(ready)
        task = tasks[id_]
        start = max(may_start[id_], free_on[task.assignee] if task.assignee else 0)
        free_on[task.assignee] = end = start + _days(world, task)
        turns[id_] = start, end
        for other in dependents[id_]:
            may_start[other] = max(may_start[other], end, workdays(today, task.due_date or today))
            waits[other].remove(id_)
        for entry in urgency(dependents[id_]):
            heapq.heappush(ready, entry)
    return turns
