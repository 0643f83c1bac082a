"""What the tables themselves show to be going wrong. Answers on risk and the review of a change both use it."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from signaldesk.office.words import Words
from signaldesk.office.world.models import ENDED, Project, Task
from signaldesk.office.world.snapshot import World, capacity

_AHEAD = timedelta(weeks=4)


def of_tasks(world: World, tasks: Sequence[Task], today: date, say: Words) -> Iterator[str]:
    deadlines = {project.name: project.deadline for project in world.projects}
    for task in tasks:
        name, deadline = f"#{task.id} {task.title}", deadlines.get(task.project or "")
        if task.status in ENDED:
            continue
        if task.status == "blocked":
            yield say(
                "concern_blocked",
                task=name,
                count=sum(task.id in other.depends_on for other in world.of_project[task.project]),
            )
        if task.due_date and task.due_date < today:
            yield say("concern_overdue", task=name, days=(today - task.due_date).days)
        elif task.due_date and deadline and task.due_date > deadline:
            yield say("concern_past_deadline", task=name, day=deadline)
        if not task.assignee:
            yield say("concern_unassigned", task=name)


def of_projects(projects: Sequence[Project], today: date, say: Words) -> Iterator[str]:
    for project in projects:
        if project.status == "active" and project.deadline and project.deadline < today:
            yield say("concern_overdue", task=project.name, days=(today - project.deadline).days)
        if project.budget is not None and project.spent > project.budget:
            yield say("concern_overspent", name=project.name, amount=say.money(project.spent - project.budget))


def of_assignees(world: World, tasks: Sequence[Task], today: date, say: Words) -> Iterator[str]:
    for name in sorted({task.assignee for task in tasks if task.assignee and task.status not in ENDED}):
        load, room = (
            sum(world.workload(name, today, today + _AHEAD)),
            capacity(world.member[name], today, today + _AHEAD),
        )
        if load > room:
            yield say("overloaded", name=name, hours=round(load), capacity=round(room))


def after_change(world: World, task_ids: Sequence[int], today: date, say: Words) -> list[str]:
    """The review of what an executor did, against the world that it left."""
    tasks = [world.task[task_id] for task_id in task_ids]
    found = [*of_tasks(world, tasks, today, say), *of_assignees(world, tasks, today, say)]
    for task in tasks:
        siblings = world.of_project[task.project]
        for other in siblings:
            waits_for = [world.task[n] for n in other.depends_on if world.task[n].status not in ENDED]
            if task.status in ENDED and task.id in other.depends_on and other.status == "todo" and not waits_for:
                found.append(say("can_start", task=f"#{other.id} {other.title}"))
            elif task in waits_for and task.due_date and other.due_date and other.due_date < task.due_date:
                found.append(say("concern_order", task=f"#{other.id} {other.title}", day=other.due_date))
        if task.project and task.status == "done" and all(other.status in ENDED for other in siblings):
            found.append(say("all_done", name=task.project))
    return list(dict.fromkeys(found))
