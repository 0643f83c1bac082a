import json
import os
import shutil
import sqlite3
import sys
import threading
import zipfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from signaldesk.app import App
from signaldesk.core import executors, jobs
from signaldesk.core.errors import InputError, ServiceError
from signaldesk.core.home import Home
from signaldesk.migrations import NewerSchema
from signaldesk.office.signals.store import signals
from signaldesk.office.world import store as world
from signaldesk.outbox import store as outbox
from signaldesk.reader.ledger import ledger
from signaldesk.storage import copying
from signaldesk.storage.backup import back_up
from signaldesk.storage.restore import restore
from signaldesk.worker.foreground import send_now
from tests.homes.kept import KEPT, assert_same_rows, is_indexed_once, lay_out, prove_whole, rows_of
from tests.support.bot import Bot
from tests.support.desk import Desk, eventually
from tests.support.postgres import new_database

URL = "SIGNALDESK_DATABASE_URL"


@pytest.fixture
def old(tmp_path):
    """A populated home of an earlier release, besides the desk's, which is new."""
    lay_out(KEPT[0], home := Home(tmp_path / "old"))
    return home


@pytest.fixture
def archive(old):
    return Path(back_up(old, None).path)


def files_of(home):
    found = filter(Path.is_file, home.root.rglob("*"))
    return {path: path.read_bytes() for path in found if path.parent != home.locks and path != home.database}


def altered(archive, changes):
    """None drops a member."""
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(path := archive.with_name("altered.zip"), "w") as new:
        for name, content in ({name: old.read(name) for name in old.namelist()} | changes).items():
            if content is not None:
                new.writestr(name, content)
    return path


@pytest.mark.parametrize(("source", "target"), [("", ""), ("", "postgresql"), ("postgresql", "")])
def test_a_restored_home_goes_on_elsewhere(request, desk, tmp_path, monkeypatch, source, target):
    source, target = (kind and new_database(request.getfixturevalue("postgres_server")) for kind in (source, target))
    facts = lay_out(KEPT[0], old := Home(tmp_path / "old"), source)
    old.env.write_text(f"LLM_MODEL=kept\nset {URL}={source}\n", "utf-8")
    before = rows_of(old, source)
    backup = back_up(old, tmp_path / "safe")
    assert rows_of(old, source) == before  # not even upgraded
    shutil.rmtree(old.root)

    with monkeypatch.context() as patch:
        if target:
            patch.setenv(URL, target)
        restore(desk.home, Path(backup.path), moved=True, to_sqlite=not target)
    assert desk.app.settings().llm_model == "kept" and desk.app.db.is_sqlite == (not target)
    after = rows_of(desk.home, target)
    assert_same_rows(before, after, "lanes", "jobs", "note_items", "documents", "passages")
    assert str(old.root) not in str(after)
    desk.configure(**{URL: target})
    prove_whole(desk, facts)
    assert is_indexed_once(desk)


def test_numbers_and_merged_signals_survive_a_round_through_postgresql(old, tmp_path, monkeypatch, postgres_server):
    def add_task(app):
        with app.db.writing() as conn:
            return world.Editor(conn).save("tasks", {"title": "A task", "project": "支付重构"})

    with App(old) as app:
        deleted = add_task(app)
        with app.db.writing() as conn:
            world.Editor(conn).delete("tasks", deleted)
            first = conn.execute(signals.select()).one()._asdict()
            conn.execute(signals.insert(), [first | {"id": id_, "origin_key": None} for id_ in range(2, 200)])
            conn.execute(signals.update().filter_by(id=1).values(merged_into=199))
    with monkeypatch.context() as patch:
        archive = Path(back_up(old, None).path)
        patch.setenv(URL, new_database(postgres_server))
        restore(between := Home(tmp_path / "between"), archive)
    restore(last := Home(tmp_path / "last"), Path(back_up(between, None).path), to_sqlite=True)
    for home in (between, last):
        with App(home) as app:
            assert add_task(app) == deleted + 1
            with app.db.reading() as conn:
                assert conn.scalar(sa.select(signals.c.merged_into).filter_by(id=1)) == 199


def test_a_backup_shows_one_moment_while_others_write(each_database, desk, tmp_path):
    def write():
        for number in range(10**6):
            with desk.app.db.writing() as conn:
                conn.execute(ledger.insert().values(item_id=str(number), run_id="r", feed="f", consumed_at=0))
                outbox.enqueue(conn, "webhook", "receiver", str(number), "", {})
            started.set()
            if stop.is_set():
                return

    started, stop, writer = threading.Event(), threading.Event(), threading.Thread(target=write)
    writer.start()
    try:
        assert started.wait(60)
        backup = back_up(desk.home, tmp_path / "copy.zip")
    finally:
        stop.set()
        writer.join()
    with zipfile.ZipFile(backup.path) as archive, closing(sqlite3.connect(archive.extract("signaldesk.db"))) as conn:
        consumed, sends = conn.execute("SELECT count(*), (SELECT count(*) FROM outbox) FROM ledger").fetchone()
    assert 0 < consumed == sends < len(rows_of(desk.home, os.environ.get(URL))["ledger"])


def test_the_commands(desk, old, tmp_path):
    told = desk.cli("backup", SIGNALDESK_HOME=str(old.root), SIGNALDESK_SECRET_KEY="only here").stdout
    assert "Keep it private" in told and "not in it: SIGNALDESK_SECRET_KEY" in told
    (archive,) = old.backups.iterdir()
    assert sys.platform == "win32" or archive.stat().st_mode & 0o077 == 0
    assert desk.json("restore", archive)["home"] == str(desk.home.root)
    assert "is in use" in desk.cli("restore", archive, code=2).stderr


