"""How projects, members and budgets stand today."""

from collections import Counter
from datetime import date, timedelta
from typing import get_args

from pydantic import BaseModel

from signaldesk.core.paging import Page, Paging
from signaldesk.core.text import fold
from signaldesk.office.world import people
from signaldesk.office.world.models import ENDED, LEVELS, Budget, Member, Project, ProjectStatus, Risk
from signaldesk.office.world.snapshot import World, capacity

_STATUSES = get_args(ProjectStatus)


class Progress(BaseModel):
    project: Project
    tasks: int
    done: int
    blocked: int
    overdue: int
    open_risks: int


class Load(BaseModel):
    member: Member
    tasks: int
    hours: float
    capacity: float
    is_approver: bool
    is_on_feishu: bool


class Money(BaseModel):
    budgets: list[Budget]
    # The rest is of the budgets that run today, and of active projects.
    current: list[int]
    amount: float
    spent: float
    promised: float
    free: float | None


def progress(world: World, project: Project, today: date) -> Progress:
    tasks = world.of_project[project.name]
    states = Counter(task.status for task in tasks)
    return Progress(
        project=Project.model_validate(project, from_attributes=True),
        tasks=len(tasks),
        done=states["done"],
        blocked=states["blocked"],
        overdue=sum(task.status not in ENDED and (task.due_date or today) < today for task in tasks)
        if project.status == "active"
        else 0,
        open_risks=sum(risk.project == project.name and risk.status == "open" for risk in world.risks),
    )


def projects(world: World, today: date, paging: Paging) -> Page[Progress]:
    """Active ones first, by deadline."""
    ordered = sorted(world.projects, key=lambda p: (_STATUSES.index(p.status), p.deadline or date.max))
    return Page(items=[progress(world, project, today) for project in ordered[paging.span]], total=len(ordered))


def loads(world: World, today: date, weeks: int, paging: Paging) -> Page[Load]:
    """From today on, as the office reckons it when asked who is free. The busiest first."""
    since = today - timedelta(days=1)
    until = since + timedelta(weeks=weeks)
    approvers = set(map(fold, world.charter.approvers))
    found = [
        Load(
            member=Member.model_validate(member, from_attributes=True),
            tasks=len(world.backlog(member.name)),
            hours=sum(world.workload(member.name, since, until)),
            capacity=capacity(member, since, until),
            is_approver=fold(member.name) in approvers,
            is_on_feishu=people.feishu_id(member) is not None,
        )
        for member in world.members
    ]
    found.sort(key=lambda load: -load.hours / (load.capacity or 1))
    return Page(items=found[paging.span], total=len(found))


def risks(world: World, paging: Paging, project: str | None = None) -> Page[Risk]:
    """Open ones first, the gravest at the top."""
    found = [risk for risk in world.risks if project in (None, risk.project)]
    found.sort(key=lambda risk: (risk.status != "open", LEVELS.index(risk.level)))
    return Page(items=[Risk.model_validate(r, from_attributes=True) for r in found[paging.span]], total=len(found))


def money(world: World, today: date) -> Money:
    current = world.current_budgets(today)
    return Money(
        budgets=[Budget.model_validate(budget, from_attributes=True) for budget in world.budgets],
        current=[budget.id for budget in current],
        amount=sum(budget.amount for budget in current),
        spent=sum(budget.spent for budget in current),
        promised=world.promised(),
        free=world.free_budget(today),
    )
