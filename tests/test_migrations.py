import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext

from signaldesk.migrations.schema import metadata

pytestmark = pytest.mark.usefixtures("each_database")


def test_the_migrated_schema_is_the_declared_one(desk):
    # The search index differs by database, so only its migration declares it.
    options = {"include_name": lambda name, *_: not (name or "").startswith("passage_terms")}
    with desk.app.db.reading() as conn:
        assert compare_metadata(MigrationContext.configure(conn, opts=options), metadata) == []


def test_processes_that_start_together_migrate_once(desk):
    processes = [desk.spawn("runs", "list") for _ in range(3)]
    assert [process.wait(60) for process in processes] == [0, 0, 0]


def test_a_newer_database_is_refused(desk):
    with desk.app.db.writing() as conn:
        conn.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    assert "newer Signaldesk" in desk.cli("runs", "list", code=1).stderr


def test_a_run_that_the_first_schema_left_unfinished_resumes_after_the_upgrade(desk, freshrss, model):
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
