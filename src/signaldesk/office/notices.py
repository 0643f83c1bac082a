"""Telling members, once, of a task that is assigned, blocked or overdue.

What is so is compared with what was told, so it does not matter whether chat, the API or a spreadsheet changed a task.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.chat import receipts
from signaldesk.core.db import lock, metadata, upsert
from signaldesk.office.answers.rows import task_line
from signaldesk.office.words import Words, lines
from signaldesk.office.world import people
from signaldesk.office.world.models import ENDED, Task
from signaldesk.office.world.snapshot import World

# A row goes when it is no longer so. A task that is blocked again is then told again.
task_notices = sa.Table(
    "task_notices",
    metadata,
    sa.Column("task_id", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("person", sa.Text, primary_key=True),
)
_KINDS = ("assigned", "blocked", "overdue")
_MORNING = timedelta(hours=9)
_MOST_LISTED = 200


class Notice(NamedTuple):
    task_id: int
    kind: str
    person: str


def day_of(moment: datetime) -> date:
    """A day starts in the morning, so that nobody is woken at midnight to hear that a task is late."""
    return (moment - _MORNING).date()


def _of(world: World, tasks: Iterable[Task], today: date) -> set[Notice]:
    ids = {member.name: people.feishu_id(member) for member in world.members}
    owners = {project.name: project.owner for project in world.projects}
    found = set()
    for task in tasks:
        assignee, owner = ids.get(task.assignee or ""), ids.get(owners.get(task.project or "") or "")
        concerned = {
            "assigned": [assignee],
            "blocked": [assignee, owner] if task.status == "blocked" else [],
            "overdue": [assignee, owner] if task.due_date and task.due_date < today else [],
        }
        found |= {Notice(task.id, kind, person) for kind in _KINDS for person in concerned[kind] if person}
    return found


def changes(conn: Connection, world: World, today: date) -> tuple[set[Notice], set[Notice]]:
    """What is to be told, and what is no longer so. A paused project's tasks are neither."""
    told = {Notice(*row) for row in conn.execute(sa.select(task_notices))}
    unended = [task for task in world.tasks if task.status not in ENDED]
    return _of(world, world.open_tasks, today) - told, told - _of(world, unended, today)


def tell(conn: Connection, world: World, today: date, say: Words) -> None:
    """One message for each person, however many tasks it is about."""
    lock(conn, "notices")
    new, over = changes(conn, world, today)
    if over:
        same = (task_notices.c[name] == sa.bindparam(f"old_{name}") for name in Notice._fields)
        rows = [{f"old_{name}": value for name, value in notice._asdict().items()} for notice in over]
        conn.execute(task_notices.delete().where(*same), rows)
    _record(conn, new)
    news = defaultdict[str, defaultdict[str, list[str]]](lambda: defaultdict(list))
    for notice in sorted(new):
        news[notice.person][notice.kind].append(task_line(world.task[notice.task_id], say))
    for person, kinds in news.items():
        text = lines(*(say.section(say(f"notice_{kind}"), kinds[kind], _MOST_LISTED) for kind in _KINDS))
        receipts.tell(conn, person, f"tasks:{secrets.token_hex(8)}", text)


def take_as_told(conn: Connection, world: World, task_ids: Iterable[int], person: str, today: date) -> None:
    """They made the change themselves, and have its reply."""
    _record(conn, {n for n in _of(world, (world.task[id_] for id_ in task_ids), today) if n.person == person})


def _record(conn: Connection, notices: set[Notice]) -> None:
    if notices:
        conn.execute(upsert(conn, task_notices).on_conflict_do_nothing(), [notice._asdict() for notice in notices])
