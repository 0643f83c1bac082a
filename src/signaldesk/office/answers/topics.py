"""Which of the office's tables a question is about, and which rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal, get_args

from signaldesk.core.text import has_cjk
from signaldesk.office.deciding import skills
from signaldesk.office.language.cues import cue, has, rest
from signaldesk.office.language.dates import find_deadline
from signaldesk.office.language.matching import named_in, sharing, wording
from signaldesk.office.language.numbers import without
from signaldesk.office.world.models import ENDED, Member, Project, Task
from signaldesk.office.world.snapshot import World
from signaldesk.rules.operators import mentions

Topic = Literal[
    "help", "proposals", "sources", "signals", "costs", "budget", "load", "risks", "overdue", "blocked", "due",
    "people", "charter", "owner", "tasks", "progress",
]  # fmt: skip
TASK_ID = re.compile(
    r"(?:任务|tasks?) ?#?(\d{1,9}(?: ?(?:[、和,，]|and) ?#?\d{1,9})*)(?![\d月天周号.])"
    r"|(?:(?<!方案)(?<!方案 )(?<!proposal )#|(?<![a-z])t)(\d{1,9})"
    r"|(\d{1,9}) ?号任务",
    re.I,
)
_ALSO_WORDS = ("will", "mark", "may", "bill", "grant", "page", "chase", "drew", "pat", "sue", "rob", "max")
_AFTER_A_NAME = (
    "的了吧呢吗啊呀和跟与及或还也都就又再不没有在是会能可要想说把被给让来去做干搞写测负牵主带接跟处参换改转"
    "手名这那本下上今明最现目当近已正忙闲时工任项成花每一多几哪什啥怎比请休离以之代替"
)
_ROWS = ("unassigned", "todo", "open", "done", "doing", "paused", "cancelled")
_CUES = [f"rows_{rows}" for rows in _ROWS] + [f"about_{topic}" for topic in get_args(Topic)]
# These are said along with more telling topics, and count only alone.
_VAGUE: tuple[Topic, ...] = ("tasks", "people", "progress")


@dataclass
class Scope:
    topics: list[Topic]
    projects: list[Project] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    until: date | None = None
    since: date | None = None
    # A status, "open" or "unassigned", if the question asks for such rows.
    rows: str | None = None
    # As budgets are often called: Q2, 2027.
    periods: list[str] = field(default_factory=list)
    # What the question seems to name that the world does not have.
    unknown: str = ""

    @property
    def names_something(self) -> bool:
        return bool(self.projects or self.tasks or self.members)

    def tasks_in(self, world: World) -> list[Task]:
        """Soonest due first. Open ones, unless others are asked for."""
        if self.tasks:
            return self.tasks
        projects, members = {p.name for p in self.projects}, {m.name for m in self.members}

        def is_wanted(task: Task) -> bool:
            if self.rows in (*ENDED, "todo", "doing"):
                return task.status == self.rows
            return task.status not in ENDED and not (self.rows == "unassigned" and task.assignee)

        among = filter(is_wanted, world.tasks if projects or self.rows in ENDED else world.open_tasks)
        found = [t for t in among if (not projects or t.project in projects) and (not members or t.assignee in members)]
        return sorted(found, key=lambda task: task.due_date or date.max)

    def projects_in(self, world: World) -> list[Project]:
        status = self.rows if self.rows in (*ENDED, "paused") else "active"
        return self.projects or [project for project in world.projects if project.status == status]

    def is_due(self, day: date | None) -> bool:
        return day is not None and (self.since or date.min) <= day <= (self.until or date.max)


def task_ids(text: str) -> list[int]:
    return [int(digits) for match in TASK_ID.finditer(text) for digits in re.findall(r"\d+", match[0])]


def members_in(text: str, world: World) -> list[Member]:
    """In the order that they are named, by name or by a first name that only one has."""
    text, places = text.casefold(), dict[str, tuple[int, int]]()
    firsts = Counter(member.name.casefold().partition(" ")[0] for member in world.members if " " in member.name)
    for member in world.members:
        name = member.name.casefold()
        for form in (name, first) if firsts[first := name.partition(" ")[0]] == 1 else (name,):
            if form in text and (match := re.search(_as_a_name(form), text)):
                places.setdefault(member.name, match.span())
    spans = set(places.values())  # 王小明 does not also name 小明
    whole = [name for name, (a, b) in places.items() if not any(c <= a and b <= d and d - c > b - a for c, d in spans)]
    return [world.member[name] for name in sorted(whole, key=places.__getitem__)]


def _as_a_name(name: str) -> str:
    if name in _ALSO_WORDS:
        return rf"(?:(?<![^，])(?={name}\W*$)|(?<=to )|(?<=is )){name}(?![a-z])"
    if len(name) == 2 and has_cjk(name) and name[0] not in "小老阿":  # 李明 is not 李明亮
        return rf"{re.escape(name)}(?![^\W{_AFTER_A_NAME}a-z\d])"
    return rf"(?<![a-z]){re.escape(name)}(?![a-z])" if name.isascii() else re.escape(name)


def skilled(text: str, world: World) -> list[Member]:
    """Those with a skill that the text names, else all."""
    wanted = set(skills.named_in(text))
    found = [m for m in world.members if any(mentions(text, s) or wanted & skills.families(s) for s in m.skills)]
    return found or list(world.members)


def projects_called(subject: str, world: World) -> list[Project]:
    """支付 is the project 支付重构 before it is any of its tasks, unless a task is called just that."""
    said = wording(re.sub("(?i)项目|project", " ", subject))
    found = [project for project in world.projects if said.is_in(wording(project.name))]
    return (
        []
        if found and any(wording(t.title).is_in(said) for t in sharing(subject, world.tasks, lambda t: t.title))
        else found
    )


def tasks_called(subject: str, tasks: Sequence[Task]) -> list[Task]:
    """Those of which the subject says nothing untrue: every word of it is in the title, project or assignee."""
    said = wording(subject)

    def about(task: Task) -> str:
        is_named = task.project and wording(task.project).share_in(said) > 0.6
        return f"{task.title} {task.project if is_named else ''} {task.assignee or ''}"

    fitting = [task for task in sharing(subject, tasks, lambda task: task.title) if said.is_in(wording(about(task)))]
    return [task for task in fitting if wording(task.title).is_in(said)] or fitting


def scope_of(text: str, world: World, asker: Member | None, today: date) -> Scope:
    """Of a `plain` question."""
    projects, members = named_in(text, world.projects, lambda project: project.name), members_in(text, world)
    bare = text
    for name in [project.name for project in projects] + [member.name for member in members]:
        bare = bare.replace(name.lower(), " ")  # 风险看板 is a name, not a topic
    topics = _topics(bare)
    if members and re.search("除了|以外|之外|besides|except|other than", text):
        members = [member for member in skilled(bare, world) if member not in members] or members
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
    if scope.until and re.search("下个?(?:周|星期|月)(?![一二三四五六日]|之?前)|next (?:week|month)", bare):
        scope.since = scope.until.replace(day=1) if re.search("月|month", bare) else scope.until - timedelta(days=4)
    if re.search(r"哪些|哪几|哪个|多少|几个|列|的(?:任务|项目)|\b(?:which|what|how many|list|show|any)\b", bare):
        scope.rows = next((rows for rows in _ROWS if has(f"rows_{rows}", bare)), None)
    if scope.rows and set(topics) <= {"owner", "tasks", "progress", "people"}:
        scope.topics = [
            "progress"
            if re.search("项目|project", bare) and not re.search("任务|task", bare) and not projects
            else "tasks"
        ]
    scope.periods = [b.name.lower() for b in named_in(text, world.budgets, lambda b: b.name)] or re.findall(
        r"q[1-4]", text
    )
    if task_ids(text) and not scope.tasks and "proposals" not in topics:
        scope.unknown = ", ".join(f"#{n}" for n in task_ids(text))
    elif not scope.tasks and wording(subject).size > 1:
        called = projects_called(subject, world)
        scope.projects = projects or called
        among = [task for project in projects for task in world.of_project[project.name]] if projects else world.tasks
        scope.tasks = [] if called else tasks_called(subject, among)
        is_a_skill = skills.named_in(subject) and not {"people", "load"}.isdisjoint(topics)
        if not scope.tasks and not scope.projects and not is_a_skill:
            scope.unknown = " ".join(subject.split() if subject.isascii() else wording(subject).tokens)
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
