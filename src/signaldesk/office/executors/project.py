"""project.create"""

import asyncio
import re
from contextlib import suppress
from datetime import date
from itertools import count
from typing import Literal, Self

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.errors import InputError, NotFound
from signaldesk.core.text import fold
from signaldesk.office import functions
from signaldesk.office.case import Case, Unclear
from signaldesk.office.deciding import requests, simulation, strategy, tactics
from signaldesk.office.deciding.policy import ProjectFacts
from signaldesk.office.deciding.requests import Request
from signaldesk.office.deciding.tactics import Step
from signaldesk.office.executors import project_view
from signaldesk.office.executors.plan import Done, Effect, Plan
from signaldesk.office.signals import store as signals
from signaldesk.office.signals import triage
from signaldesk.office.words import lines
from signaldesk.office.world.store import Editor

# How much worse than shown a forecast may have become before its proposal is put again.
_SLACK, _SLACK_DAYS = 0.15, 2


class ProjectPlan(Plan):
    intent: Literal["project.create"] = "project.create"
    request: Request
    steps: list[Step]
    strategy: strategy.Strategy
    forecast: simulation.Forecast

    @classmethod
    def of(cls, case: Case, request: Request, steps: list[Step], *, restaff: bool = True) -> Self:
        world, today = case.world, case.today
        steps = tactics.staff(world, steps, today, request.deadline, request.avoid) if restaff else steps
        return cls(
            title=case.say("plan_project", name=request.name),
            request=request,
            steps=steps,
            strategy=strategy.assess(world, request.name, request.text, today, request.goal, request.exclusion),
            forecast=simulation.simulate(world, steps, today, request.deadline),
        )

    @property
    def owner(self) -> str | None:
        return self.request.owner or requests.lead(self.steps)

    def facts(self, case: Case) -> dict[str, BaseModel]:
        budget, charter, seen, forecast = self.request.budget, case.world.charter, self.strategy, self.forecast
        need = max(budget or 0, forecast.cost or 0)
        too_dear = charter.max_project_budget is not None and need > charter.max_project_budget
        too_many = charter.max_active_projects is not None and seen.active_projects >= charter.max_active_projects
        project = ProjectFacts(
            name=self.request.name,
            budget=budget,
            hours=sum(step.hours for step in self.steps),
            cost=forecast.cost,
            on_time=forecast.on_time,
            fit=seen.fit,
            overlap=seen.overlap,
            is_excluded=seen.exclusion is not None,
            costs_more_than_budget=budget is not None and (forecast.cost or 0) > budget,
            exceeds_free_budget=seen.free_budget is not None and need > max(seen.free_budget, 0),
            exceeds_limits=too_dear or too_many,
            unstaffed_tasks=sum(step.assignee is None for step in self.steps),
            overloaded_members=len(forecast.overloaded),
        )
        return {"project": project}

    def decisions(self) -> dict[str, object]:
        return {"strategy": self.strategy, "tactics": self.steps, "simulation": self.forecast}

    def show(self, case: Case) -> str:
        return project_view.proposal(case, self.request, self.owner, self.steps, self.strategy, self.forecast)

    def replanned(self, case: Case) -> Self | None:
        """The staffing that was shown stands while it still works, even if another would now be a little better."""
        member = case.world.member
        request = self.request.model_copy(
            update={"owner": self.request.owner if self.request.owner in member else None}
        )
        fresh = self.of(case, request, self.steps)
        if request != self.request or any(
            not tactics.can_do(member.get(old.assignee), old) if old.assignee else new.assignee
            for old, new in zip(self.steps, fresh.steps, strict=True)
        ):
            return fresh
        shown, now = self.forecast, simulation.simulate(case.world, self.steps, case.today, request.deadline)
        is_worse = (
            now.p80_days > shown.p80_days * (1 + _SLACK) + _SLACK_DAYS
            or (now.on_time or 0) < (shown.on_time or 0) - _SLACK
            or (now.cost or 0) > (shown.cost or 0) * (1 + _SLACK)
        )
        return fresh if is_worse else None

    def restated(self, case: Case) -> Self:
        return self.of(case, self.request, self.steps, restaff=False)

    def revised(self, case: Case, text: str) -> Self:
        request, steps = requests.revise(self.request, self.steps, text, case.world, case.today, self.forecast.p80_date)
        if (request, steps) == (self.request, self.steps):
            raise Unclear(case.say("which_revision"))
        return self.of(case, request, steps)

    async def prepare(self, case: Case) -> Effect:
        request, say = self.request, case.say
        titles = [step.title for step in self.steps]
        brief = await case.advisor.ask(functions.BRIEF, name=request.name, request=request.text, tasks=titles)

        def effect(conn: Connection, item_id: int) -> Done:
            editor, ids = Editor(conn), list[int]()
            names = (request.name if n == 1 else f"{request.name} ({n})" for n in count(1))
            name = next(name for name in names if fold(name) not in editor.named("projects"))
            about = request.model_dump(include={"deadline", "budget", "keywords"})
            description = brief.brief if brief else request.description
            project_id = editor.save(
                "projects", {"name": name, "description": description, "owner": self.owner, **about}
            )
            for step, due in zip(self.steps, self.forecast.step_p80_dates, strict=True):
                task = step.model_dump(include={"title", "skill", "assignee"})
                task |= {"project": name, "estimate_hours": step.hours, "due_date": min(due, request.deadline or due)}
                ids.append(
                    editor.save("tasks", {**task, "depends_on": [ids[n] for n in step.after]}, checks_order=False)
                )
            if (chance := self.forecast.on_time) is not None and chance <= 0.5:
                title = say("risk_deadline", deadline=request.deadline, chance=chance)
                editor.save("risks", {"title": title, "project": name, "level": "high", "owner": self.owner})
            if request.signal_id:
                with suppress(InputError):  # it has been merged since
                    triage.settle(conn, request.signal_id, "converted", case.message.sender)
                signals.link(conn, request.signal_id, [project_id])
            tasks = [project_view.task_line(case, f"#{n}", step) for n, step in zip(ids, self.steps, strict=True)]
            return Done(lines(say("project_created", name=name), brief and brief.brief, *tasks), task_ids=ids)

        return effect


