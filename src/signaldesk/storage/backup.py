"""Taking a backup while other processes write."""

import os
import sqlite3
import time
import zipfile
from collections.abc import Iterator
from contextlib import closing, nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from signaldesk import __version__, migrations
from signaldesk.core import settings
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError
from signaldesk.core.files import creating, to_json
from signaldesk.core.home import Home
from signaldesk.knowledge.store import reindex
from signaldesk.storage import contents, copying
from signaldesk.storage.scratch import scratch
from signaldesk.terms import configs


class Backup(BaseModel):
    path: str
    bytes: int
    files: int
    # Files that could not be read, each with its cause.
    unreadable: list[str]
    # Settings that only the environment has. Whoever restores must set them again.
    settings_left_out: list[str]


def back_up(home: Home, destination: Path | None) -> Backup:
    """The database is not upgraded first, so a backup can be taken before a new version first starts."""
    url = settings.load(home).signaldesk_database_url
    if not url and not home.database.exists():
        raise InputError(f"There is nothing to back up: {home.root} has no database. Check SIGNALDESK_HOME.")
    unreadable: list[str] = []
    with scratch(home) as copy:
        path, taken_at = _path(destination or home.backups), datetime.now(UTC)
        with closing(Database(home, url.get_secret_value() if url else None)) as db:
            schema = _copy_database(db, copy)
        manifest = contents.Manifest(
            version=__version__, schema_version=schema, taken_at=taken_at, home=str(home.root.resolve())
        )
        with (
            creating(path) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
        ):
            archive.comment = contents.COMMENT
            archive.writestr(contents.MANIFEST, to_json(manifest))
            archive.write(copy.database, home.database.name)
            # After the database, since a file is written before the row that names it.
            for top in sorted(home.root.iterdir()):
                with configs.editing(home) if top == home.rules.parent else nullcontext():
                    for found in _walk(home, top, {home.root.resolve(), Path(file.name).resolve()}, unreadable):
                        with suppress(FileNotFoundError):  # it was another process's draft
                            archive.write(found, found.relative_to(home.root))
            files = len(archive.infolist()) - 2
    in_file = settings.from_file(home)
    left_out = [name for name, value in settings.from_environment().items() if value != in_file.get(name, "")]
    return Backup(
        path=str(path), bytes=path.stat().st_size, files=files, unreadable=unreadable, settings_left_out=left_out
    )


def _path(destination: Path) -> Path:
    if destination.is_dir() or not (destination.suffix or destination.exists()):
        while (dated := destination / time.strftime("signaldesk-%Y%m%d-%H%M%S.zip")).exists():
            time.sleep(0.1)
        return dated.absolute()
    if destination.exists():
        raise InputError(f"{destination} exists, and is not overwritten. Name a new file, or a folder.")
    return destination.absolute()


def _copy_database(db: Database, to: Home) -> str:
    """As it stood at one moment. Returns its schema's number."""
    with db.reading() as conn:
        if not (schema := migrations.version(conn)):
            raise InputError(f"There is nothing to back up: the database {db.name} has never been used.")
        if db.is_sqlite:
            driver: Any = conn.connection.driver_connection
            with closing(sqlite3.connect(to.database)) as file:
                driver.backup(file)
            return schema
    with closing(Database(to)) as copy:
        migrations.upgrade(copy, to, schema)
        with copy.writing() as target:
            tables = copying.tables_of(target)
            with db.reading() as source:
                copying.copy(source, target, tables)
            reindex(target)
    return schema


def _walk(home: Home, path: Path, avoided: set[Path], unreadable: list[str]) -> Iterator[Path]:
    """Links are followed, since `configs/` or the notes may be one, but not in a circle."""
    try:
        if not contents.belongs(home, path) or (real := Path(os.path.realpath(path))) in avoided:
            return
        path.name.encode()
        if path.is_dir():
            for inner in sorted(path.iterdir()):
                yield from _walk(home, inner, avoided | {real}, unreadable)
        elif path.is_file():
            with path.open("rb") as file:
                file.seek(max(0, path.stat().st_size - len(contents.COMMENT)))
                is_backup = file.read(len(contents.COMMENT)) == contents.COMMENT
            if not is_backup:  # or each would hold all the earlier ones
                yield path
    except FileNotFoundError:
        pass
    except OSError as error:
        unreadable.append(f"{path}: {error.strerror}")
    except UnicodeEncodeError:
        unreadable.append(f"{str(path)!a}: its name is not valid UTF-8")
