import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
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
