"""The schema's history. Alembic is slow to import, so it is loaded only when the schema is behind."""

from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy import Connection

from signaldesk.core.db import Database, lock
from signaldesk.core.errors import ServiceError
from signaldesk.core.home import Home

# Revisions are numbered, so that one we do not know is recognisably newer.
HEAD = "0013"


class NewerSchema(ServiceError):
    pass


def refuse_newer(schema: str) -> None:
    if schema > HEAD:
        raise NewerSchema(
            f"The database was written by a newer Signaldesk (schema {schema}; this one knows {HEAD}). "
            "Upgrade Signaldesk."
        )


def version(conn: Connection) -> str:
    """Empty for a new database. One that is newer than this program is refused."""
    if not sa.inspect(conn).has_table("alembic_version"):
        return ""
    refuse_newer(schema := conn.scalar(sa.text("SELECT version_num FROM alembic_version")) or "")
    return schema


def is_current(conn: Connection) -> bool:
    return version(conn) == HEAD


def upgrade(db: Database, home: Home, to: str = HEAD) -> None:
    """Once, however many processes start together, and in one transaction."""
    with db.reading() as conn:
        if is_current(conn):
            return
    from alembic import command
    from alembic.config import Config

    with FileLock(home.locks / "migration"):
        db.use_write_ahead_log()
        with db.writing(durable=True) as conn:
            lock(conn, "migration")
            if not is_current(conn):
                config = Config(attributes={"connection": conn})
                config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
                command.upgrade(config, to)
