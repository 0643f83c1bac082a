import asyncio
import os
import subprocess
import sys
import time
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext

from signaldesk import migrations
from signaldesk.app import App
from signaldesk.core.db import Database
from signaldesk.migrations.schema import metadata
from signaldesk.storage.backup import back_up
from tests.homes.kept import KEPT, assert_same_rows, lay_out, prove_whole, rows_of
from tests.support.desk import program
from tests.support.served import Served

# Each process says whether it was the one to migrate. It starts on a word, when all have loaded what they need.
_START = """
import os, sys
from alembic import command
from signaldesk.app import App
from signaldesk import migrations

def upgrade(*arguments, real=command.upgrade):
    real(*arguments)
    print("migrated", flush=True)
    if sys.argv[1] == "die":
        os._exit(9)

command.upgrade = upgrade
print("ready", flush=True)
sys.stdin.readline()
with App() as app:
    app.db
"""


@pytest.fixture
def url(each_database):
    return os.environ.get("SIGNALDESK_DATABASE_URL")


def start_together(homes, then="go on"):
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", _START, then],
            env=os.environ | {"SIGNALDESK_HOME": str(home)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for home in homes
    ]
    assert all(process.stdout.readline() == "ready\n" for process in processes)
    for process in processes:
        print(file=process.stdin, flush=True)
    return sorted((process.communicate(timeout=60)[0].strip(), process.returncode) for process in processes)


def differences(db):
    # The search index differs by database, so only its migration declares it.
    options = {"include_name": lambda name, *_: not (name or "").startswith("passage_terms")}
    with db.reading() as conn:
        return compare_metadata(MigrationContext.configure(conn, opts=options), metadata)


def test_a_fresh_schema_is_the_declared_one(url, desk):
    assert differences(desk.app.db) == []


@pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.name)
def test_a_released_home_opens_whole(desk, url, kept):
    facts = lay_out(kept, desk.home, url)
    before = rows_of(desk.home, url)
    assert differences(desk.app.db) == []
    assert_same_rows(before, rows_of(desk.home, url))
    prove_whole(desk, facts)


@pytest.mark.parametrize("is_behind", [False, True], ids=["fresh", "behind"])
def test_processes_that_start_together_migrate_once(desk, url, tmp_path, is_behind):
    if is_behind:
        lay_out(KEPT[0], desk.home, url)
    homes = [tmp_path / f"node-{n}" if url else desk.home.root for n in range(3)]
    assert start_together(homes) == [("", 0), ("", 0), ("migrated", 0)]


def test_a_migration_that_is_killed_or_fails_leaves_the_old_data(desk, url, monkeypatch):
    def fail(*arguments, real=command.upgrade):
        real(*arguments)
        raise ZeroDivisionError

    lay_out(KEPT[0], desk.home, url)
    before = rows_of(desk.home, url)
    assert start_together([desk.home.root], "die") == [("migrated", 9)]
    with monkeypatch.context() as patch, closing(Database(desk.home, url)) as db, pytest.raises(ZeroDivisionError):
        patch.setattr(command, "upgrade", fail)
        migrations.upgrade(db, desk.home)
    assert rows_of(desk.home, url) == before
    assert differences(desk.app.db) == []


def test_a_newer_database_is_refused(url, desk):
    with desk.app.db.writing() as conn:
        conn.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with App() as app:
        for use in (desk.app.check_schema, lambda: app.db, lambda: back_up(desk.home, None)):
            with pytest.raises(migrations.NewerSchema, match="Upgrade Signaldesk"):
                use()


def test_a_newer_schema_stops_a_server_a_worker_and_the_tools(desk, over_mcp):
    async def upgrade_meanwhile(call):
        await call("list_runs")
        checked_at = time.monotonic()
        with desk.app.db.writing() as conn:
            conn.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
        assert [process.wait(60) for process in (served.process, worker)] == [1, 1]
        assert "newer Signaldesk" in worker.stderr.read()
        assert "newer Signaldesk" in desk.cli("serve", "--port", 0, code=1).stderr
        await asyncio.sleep(checked_at + 1.1 - time.monotonic())
        assert "newer Signaldesk" in await call("list_runs", fails=True)

    with subprocess.Popen([program("signaldesk"), "worker"], stderr=subprocess.PIPE, encoding="utf-8") as worker:
        try:
            served = Served(desk)
            assert "Working for" in worker.stderr.readline()
            over_mcp(upgrade_meanwhile)
        finally:
            worker.kill()


def test_a_run_that_the_first_schema_left_unfinished_resumes_after_the_upgrade(url, desk, freshrss, model):
    titles = freshrss.fill(2)
    desk.configure(LLM_API_KEY="wrong")
    run_id = desk.consume().status.run_id
    with desk.app.db.writing() as conn:
        rows = {table.name: conn.execute(table.select()).mappings().all() for table in metadata.sorted_tables}
        conn.exec_driver_sql("DROP TABLE passage_terms")
        metadata.drop_all(conn)
        conn.exec_driver_sql("DROP TABLE alembic_version")
        config = Config(attributes={"connection": conn})
        config.set_main_option("script_location", "signaldesk:migrations")
        command.upgrade(config, "0001")
        del rows["jobs"][0]["inputs"]["vocabulary"]  # which it did not have
        # Copying the ids of `llm_calls` would not move its sequence, and `fingerprints` came later.
        for table in metadata.sorted_tables:
            if rows[table.name] and table.name not in ("llm_calls", "fingerprints"):
                old = sa.Table(table.name, sa.MetaData(), autoload_with=conn)
                values = [{name: row[name] for name in row if name in old.c} for row in rows[table.name]]
                conn.execute(table.insert(), values)
    desk.configure(model)
    assert desk.json("runs", "resume", run_id)["stats"]["keep"] == len(titles) == len(desk.search("重试"))
