"""The weekly report: what it says, and the chats that get it every week."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.chat import receipts
from signaldesk.core.db import Json, metadata, now, upsert
from signaldesk.office.answers import concerns
from signaldesk.office.answers.rows import project_line, risk_line, task_line
from signaldesk.office.words import Words, lines
from signaldesk.office.work import store as work
from signaldesk.office.world import store as world_store
from signaldesk.office.world.models import ENDED, Project
from signaldesk.office.world.snapshot import World

weekly_reports = sa.Table(
    "weekly_reports",
    metadata,
    sa.Column("chat", sa.Text, primary_key=True),
    sa.Column("project_ids", Json, nullable=False),  # none for the chat's own
    sa.Column("weekday", sa.Integer, nullable=False),
    sa.Column("minute", sa.Integer, nullable=False),  # of the day
    sa.Column("due_at", sa.Double, nullable=False),
)
_DUE = sa.select(weekly_reports).where(weekly_reports.c.due_at <= sa.bindparam("now"))
_WEEK = timedelta(weeks=1)
_MOST_PROJECTS = 20


def subscribe(conn: Connection, chat: str, project_ids: list[int], weekday: int, minute: int, zone: tzinfo) -> datetime:
    """Returns when the next is due."""
    at = datetime.fromtimestamp(now(conn), zone)
    due = datetime.combine(at.date() + timedelta((weekday - at.weekday()) % 7), time(*divmod(minute, 60)), zone)
    due += _WEEK * (due <= at)
    row = {"project_ids": project_ids, "weekday": weekday, "minute": minute, "due_at": due.timestamp()}
    conn.execute(
        upsert(conn, weekly_reports).values(chat=chat, **row).on_conflict_do_update(index_elements=["chat"], set_=row)
    )
    return due


def subscription(conn: Connection, chat: str) -> Any:
    return conn.execute(sa.select(weekly_reports).filter_by(chat=chat)).first()


def unsubscribe(conn: Connection, chat: str) -> bool:
    return bool(conn.execute(weekly_reports.delete().filter_by(chat=chat)).rowcount)


def due(conn: Connection) -> Sequence[Any]:
    return conn.execute(_DUE, {"now": now(conn)}).all()


def send_due(conn: Connection, world: World, zone: tzinfo, say: Words) -> None:
    """Once, however many weeks were missed."""
    for row in due(conn):
        today = datetime.fromtimestamp(now(conn), zone).date()
        text = report(conn, world, row.chat, row.project_ids, today, say)
        receipts.tell(conn, row.chat, f"weekly:{row.due_at:.0f}", text)
        subscribe(conn, row.chat, row.project_ids, row.weekday, row.minute, zone)


def report(conn: Connection, world: World, chat: str, project_ids: list[int], today: date, say: Words) -> str:
    """With no projects given, on those that the chat subscribed to, else that were proposed in it, else all."""
    if not project_ids and (standing := subscription(conn, chat)):
        project_ids = standing.project_ids
    projects = [project for project in world.projects if project.id in project_ids]
    if not project_ids:
        titles = {item.title for item in work.proposals(conn, chat, 200) if item.status == "completed"}
        own = [project for project in world.active_projects if say("plan_project", name=project.name) in titles]
        projects = own or world.active_projects
    finished = world_store.finished_since(conn, now(conn) - _WEEK.total_seconds())
    parts = [_on(project, world, finished, today, say) for project in projects[:_MOST_PROJECTS]]
    parts += [say("more", count=left)] if (left := len(projects) - _MOST_PROJECTS) > 0 else []
    return "\n\n".join([say("weekly_title", since=today - _WEEK, day=today), *(parts or [say("no_projects")])])


def _on(project: Project, world: World, finished: set[int], today: date, say: Words) -> str:
    tasks = world.of_project[project.name]
    left = [task for task in tasks if task.status not in ENDED]
    groups = {
        "weekly_finished": [task for task in tasks if task.status == "done" and task.id in finished],
        "weekly_blocked": [task for task in left if task.status == "blocked"],
        "weekly_overdue": [task for task in left if task.due_date and task.due_date < today],
        "weekly_coming": [task for task in left if task.due_date and today <= task.due_date <= today + _WEEK],
    }
    risks = [risk_line(risk, say) for risk in world.risks if risk.status == "open" and risk.project == project.name]
    return lines(
        project_line(project, world, today, say),
        not groups["weekly_finished"] and say("weekly_none_finished"),
        *(say.section(say(key), [task_line(task, say) for task in group]) for key, group in groups.items()),
        say.section(say("risks"), [*risks, *concerns.of_projects([project], today, say)]),
    )
