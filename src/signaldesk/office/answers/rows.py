"""A task, a project or a risk, on one line."""

from datetime import date

from signaldesk.core.words import dotted
from signaldesk.office.words import Words
from signaldesk.office.world.models import ENDED, Project, Risk, Task
from signaldesk.office.world.snapshot import World, hours


def task_line(task: Task, say: Words) -> str:
    place = f" ({task.project})" if task.project else ""
    return dotted(
        f"#{task.id} {task.title}{place}",
        say(f"status_{task.status}"),
        task.assignee or say("unassigned"),
        task.due_date and say("deadline", day=task.due_date),
        task.status == "blocked" and task.note,
    )


def project_line(project: Project, world: World, today: date, say: Words) -> str:
    tasks = world.of_project[project.name]
    left = [task for task in tasks if task.status not in ENDED]
    blocked, late = (
        sum(t.status == "blocked" for t in left),
        sum((t.due_date or date.max) < today for t in left),
    )
    return dotted(
        project.name,
        say(f"status_{project.status}"),
        say("tasks_done", done=len(tasks) - len(left), count=len(tasks), hours=sum(map(hours, left))),
        blocked and say("count_blocked", count=blocked),
        late and say("count_overdue", count=late),
        say("owner", name=project.owner) if project.owner else say("no_owner"),
        say("deadline", day=project.deadline) if project.deadline else say("undated"),
    )


def risk_line(risk: Risk, say: Words) -> str:
    return dotted(f"[{say(f'level_{risk.level}')}] {risk.title}", risk.project, risk.owner, risk.mitigation)