def test_it_holds_what_rows_cannot_give_and_overwrites_nothing(desk, old, tmp_path):
    run = next(old.run_folder("").iterdir())
    for path in (run / "extracted/single_summaries/note.md", old.env, old.token, old.log, tmp_path / "vault/idea.md"):
        desk.write(path, "")
    if sys.platform != "win32":
        (old.knowledge_base / "vault").symlink_to(tmp_path / "vault")
        (tmp_path / "vault/circle").symlink_to(old.knowledge_base)
    first = back_up(old, old.root / "mine/first.zip")
    with zipfile.ZipFile(back_up(old, old.root / "mine").path) as archive:
        names = set(archive.namelist())
    assert {".env", "token", "secret.key", "configs/filter_context.personal.json", "outputs/digests/feed.xml"} < names
    assert sys.platform == "win32" or [name for name in names if "vault" in name] == ["knowledge-base/vault/idea.md"]
    assert [name for name in names if name.startswith(("outputs/freshrss/rerun", "mine", "lo"))] == [
        f"outputs/freshrss/rerun/{run.name}/extracted/single_summaries/note.md"
    ]
    with pytest.raises(InputError, match="not overwritten"):
        back_up(old, Path(first.path))
    with pytest.raises(InputError, match="nothing to back up"):
        back_up(desk.home, None)


def test_a_backup_that_fails_leaves_no_file(old, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        back_up(old, None)
    assert not list(old.backups.iterdir()) and not (old.locks / "scratch").exists()


def test_what_is_no_sound_backup_is_refused(desk, archive, tmp_path):
    whole = archive.read_bytes()
    with zipfile.ZipFile(archive) as file:
        manifest, database = json.loads(file.read("backup.json")), file.read("signaldesk.db")
    cases = [
        *(({name: b"x"}, "which no backup does") for name in ("../out", str(tmp_path / "out"), "configs/.journal")),
        ({"signaldesk.db-wal": b"x"}, "which no backup does"),
        *(({"signaldesk.db": content}, "is damaged") for content in (None, b"", b"x" * 9999, database[:-20_000])),
        *(({"backup.json": content}, "is damaged") for content in (None, b"{}")),
        ({"backup.json": json.dumps(manifest | {"schema_version": "9999"})}, "newer Signaldesk"),
    ]
    for changes, words in cases:
        with pytest.raises((InputError, NewerSchema), match=words):
            restore(desk.home, altered(archive, changes))
    for content in (b"", whole[:-500], whole[:2000] + bytes(100) + whole[2100:]):
        archive.write_bytes(content)
        with pytest.raises(InputError, match="is damaged"):
            restore(desk.home, archive)
    assert not files_of(desk.home) and not desk.home.database.exists() and not (tmp_path / "out").exists()


def test_a_used_home_or_database_is_left_as_it_is(archive, each_database, desk):
    desk.write(desk.home.context, "{}")
    with pytest.raises(InputError, match=r"has its own configs/filter_context\.personal\.json"):
        restore(desk.home, archive)
    desk.home.context.unlink()
    desk.subscribe("https://site.invalid/feed")
    before = files_of(desk.home).keys()
    with pytest.raises(InputError, match="is in use"):
        restore(desk.home, archive)
    rows = rows_of(desk.home, os.environ.get(URL))
    assert files_of(desk.home).keys() == before and [table for table in rows if rows[table]] == ["feeds"]


def test_a_restore_that_fails_leaves_nothing_and_can_be_repeated(desk, archive, monkeypatch):
    def fail(*arguments, real=copying.copy):
        real(*arguments)
        raise ServiceError("The disk is full.")

    with monkeypatch.context() as patch, pytest.raises(ServiceError):
        patch.setattr(copying, "copy", fail)
        restore(desk.home, archive)
    assert not files_of(desk.home) and not any(rows_of(desk.home).values())
    assert restore(desk.home, archive).files == len(files_of(desk.home))


def test_what_the_old_home_did_after_the_backup_is_not_done_again(room, feishu, short_waits, tmp_path):
    desk, app = room.desk, room.app
    room.consume("m1")
    running = desk.creator()(jobs.Placement(executor_id="far away"))
    with Bot(desk, feishu) as bot:
        feishu.fault = lambda api: 230020 if api == "reply" else None
        asked = feishu.say("有哪些项目？")
        eventually(lambda: bot.rows("outbox", status="retrying"))
    with app.db.writing() as conn:
        executors.renew(conn, "far away", None, 600)
        conn.execute(jobs.jobs.update().filter_by(id=running).values(state="running"))
    (edition,) = app.digest.publish().send_ids
    archive = Path(back_up(desk.home, None).path)

    feishu.fault = lambda api: None
    with Bot(desk, feishu) as bot:
        bot.ask("有哪些任务？")
    assert (len(room.posts), len(feishu.sent()), len(feishu.replies(asked))) == (1, 2, 1)

    restored = restore(home := Home(tmp_path / "new"), archive)
    assert (restored.stopped_jobs, restored.parked_sends) == ([running], [edition])
    with ExitStack() as stack:
        new = Desk(stack.enter_context(App(home)))
        bot = stack.enter_context(Bot(new, feishu))
        bot.ask("有哪些风险？")
        send_now(new.app, None)
        assert (len(room.posts), len(feishu.sent())) == (1, 3)
        assert new.resume(new.result(running)).status.status == "success"
