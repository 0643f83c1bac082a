"""The whole world at one revision, in memory, for decisions and answers to read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from sqlalchemy import Connection

from signaldesk.office.language.dates import workdays
from signaldesk.office.world import store
from signaldesk.office.world.models import ENDED, RECORDS, Budget, Charter, Member, Project, Risk, Task

USUAL_HOURS = 8  # of a task that has no estimate


def hours(task: Task) -> float:
    return USUAL_HOURS if task.estimate_hours is None else task.estimate_hours


def capacity(member: Member, today: date, until: date) -> float:
    return member.weekly_hours / 5 * workdays(today, until)


@dataclass(frozen=True)
class World:
    revision: str = ""
    charter: Charter = field(default_factory=Charter)
    # Loaded, these are plain rows with the models' fields: thousands of models would cost more than the query.
    members: Sequence[Member] = ()
    projects: Sequence[Project] = ()
    tasks: Sequence[Task] = ()
    budgets: Sequence[Budget] = ()
    risks: Sequence[Risk] = ()

    @cached_property
    def member(self) -> dict[str, Member]:
        return {member.name: member for member in self.members}

    @cached_property
    def task(self) -> dict[int, Task]:
        return {task.id: task for task in self.tasks}

    @cached_property
    def active_projects(self) -> list[Project]:
        return [project for project in self.projects if project.status == "active"]

    @cached_property
    def unended_projects(self) -> list[Project]:
        return [project for project in self.projects if project.status not in ENDED]

    @cached_property
    def open_tasks(self) -> list[Task]:
        """Those of a paused or ended project take nobody's time."""
        live = {None, *(project.name for project in self.active_projects)}
        return [task for task in self.tasks if task.status not in ENDED and task.project in live]

    @cached_property
    def of_project(self) -> defaultdict[str | None, list[Task]]:
        return _grouped([task for task in self.tasks if task.status != "cancelled"], "project")

    @cached_property
    def _of_member(self) -> defaultdict[str | None, list[Task]]:
        return _grouped(self.open_tasks, "assignee")

    def backlog(self, name: str) -> list[Task]:
        return self._of_member[name]

    def workload(self, name: str, today: date, until: date | None) -> list[float]:
        """The hours of each open task that fall before that day. One that is due later is spread evenly."""
        if until is None:
            return list(map(hours, self.backlog(name)))
        days = workdays(today, until)
        return [
            hours(task)
            * (days / (workdays(today, task.due_date) or 1) if task.due_date and task.due_date > until else 1)
            for task in self.backlog(name)
        ]

    def current_budgets(self, today: date) -> list[Budget]:
        return [
            budget for budget in self.budgets if (budget.start_date or today) <= today <= (budget.end_date or today)
        ]

    def promised(self) -> float:
        """What active projects may still spend."""
        return sum(max((project.budget or 0) - project.spent, 0) for project in self.active_projects)

    def free_budget(self, today: date) -> float | None:
        current = self.current_budgets(today)
        return sum(budget.amount - budget.spent for budget in current) - self.promised() if current else None


def _grouped(tasks: Sequence[Task], field: str) -> defaultdict[str | None, list[Task]]:
    groups = defaultdict(list)
    for task in tasks:
        groups[getattr(task, field)].append(task)
    return groups


def load(conn: Connection, known: World) -> World:
    """`known` itself, if nothing has changed since."""
    if (revision := store.revision(conn)) == known.revision:
        return known
    return World(revision, store.charter(conn), **{kind: store.rows(conn, kind) for kind in RECORDS})


class Latest:
    """The world as it was last read, so that all who ask in a process share one copy."""

    def __init__(self) -> None:
        self.known = World()

    def load(self, conn: Connection) -> World:
        self.known = world = load(conn, self.known)
        return world