async def draft(case: Case, text: str) -> ProjectPlan:
    world, advisor, signal_id = case.world, case.advisor, None
    if named := re.search(r"(?i)(?:信号|signal) ?[#s]?(\d{1,9})", text):
        try:
            signal = await case.db.read(lambda conn: signals.get(conn, int(named[1]), case.viewed_chat))
        except NotFound:
            raise Unclear(case.say("no_such_signal", id=named[1])) from None
        if signal.status in ("merged", "converted"):
            raise Unclear(case.say("signal_is_settled", id=signal.id), final=True)
        title = re.sub('[「」“”《》"]', "", signal.title)
        text, signal_id = f"{text[: named.start()]}「{title}」{text[named.end() :]}", signal.id
    request = requests.read(text, world, case.today)
    if not request.name:
        raise Unclear(case.say("which_project"))
    request.signal_id, request.owner = signal_id, request.owner or (case.member.name if case.member else None)
    charter, skills = world.charter, sorted({skill for member in world.members for skill in member.skills})
    filled, broken = await asyncio.gather(
        advisor.ask(
            functions.PREFILL, message=text, today=case.today, goals=charter.goals, exclusions=charter.exclusions
        ),
        advisor.ask(functions.BREAK_DOWN, message=text, skills=skills[:100]),
    )
    if filled:
        _fill(request, filled, case)
    if broken:
        steps = [
            Step(
                title=t.title,
                skill=t.skill or None,
                hours=t.hours,
                after=sorted({n - 1 for n in t.after if 0 < n <= place}),
            )
            for place, t in enumerate(broken.tasks)
        ]
    else:
        steps, request.is_generic = tactics.break_down(world, text, request.parts, case.say), True
    steps = requests.pin(steps, text, world)
    return await asyncio.to_thread(ProjectPlan.of, case, request, steps)


def _fill(request: Request, filled: functions.Prefill, case: Case) -> None:
    """What the code has read stands. The model adds only what that left open."""
    request.name = request.name if request.name_is_sure else filled.name
    request.description, request.keywords = filled.description, filled.keywords
    request.goal, request.exclusion = filled.goal, filled.exclusion
    if filled.owner in case.world.member and filled.owner in request.text:
        request.owner = filled.owner
    with suppress(ValueError):
        if not request.deadline and case.today <= (day := date.fromisoformat(filled.deadline)):
            request.deadline = day
