"""What a backup holds: a home as a ZIP file, with a SQLite database whichever one was in use."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from signaldesk.core.home import Home
from signaldesk.storage.derived import is_derived

MANIFEST = "backup.json"
COMMENT = b"A Signaldesk backup. It holds keys and passwords."


class Manifest(BaseModel):
    version: str
    schema_version: str
    taken_at: datetime
    # With links resolved, as paths in rows have it.
    home: str


def belongs(home: Home, path: Path) -> bool:
    """Whether this file or folder is carried as it is. The database is copied apart."""
    database = (Path(f"{home.database}{suffix}") for suffix in ("", "-wal", "-shm", "-journal"))
    own = (
        home.locks,
        home.log.parent,
        home.backups,
        home.config_journal,
        home.config_lock,
        home.root / MANIFEST,
        *database,
    )
    return not (any(map(path.is_relative_to, own)) or is_derived(home, path))
