"""Answers computed from the tables. No model writes a figure in them."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from sqlalchemy import Connection

from signaldesk.core.words import dotted
from signaldesk.office.answers import concerns
from signaldesk.office.answers.rows import project_line, risk_line, task_line
from signaldesk.office.answers.topics import Scope, Topic, skilled
from signaldesk.office.signals import store as signals
from signaldesk.office.words import Words, lines
from signaldesk.office.work import store as work
from signaldesk.office.world import people
from signaldesk.office.world.models import ENDED, LEVELS, Member, Project, Task
from signaldesk.office.world.snapshot import World, capacity


@dataclass(frozen=True)
class Tables:
    """One method for each topic."""

    conn: Connection
    world: World
    scope: Scope
    question: str
    today: date
    say: Words
    chat: str
    sees_every_chat: bool
    sees_costs: bool
    source_names: list[str]

    def answer(self, topics: list[Topic]) -> str:
        return "\n\n".join(dict.fromkeys(getattr(self, f"_{topic}")() for topic in topics))

    @cached_property
    def _chosen(self) -> list[Task]:
        return self.scope.tasks_in(self.world)

    @property
    def _projects(self) -> list[Project]:
        return self.scope.projects_in(self.world)

    def _task(self, task: Task) -> str:
        return task_line(task, self.say)

    def _list(self, key: str, tasks: list[Task]) -> str:
        if not self.world.tasks:
            return self.say("no_tasks_at_all")
        return self.say.section(
            self.say(key, count=len(tasks)), [self._task(t) for t in tasks[:10]], total=len(tasks)
        ) or self.say(f"no_{key}")

    def _project(self, project: Project) -> str:
        return project_line(project, self.world, self.today, self.say)

    def _progress(self) -> str:
        if self.scope.tasks or (self.scope.members and not self.scope.projects):
            return self._tasks()
        if self.scope.projects:
            return lines(
                *map(self._project, self.scope.projects[:5]), self._chosen and self._list("tasks", self._chosen)
            )
        listed = self.say.section(self.say("projects"), list(map(self._project, self._projects)))
        return listed or self.say("no_such_projects" if self.scope.rows else "no_projects")

    def _tasks(self) -> str:
        scope = self.scope
        if scope.tasks:
            return lines(*map(self._task, self._chosen[:10]))
        if scope.rows in ENDED:
            return lines(self._list("matching", self._chosen), self.say("no_finish_dates"))
        tasks = [
            t
            for t in self._chosen
            if not scope.until or scope.is_due(t.due_date or (None if scope.since else scope.until))
        ]
        return self._list("tasks" if scope.rows in (None, "open") else "matching", tasks)

    def _owner(self) -> str:
        if self.scope.members and not self.scope.tasks:
            owned = [self._project(p) for p in self._projects if p.owner in {m.name for m in self.scope.members}]
            return lines(self.say.section(self.say("projects"), owned), self._tasks())
        return self._progress()

    def _due(self) -> str:
        if self.scope.tasks or self.scope.projects:
            return self._progress()
        projects = [
            self._project(p) for p in self._projects if self.scope.is_due(p.deadline) and not self.scope.members
        ]
        tasks = [task for task in self._chosen if self.scope.is_due(task.due_date)]
        return lines(self.say.section(self.say("projects"), projects), self._list("due", tasks))

    def _overdue(self) -> str:
        if self.scope.tasks:
            return self._tasks()
        if (
            re.search(r"哪些.*[没未不]有?[逾过超延]期|(?:not|n't) (?:overdue|late)", self.question)
            and "有没有" not in self.question
        ):
            return self._list("matching", [t for t in self._chosen if (t.due_date or date.max) >= self.today])
        projects = self.say.section(
            self.say("projects"), [self._project(p) for p in self._projects if (p.deadline or date.max) < self.today]
        )
        return lines(
            self._list("overdue", [t for t in self._chosen if (t.due_date or date.max) < self.today]), projects
        )

    def _blocked(self) -> str:
        return (
            self._tasks()
            if self.scope.tasks
            else self._list("blocked", [t for t in self._chosen if t.status == "blocked"])
        )

    def _risks(self) -> str:
        say, world, names = self.say, self.world, {project.name for project in self.scope.projects}
        noted = [risk for risk in world.risks if risk.status == "open" and (not names or risk.project in names)]
        recorded = [risk_line(r, say) for r in sorted(noted, key=lambda risk: LEVELS.index(risk.level))]
        seen = [
            *concerns.of_projects(self._projects, self.today, say),
            *concerns.of_assignees(world, self._chosen, self.today, say),
            *concerns.of_tasks(world, self._chosen, self.today, say),
        ]
        reported = self._signal_lines("risk")
        return lines(
            say.section(say("risks"), recorded),
            say.section(say("concerns"), seen),
            say.section(say("risk_signals"), reported),
        ) or say("no_risks" if world.projects or world.tasks else "no_projects")

    def _members(self) -> list[Member]:
        """Those named, else those with a skill that is named, else all."""
        busy = {task.assignee for task in self._chosen} if self.scope.projects else set()
        return (
            self.scope.members
            or [m for m in self.world.members if m.name in busy]
            or skilled(self.question, self.world)
        )

    def _load(self) -> str:
        say, until = self.say, max(self.scope.until or self.today + timedelta(weeks=2), self.today)
        since, rows = self.today - timedelta(days=1), []  # today counts
        for member in self._members():
            tasks, room = self.world.workload(member.name, since, until), capacity(member, since, until)
            load = sum(tasks)
            state = say("free_hours", hours=room - load) if load <= room else say("over_hours", hours=load - room)
            rows.append(
                (load - room, dotted(member.name, say("load", count=len(tasks), hours=load, capacity=room), state))
            )
        busiest_first = (
            any(word in self.question for word in ("忙", "多", "超", "满", "bus", "over", "swamp"))
            and "不忙" not in self.question
        )
        return say.section(
            say("load_until", day=until), [line for _, line in sorted(rows, reverse=busiest_first)]
        ) or say("no_members")

    def _people(self) -> str:
        say = self.say
        entries = [
            dotted(m.name, say.listing(m.skills), say("weekly_hours", hours=m.weekly_hours)) for m in self._members()
        ]
        return say.section(say("members", count=len(entries)), entries, most=20) or say("no_members")

    def _costs(self) -> str:
        say = self.say
        if not self.sees_costs:
            return say("costs_hidden")
        members = sorted(self._members(), key=lambda member: -(member.hourly_cost or 0))
        entries = [
            dotted(m.name, say("not_recorded") if m.hourly_cost is None else say.money(m.hourly_cost)) for m in members
        ]
        return say.section(say("hourly_costs"), entries, most=20) or say("no_members")

    def _budget(self) -> str:
        say, world, scope = self.say, self.world, self.scope
        if scope.members and not scope.projects:
            return self._costs()

        def line(name: str, amount: float | None, spent: float) -> str:
            if amount is None:
                return dotted(name, say("no_budget_set"), spent and say("spent", amount=say.money(spent)))
            return say(
                "budget_line",
                name=name,
                amount=say.money(amount),
                spent=say.money(spent),
                left=say.money(amount - spent),
            )

        if scope.projects:
            return lines(*(line(project.name, project.budget, project.spent) for project in scope.projects))
        named = [budget for budget in world.budgets if any(word in budget.name.lower() for word in scope.periods)]
        of_then = [budget for budget in world.current_budgets(scope.until) if budget.end_date] if scope.until else []
        shown, free = named or of_then or list(world.budgets), world.free_budget(self.today)
        funded = [p for p in world.projects if (p.budget is not None or p.spent) and not (named or of_then)]
        funded.sort(key=lambda p: -(p.spent if re.search("花|spen", self.question) else p.budget or 0))
        total = line(say("in_all"), sum(p.budget or 0 for p in funded), sum(p.spent for p in funded))
        projects = [total] * (len(funded) > 1) + [line(p.name, p.budget, p.spent) for p in funded]
        return lines(
            scope.until and world.budgets and not (named or of_then) and say("no_such_budget"),
            say.section(say("budgets"), [line(budget.name, budget.amount, budget.spent) for budget in shown])
            or say("no_budgets"),
            say.section(say("project_budgets"), projects),
            free is not None and projects and say("free_budget", amount=say.money(free)),
        )

    def _charter(self) -> str:
        say, charter = self.say, self.world.charter
        return lines(
            say.section(say("goals"), charter.goals) or say("no_goals"),
            say.section(say("exclusions"), charter.exclusions),
            say("approvers", names=say.listing(charter.approvers)) if charter.approvers else say("no_approvers"),
        )

    def _signal_lines(self, kind: str | None) -> list[str]:
        projects = self.scope.projects
        query = signals.listed(
            self.conn, chat=None if self.sees_every_chat else self.chat, project_id=projects[0].id if projects else None
        )
        query = query.where(query.selected_columns.status.in_(("open", "accepted")))
        rows = self.conn.execute((query.where(signals.signals.c.type == kind) if kind else query).limit(10))
        return [
            dotted(f"S{row.id} {row.title}", self.say(f"type_{row.type}"), self.say(f"priority_{row.priority}"))
            for row in rows
        ]

    def _signals(self) -> str:
        kind = "bug" if "bug" in self.question or "缺陷" in self.question else None
        return self.say.section(self.say("signals"), self._signal_lines(kind)) or self.say("no_signals")

    def _proposals(self) -> str:
        entries = [
            dotted(
                f"#{item.id} {item.title}",
                self.say(f"state_{item.status}"),
                item.decided_by and people.called(self.world, item.decided_by, self.say),
            )
            for item in work.proposals(self.conn, self.chat, 10)
        ]
        return self.say.section(self.say("proposals"), entries) or self.say("no_proposals")

    def _sources(self) -> str:
        names = self.source_names
        return self.say.section(self.say("sources", count=len(names)), names, most=30) or self.say("no_sources")

    def _help(self) -> str:
        return self.say("help")
