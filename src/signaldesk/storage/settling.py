"""Fitting a backup's rows to the place and the time at which they are restored."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath, PureWindowsPath

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.chat.feishu import outgoing
from signaldesk.chat.feishu.store import feishu_bot, feishu_chats
from signaldesk.core import jobs
from signaldesk.core.db import now
from signaldesk.core.executors import executors
from signaldesk.core.home import Home
from signaldesk.core.lanes import lanes
from signaldesk.digest.destinations import hugo
from signaldesk.digest.schedule.store import mornings, schedules
from signaldesk.knowledge import files
from signaldesk.knowledge.store import documents, id_of, passages
from signaldesk.notes.jobs.store import note_items
from signaldesk.outbox.models import UNFINISHED
from signaldesk.outbox.store import outbox
from signaldesk.storage.contents import Manifest

_STOPPED = "Interrupted: it was under way when the backup was taken."
_PARKED = "It was waiting when the backup was taken, and may have gone out since. Look there before you retry."
# The one looks a send up in the chat's history, and the other writes the same page again.
_CANNOT_DOUBLE = (outgoing.CHANNEL, hugo.NAME)


def settle(conn: Connection, manifest: Manifest, home: Home, *, moved: bool) -> tuple[list[str], list[int]]:
    """Returns the jobs that it stopped and the sends that it parked."""
    conn.execute(executors.delete())
    conn.execute(lanes.delete())
    stopped = list(conn.scalars(sa.select(jobs.jobs.c.id).where(jobs.jobs.c.state.in_(jobs.ACTIVE))))
    for job_id in stopped:
        jobs.end(conn, job_id, _STOPPED)
    if manifest.home != str(home.root.resolve()):
        _move_paths(conn, _mover(manifest.home, home.root.resolve()))
    return stopped, [] if moved else _repeat_nothing(conn, manifest.taken_at.timestamp())


def _repeat_nothing(conn: Connection, taken_at: float) -> list[int]:
    """The old home went on after the backup: it sent what waited, answered messages and kept the schedule."""
    at, c = now(conn), outbox.c
    conn.execute(feishu_bot.update().values(started_at=at, alive_at=at, groups_cursor=None, directs_cursor=None))
    conn.execute(feishu_chats.update().values(cursor=None))
    conn.execute(schedules.delete())
    conn.execute(mornings.update().values(step="done"))
    waiting = outbox.update().where(c.status.in_(UNFINISHED))
    conn.execute(waiting.values(in_doubt_since=sa.func.coalesce(c.in_doubt_since, taken_at)))
    parking = waiting.where(c.channel.not_in(_CANNOT_DOUBLE)).values(status="unknown", last_error=_PARKED)
    return sorted(conn.scalars(parking.returning(c.id)))


def _mover(old_root: str, new_root: Path) -> Callable[[str], str]:
    kind = PurePosixPath if old_root.startswith("/") else PureWindowsPath

    def move(text: str) -> str:
        path = kind(text)
        return str(new_root.joinpath(*path.relative_to(old_root).parts)) if path.is_relative_to(old_root) else text

    return move


def _move_paths(conn: Connection, move: Callable[[str], str]) -> None:
    for (path,) in conn.execute(sa.select(note_items.c.path).where(note_items.c.path.is_not(None)).distinct()).all():
        conn.execute(note_items.update().filter_by(path=path).values(path=move(path)))
    for job_id in conn.scalars(sa.select(jobs.jobs.c.id).filter_by(kind=jobs.Kind.NOTES)).all():
        inputs = jobs.inputs_of(conn, job_id)
        for name in ("output_dir", "extracted_path"):
            inputs["request"][name] = inputs["request"][name] and move(inputs["request"][name])
        conn.execute(jobs.jobs.update().filter_by(id=job_id).values(inputs=inputs))
    # A file's document goes by its path, and would be indexed a second time under the new one.
    conn.exec_driver_sql("PRAGMA defer_foreign_keys=ON")
    of_files = sa.select(*documents.c["id", "source"]).where(documents.c.kind.in_(("note", "document")))
    for old_id, source in conn.execute(of_files).all():
        new_id = id_of(files.key(Path(path := move(source))))
        if path != source and not conn.scalar(sa.select(documents.c.id).filter_by(id=new_id)):
            conn.execute(documents.update().filter_by(id=old_id).values(id=new_id, source=path))
            conn.execute(passages.update().filter_by(document_id=old_id).values(document_id=new_id))
