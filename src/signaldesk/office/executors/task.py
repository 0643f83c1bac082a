"""task.update"""

from datetime import date
from typing import Literal, Self

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.errors import NotFound
from signaldesk.core.words import dotted
from signaldesk.office.case import Case
from signaldesk.office.deciding.policy import TaskFacts
from signaldesk.office.executors.plan import Done, Effect, Plan
from signaldesk.office.language.orders import TaskAction
from signaldesk.office.words import lines
from signaldesk.office.world.models import Task
from signaldesk.office.world.store import Editor


class Change(BaseModel):
    action: TaskAction
    task_id: int | None
    label: str
    assignee: str | None
    # The task as it stood when this was planned.
    standing: str = ""
    values: dict[str, str | float | date | None]


class TaskPlan(Plan):
    intent: Literal["task.update"] = "task.update"
    changes: list[Change]

    def facts(self, case: Case) -> dict[str, BaseModel]:
        is_own = all(case.member and change.assignee == case.member.name for change in self.changes)
        return {"task": TaskFacts(actions=[change.action for change in self.changes], is_own=is_own)}

    def show(self, case: Case) -> str:
        return lines(*(_said(case, change, change.task_id) for change in self.changes))

    def replanned(self, case: Case) -> Self | None:
        tasks = [case.world.task.get(change.task_id or 0) for change in self.changes]
        now = [
            c.model_copy(update={"standing": standing(t)}) if t else c for c, t in zip(self.changes, tasks, strict=True)
        ]
        return self.model_copy(update={"changes": now}) if now != self.changes else None

    async def prepare(self, case: Case) -> Effect:
        if gone := [c.label for c in self.changes if c.task_id is not None and c.task_id not in case.world.task]:
            raise NotFound(f"The task {gone[0]} has been deleted.")

        def effect(conn: Connection, item_id: int) -> Done:
            editor = Editor(conn)
            ids = [editor.save("tasks", change.values, change.task_id) for change in self.changes]
            return Done(
                lines(*(_said(case, change, n) for change, n in zip(self.changes, ids, strict=True))), task_ids=ids
            )

        return effect


def _said(case: Case, change: Change, task_id: int | None) -> str:
    say, values = case.say, change.values
    details = dotted(
        values.get("assignee") and say("assignee", name=values["assignee"]),
        values.get("due_date") and say("deadline", day=values["due_date"]),
        values.get("estimate_hours") and say("hours", hours=values["estimate_hours"]),
        values.get("note"),
    )
    return dotted(heading(case, change, task_id), details)


def heading(case: Case, change: Change, task_id: int | None) -> str:
    return case.say(f"task_{change.action}", task=f"#{task_id} {change.label}" if task_id else change.label)


def standing(task: Task) -> str:
    return f"{task.status} {task.assignee} {task.due_date}"
