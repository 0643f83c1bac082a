"""From a message to changes of tasks. These run at once by default, so it must leave no doubt which task."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial

from signaldesk.core.text import one_line
from signaldesk.core.words import dotted
from signaldesk.office.answers.topics import TASK_ID, members_in, projects_called, task_ids, tasks_called
from signaldesk.office.case import Case, Unclear, Understood
from signaldesk.office.deciding import skills
from signaldesk.office.executors.task import Change, TaskPlan, heading, standing
from signaldesk.office.language.cues import cue, has, rest
from signaldesk.office.language.dates import find_deadline, find_shift
from signaldesk.office.language.matching import named_in, sharing, wording
from signaldesk.office.language.numbers import find_effort, without
from signaldesk.office.language.orders import ANY_DAY, TaskAction, task_action
from signaldesk.office.language.text import clauses, is_question, plain
from signaldesk.office.words import lines
from signaldesk.office.world.models import ENDED, MOST_HOURS, Member, Task

_STATUSES: dict[TaskAction, str] = {"finish": "done", "block": "blocked", "start": "doing", "cancel": "cancelled"}
_NOT_THE_SUBJECT = (
    "done",
    "blocked",
    "started",
    "handing",
    "moving",
    "task",
    "task_talk",
    "please",
    "particle",
    "polite",
)
_TITLE_AFTER = cue(
    r"(?:(?:加|添加|新增|新建|建|创建|补|安排|派|排|开)[上了]?[一两三四五六几\d]?[个条项]?新?"
    r"|\b(?:add|create|open|make|new)(?: an?| another)?(?: new)? |^新?)<task>"
)
_MOST_OPTIONS = 5


class NoSuchTask(Unclear):
    pass


def draft(case: Case, said: Understood) -> TaskPlan:
    whole = said.task_action or task_action(plain(said.text))
    if whole is None:
        raise Unclear(case.say("which_change"))
    if whole == "add":
        changes = _additions(case, said.whole)
    else:
        changes = [
            _change(case, action, task, "，".join([text, *said.answers]), remark)
            for action, text, remark in _orders(said, whole)
            for task in _tasks(case, action, text, said.answers)
        ]
    return TaskPlan(
        title=one_line(case.say.listing(heading(case, c, c.task_id) for c in changes), 150), changes=changes
    )


def hands_over(text: str) -> bool:
    return task_action(plain(text)) == "reassign"


def is_also_a_revision(text: str) -> bool:
    return task_action(plain(text)) in (None, "move", "reassign") and not has("task", text)


def opens_with_a_subject(text: str) -> bool:
    """As 压测，改到周五 does."""
    return task_action(plain(clauses(text)[0])) is None


def _orders(said: Understood, whole: TaskAction) -> Iterator[tuple[TaskAction, str, str]]:
    """Each action with its words and what follows them. In 登录页做完了，压测还没开始, only the first is an order."""
    parts, since = clauses(said.text), 0
    acting = [
        (n, action)
        for n, part in enumerate(parts)
        if not is_question(plain(part)) and (action := task_action(plain(part)))
    ]
    if not acting or said.answers:
        yield whole, said.text, ""
        return
    subject = ""
    for place, (n, action) in enumerate(acting):
        own = (
            parts[n]
            if _subject(parts[n]) or task_ids(parts[n])
            else " ".join([*(parts[since:n][-1:] or [subject]), parts[n]])
        )
        until = acting[place + 1][0] if acting[place + 1 :] else len(parts)
        yield action, own, "，".join(parts[n + 1 : until])
        since, subject = n + 1, " ".join([_subject(own), *(f"#{n}" for n in task_ids(own))])


def _subject(text: str, members: Sequence[Member] = ()) -> str:
    text = re.sub(
        r"(?i)(?:卡在|在等|因为|\b(?:because|waiting (?:on|for)|(?<=blocked )(?:on|by)|(?<=stuck )on)\b).*"
        r"|被.{1,12}(?=[卡挡堵阻])",
        " ",
        text,
    )
    for finder in (find_shift, find_deadline, find_deadline):
        text = without(text, finder(text, ANY_DAY))
    for member in members:
        text = re.sub(f"{re.escape(member.name)}|\\bto {re.escape(member.name.split()[0])}\\b", " ", text, flags=re.I)
    text = re.sub(r"(?<=[转交分派换]给).*", " ", text)  # who it goes to, member or not
    left = rest(TASK_ID.sub(" ", text), *_NOT_THE_SUBJECT)
    return left if wording(left).size > 1 else ""


def _tasks(case: Case, action: TaskAction, text: str, answers: Sequence[str]) -> list[Task]:
    world, say = case.world, partial(case.say, action=case.say(f"to_{action}"))
    if ids := next(filter(None, map(task_ids, [*reversed(answers), text])), []):
        if missing := [n for n in ids if n not in world.task]:
            raise NoSuchTask(say("no_such_task", name=f"#{missing[0]}"))
        return [world.task[n] for n in dict.fromkeys(ids)]
    named, me = members_in(text, world), case.member
    subjects = [subject for each in (*reversed(answers), text) if (subject := _subject(each, members_in(each, world)))]
    if len(subjects) == 1 and (projects := projects_called(subjects[0], world)):
        raise Unclear(say("project_not_by_chat", name=projects[0].name), final=True)
    open_tasks = [task for task in world.tasks if task.status not in ENDED]
    found: list[Task] = []
    for subject in dict.fromkeys([" ".join(subjects), *subjects] if subjects else ()):  # an answer narrows, or corrects
        several = [tasks_called(part, open_tasks) for part in re.split(r"和|跟|\band\b", subject)]
        if len(several) > 1 and all(len(each) == 1 for each in several):
            return [each[0] for each in several]
        found = (
            found
            or tasks_called(subject, open_tasks)
            or tasks_called(subject, world.tasks if action in ("start", "finish") else ())
        )
    holder = named[0] if named and (action != "reassign" or named[1:]) else me
    if len(held := [task for task in found if holder and task.assignee == holder.name]) == 1 or len(found) == 1:
        return held or found
    if found or not subjects:
        options = found or (world.backlog(me.name) if me else [])
        raise _which(case, Unclear, say("which_task"), options)
    near = sorted(
        sharing(subjects[0], open_tasks, _label), key=lambda t: -wording(t.title).share_in(wording(subjects[0]))
    )
    raise _which(case, NoSuchTask, say("no_such_task", name=subjects[0]), near)


def _which(case: Case, kind: type[Unclear], question: str, tasks: Sequence[Task]) -> Unclear:
    shown = tasks[:_MOST_OPTIONS]
    options = (dotted(f"{n}) #{task.id} {_label(task)}", task.assignee) for n, task in enumerate(shown, 1))
    return kind(lines(question, *options), [f"#{task.id}" for task in shown])


def _change(case: Case, action: TaskAction, task: Task, text: str, remark: str) -> Change:
    values: dict[str, str | float | date | None]
    if action == "reassign":
        values = {"assignee": _assignee(case, f"{text}，{remark}", task)}
    elif action == "move":
        after = cue("<moving>").split(text)[-1]
        day = (
            find_shift(text, task.due_date or case.today)
            or find_deadline(after, case.today)
            or find_deadline(text, case.today)
        )
        if day is None:
            raise Unclear(case.say("which_day"))
        values = {"due_date": day.value}
    else:
        values = {"status": _STATUSES[action]}
        if action == "block":
            why = re.search(r"(?i)(?:卡在|在等|因为|被|because|waiting|(?<=blocked )(?:on|by))[^，]+", text)
            values["note"] = one_line(remark or (why[0] if why else ""), 200) or task.note
        elif task.status == "blocked":
            values["note"] = ""
    return Change(
        action=action,
        task_id=task.id,
        label=_label(task),
        assignee=task.assignee,
        standing=standing(task),
        values=values,
    )


def _assignee(case: Case, text: str, task: Task) -> str:
    names = [member.name for member in members_in(text, case.world)]
    if others := [name for name in names if name != task.assignee]:
        return others[-1]
    if case.member and re.search(r"(?i)我来|给我|认领|我接|\b(?:to me|i'?ll take)", text):
        return case.member.name
    if names and re.search(f"(?:给|to |成|由|让) ?@?{re.escape(names[0])}", text, re.I):
        return names[0]
    raise Unclear(case.say("which_member", names=case.say.listing(m.name for m in case.world.members[:20]) or "-"))


def _additions(case: Case, text: str) -> list[Change]:
    world = case.world
    projects, members = named_in(text, world.active_projects, lambda project: project.name), members_in(text, world)
    if len(projects) > 1:
        names = [project.name for project in projects[:_MOST_OPTIONS]]
        raise Unclear(lines(case.say("which_of_projects"), *(f"{n}) {name}" for n, name in enumerate(names, 1))), names)
    target = re.match(r"(?:.{0,6}?[给在为往])?(.{2,30}?)(?:项目)?[里下中]?(?:再|新)?[加增建添补创]", text) or re.search(
        r"(?i)\b(?:to|in|under) ([^:,]{2,40}):", text
    )
    if (
        target
        and not projects
        and not members_in(target[1], world)
        and rest(target[1], "that", "please", "polite", "particle", "generic")
    ):
        raise Unclear(case.say("no_such_project", name=target[1]))
    left = without(text, day := find_deadline(text, case.today))
    left = without(left, effort := find_effort(left))
    between = re.search(r"[加增建补排派开][上了]?一?[个条项](?!新?(?:任务|待办))(.{2,60}?)的?(?:任务|待办)", left)
    after = _TITLE_AFTER.split(left, maxsplit=1)[-1]
    after = re.sub(r"(?i)^\W*(?:(?:to|for|in|under) [^:：]{1,60}[:：]|to |for )", "", after)
    titles = [
        one_line(part.strip(' :：「」“”"?？'), 100) for part in ([between[1]] if between else []) + clauses(after)
    ]
    for member in members:
        titles = [
            re.sub(
                r"(?i)(?:[让由找]|[交派分]?给|assign(?:ed)? to |for "
                rf"|负责人)?@?{re.escape(member.name)}(?:来?(?:负责|做))?",
                "",
                t,
            ).strip()
            for t in titles
        ]
    title = next(
        (t for t in titles if rest(t, "please", "particle", "polite", "that") and t not in [p.name for p in projects]),
        None,
    )
    if title is None:
        raise Unclear(case.say("which_title"))
    wanted = re.search(
        r"(?:^|[，, ])(?:[让由]|[交派分]给)?(?P<name>[小老阿]\w|我)(?:来?负责|来做|$|[，, ])"
        r"|[交派分]给(?P<other>\w{2,3})",
        text,
    )
    name = (wanted["name"] or wanted["other"]) if wanted else None
    assignee = members[-1].name if members else case.member.name if name == "我" and case.member else None
    shared: dict[str, str | float | date | None] = {
        "project": projects[0].name if projects else None,
        "assignee": assignee,
        "due_date": day.value if day else None,
        "estimate_hours": min(effort.value, MOST_HOURS) if effort else None,
        "note": case.say("not_a_member", name=name) if name and not assignee else "",
    }
    changes = []
    for each in filter(None, map(str.strip, title.split("、"))):
        skill = next((case.say(f"skill_{family}") for family in skills.named_in(each)), None)
        label = f"{each} ({projects[0].name})" if projects else each
        changes.append(
            Change(
                action="add",
                task_id=None,
                label=label,
                assignee=assignee,
                values={**shared, "title": each, "skill": skill},
            )
        )
    return changes


def _label(task: Task) -> str:
    return f"{task.title} ({task.project})" if task.project else task.title
