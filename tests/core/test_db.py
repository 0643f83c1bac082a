"""A full disk and a locked database."""

import errno
import os
import sqlite3
import threading
from contextlib import closing

import pytest
import sqlalchemy as sa

from signaldesk.core.errors import ServiceError
from signaldesk.worker import foreground
from tests.support.desk import eventually


@pytest.fixture
def other_program(desk, monkeypatch):
    monkeypatch.setattr("signaldesk.core.turns.BUSY_SECONDS", 0.2)
    with closing(sqlite3.connect(desk.app.db.name, isolation_level=None, check_same_thread=False)) as conn:
        yield conn


@pytest.mark.parametrize("pages_left", [0, 12, 24, 36])
def test_a_database_that_fills_up_says_so_and_loses_nothing(desk, freshrss, model, pages_left):
    titles, db = freshrss.fill(20), desk.app.db
    with db.reading() as conn:
        room = conn.exec_driver_sql("PRAGMA page_count").scalar() + pages_left

    @sa.event.listens_for(db.engine, "checkout")
    def limit(driver, *_):
        driver.execute(f"PRAGMA max_page_count={room}")

    try:
        error = desk.app.runs.status(foreground.run_job(desk.app, desk.creator(mark_read=True))).error_summary
    except ServiceError as failure:
        error = str(failure)
    assert "its disk is full. Free some space" in error
    room = 2**30
    stopped = desk.app.runs.latest(None, 1).runs
    result = desk.resume(desk.result(stopped[0].run_id)) if stopped else desk.consume()
    assert (result.status.status, result.titles, freshrss.unread) == ("success", sorted(titles), [])


def test_files_that_cannot_be_written_leave_the_items_unread(desk, freshrss, model, monkeypatch):
    titles, replace = freshrss.fill(3), os.replace

    def no_room(draft, path):
        if "payload" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        replace(draft, path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", no_room)
        stopped = desk.consume()
    assert stopped.status.error_summary.endswith("payload.json. Free some space.")
    assert freshrss.unread == titles
    assert (desk.resume(stopped).titles, freshrss.unread, len(model.calls)) == (titles, [], 3)


def test_a_locked_database_is_named_and_can_still_be_read(desk, freshrss, other_program):
    titles = freshrss.fill(2)
    other_program.execute("BEGIN IMMEDIATE")
    with pytest.raises(ServiceError, match=r"database is locked\. Close the program that holds it"):
        desk.consume()
    assert (desk.app.runs.latest(None, 1).runs, freshrss.unread) == ([], titles)


def test_a_run_sits_out_a_lock_and_keeps_the_replies_that_came_meanwhile(desk, freshrss, model, other_program):
    titles = freshrss.fill(40)
    desk.configure(LLM_MAX_CONCURRENCY=2)
    unlock = threading.Timer(1.5, other_program.rollback)

    def lock_once(text, body):
        if len(model.calls) > 4 and not unlock.ident:
            other_program.execute("BEGIN IMMEDIATE")
            unlock.start()

    model.script = lock_once
    result = desk.consume()
    assert eventually(unlock.finished.is_set)
    assert (result.status.status, result.titles, sorted(model.titles)) == ("success", sorted(titles), sorted(titles))
