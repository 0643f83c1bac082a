"""Which of the office's tables a question is about, and which rows."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, get_args

from signaldesk.office.language.cues import cue, has, rest
from signaldesk.office.language.dates import find_deadline
from signaldesk.office.language.matching import named_in, sharing, wording
from signaldesk.office.language.numbers import without
from signaldesk.office.world.models import Member, Project, Task
from signaldesk.office.world.snapshot import World
from signaldesk.rules.operators import mentions

Topic = Literal[
    "help", "proposals", "sources", "signals", "costs", "budget", "load", "risks", "overdue", "blocked", "due",
    "people", "charter", "owner", "tasks", "progress",
]  # fmt: skip
TASK_ID = re.compile(
    r"(?:任务|tasks?) ?#?(\d{1,9}(?: ?(?:[、和,，]|and) ?#?\d{1,9})*)(?![\d月天周号.])|(?:#|(?<![a-z])t)(\d{1,9})"
    r"|(\d{1,9}) ?号任务",
    re.I,
)
_CUES = [f"about_{topic}" for topic in get_args(Topic)]
# These are said along with more telling topics, and count only alone.
_VAGUE: tuple[Topic, ...] = ("tasks", "people", "progress")


@dataclass
class Scope:
    topics: list[Topic]
    projects: list[Project] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    until: date | None = None
    # As budgets are often called: Q2, 2027.
    periods: list[str] = field(default_factory=list)
    # What the question seems to name that the world does not have.
    unknown: str = ""

    @property
    def names_something(self) -> bool:
        return bool(self.projects or self.tasks or self.members)


def task_ids(text: str) -> list[int]:
    return [int(digits) for match in TASK_ID.finditer(text) for digits in re.findall(r"\d+", match[0])]


def members_in(text: str, world: World) -> list[Member]:
    """In the order that they are named. 王小明 does not also name 小明."""
    text = text.casefold()
    found = [m for m in world.members if m.name.casefold() in text and mentions(text, m.name)]
    whole = [m for m in found if text.count(m.name.casefold()) > sum(m.name in o.name for o in found if o is not m)]
    return sorted(whole, key=lambda member: text.index(member.name.casefold()))


def tasks_called(subject: str, tasks: list[Task]) -> list[Task]:
    """Those of which the subject says nothing untrue: every word of it is in the title, project or assignee."""
    said = wording(subject)
    fitting = [
        task
        for task in sharing(subject, tasks, lambda task: task.title)
        if said.is_in(wording(f"{task.title} {task.project or ''} {task.assignee or ''}"))
    ]
    return [task for task in fitting if wording(task.title).is_in(said)] or fitting


def scope_of(text: str, world: World, asker: Member | None, today: date) -> Scope:
    """Of a `plain` question."""
    projects, members = named_in(text, world.projects, lambda project: project.name), members_in(text, world)
    bare = text
    for name in [project.name for project in projects] + [member.name for member in members]:
        bare = bare.replace(name.lower(), " ")  # 风险看板 is a name, not a topic
    topics = _topics(bare)
    if asker and not members and has("myself", bare):
        members = [asker]
    period = find_deadline(bare, today)
    subject = rest(TASK_ID.sub(" ", without(bare, period)), *_CUES, "generic", "myself", "please", "particle", "polite")
    scope = Scope(
        topics,
        projects,
        [world.task[n] for n in task_ids(text) if n in world.task],
        members,
        period.value if period else None,
    )
    scope.periods = [b.name.lower() for b in named_in(text, world.budgets, lambda b: b.name)] or re.findall(
        r"q[1-4]", text
    )
    if task_ids(text) and not scope.tasks and "proposals" not in topics:
        scope.unknown = ", ".join(f"#{n}" for n in task_ids(text))
    elif not scope.tasks and wording(subject).size > 1:
        among = (
            [task for project in projects for task in world.of_project[project.name]] if projects else list(world.tasks)
        )
        scope.tasks = (
            [] if any(wording(subject).is_in(wording(p.name)) for p in projects) else tasks_called(subject, among)
        )
        if not scope.tasks and not projects:
            scope.projects = [p for p in world.projects if wording(subject).is_in(wording(p.name))]
            scope.unknown = (
                ""
                if scope.projects
                else " ".join(wording(subject).tokens if not subject.isascii() else subject.split())
            )
    return scope


def _topics(text: str) -> list[Topic]:
    """Each clause has its own, so that 进度怎么样，预算还剩多少 gets both answers."""
    topics: list[Topic] = []
    for part in cue(r"[，,。；;？?、和跟与]|以及|还有(?=.{2})(?!多少|几|哪|什么|啥)|\band\b").split(text):
        found: list[Topic] = [topic for topic in get_args(Topic) if has(f"about_{topic}", part)]
        if found and found[0] in ("help", "proposals", "sources", "costs"):
            found = found[:1]
        topics += [topic for topic in found if topic not in _VAGUE] or found[:1]
    return list(dict.fromkeys(topics))
