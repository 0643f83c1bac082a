"""Restoring a backup into an unused home, on either database. Nothing is overwritten."""

import filecmp
import os
import re
import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path, PurePath

from pydantic import BaseModel, ValidationError

from signaldesk import migrations
from signaldesk.core import settings
from signaldesk.core.db import Database, lock
from signaldesk.core.errors import InputError, ServiceError
from signaldesk.core.files import MAX_BYTES, creating, read_text, write_atomically
from signaldesk.core.home import Home
from signaldesk.knowledge.store import reindex
from signaldesk.storage import contents, copying, settling
from signaldesk.storage.scratch import scratch

_URL = "SIGNALDESK_DATABASE_URL"


class Restored(BaseModel):
    home: str
    database: str
    taken_at: datetime
    files: int
    # Jobs that were under way, and can be resumed.
    stopped_jobs: list[str]
    # Sends that may have gone out since, and wait for a person.
    parked_sends: list[int]


def restore(home: Home, path: Path, *, moved: bool = False, to_sqlite: bool = False) -> Restored:
    """`moved` says that the old home has done nothing since the backup."""
    with scratch(home) as unpacked:
        manifest, names = _unpack(path, unpacked)
        url = _choose_database(unpacked, to_sqlite)
        names = sorted({*names, *([Path(unpacked.env.name)] if unpacked.env.exists() else [])})
        missing = _missing(home, unpacked, names)
        with closing(Database(unpacked)) as source, closing(Database(home, url)) as target:
            _check(source, path)
            migrations.upgrade(source, unpacked)
            with source.writing() as conn:
                tables = copying.tables_of(conn)
                stopped, parked = settling.settle(conn, manifest, home, moved=moved)
            used = InputError(
                f"The database {target.name} is in use, and is not overwritten. Restore into a new SIGNALDESK_HOME"
                + (f", and set {_URL} to an empty database or add --sqlite." if url else ".")
            )
            with target.reading() as conn:  # before upgrading it, so that a refusal changes nothing
                if not copying.is_empty(conn, tables):
                    raise used
            migrations.upgrade(target, home)
            with ExitStack() as undo:
                for name in missing:
                    _place(unpacked.root / name, home.root / name)
                    undo.callback((home.root / name).unlink)
                with source.reading() as rows, target.writing(durable=True) as conn:
                    lock(conn, "restore")
                    if not copying.is_empty(conn, tables):
                        raise used
                    copying.copy(rows, conn, tables)
                    reindex(conn)
                undo.pop_all()
    return Restored(
        home=str(home.root),
        database=str(target.name),
        taken_at=manifest.taken_at,
        files=len(names),
        stopped_jobs=stopped,
        parked_sends=parked,
    )


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    # zipfile has no one error for all that may be wrong with a file.
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValidationError, ValueError):
        raise _damaged(path) from None


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged, or is not a Signaldesk backup. Nothing was restored.")


def _unpack(path: Path, into: Home) -> tuple[contents.Manifest, list[Path]]:
    """Returns the files' names too, without the database's."""
    with _opened(path) as archive:
        with archive.open(contents.MANIFEST) as file:
            manifest = contents.Manifest.model_validate_json(file.read(MAX_BYTES))
        migrations.refuse_newer(manifest.schema_version)
        database = archive.getinfo(into.database.name)
        files = [m for m in archive.infolist() if not (m.is_dir() or m is database or m.filename == contents.MANIFEST)]
        for member in files:
            name = PurePath(member.filename)
            if name.anchor or not name.parts or ".." in name.parts or not contents.belongs(into, into.root / name):
                raise InputError(f"{path} holds {member.filename!r}, which no backup does. Nothing was restored.")
        # Each is there twice for a while, and the database's log is as large again.
        needed = 2 * sum(member.file_size for member in files) + 3 * database.file_size
        if needed > shutil.disk_usage(into.root).free:
            raise InputError(f"Restoring {path} needs {needed // 2**20:,} MiB, more than the home's disk has free.")
        for member in (database, *files):
            unpacked = Path(archive.extract(member, into.root))
            unpacked.chmod(0o600 | member.external_attr >> 16 & 0o100)  # a deploy script stays executable
            os.utime(unpacked, (at := time.mktime((*member.date_time, 0, 0, -1)), at))
            member.filename = unpacked.relative_to(into.root).as_posix()  # Windows cannot spell every name
    return manifest, [Path(member.filename) for member in files]


def _check(db: Database, path: Path) -> None:
    try:
        with db.reading() as conn:
            is_sound = conn.exec_driver_sql("PRAGMA quick_check").scalar() == "ok" and migrations.version(conn)
    except migrations.NewerSchema:
        raise
    except ServiceError:
        is_sound = False
    if not is_sound:
        raise _damaged(path)


def _choose_database(unpacked: Home, to_sqlite: bool) -> str | None:
    """The environment's, or else the backup's own. `.env` is made to agree, or the home would go back to the old."""
    given, saved = settings.from_environment().get(_URL), settings.from_file(unpacked).get(_URL, "")
    if to_sqlite and given:
        raise InputError(f"--sqlite contradicts {_URL} in the environment. Unset it.")
    url = "" if to_sqlite else saved if given is None else given
    if url != saved:
        text = re.sub(rf"(?im)^(?=[^#=\n]*\b{_URL}\b)", "# ", read_text(unpacked.env) if unpacked.env.exists() else "")
        lines = [*text.splitlines(), *([f"{_URL}={url}"] if url else [])]
        write_atomically(unpacked.env, "".join(f"{line}\n" for line in lines).encode(), private=True)
    return url or None


def _missing(home: Home, unpacked: Home, names: list[Path]) -> list[Path]:
    """A file that is there already must be the same, as after a restore that was killed."""
    there = {name for name in names if os.path.lexists(home.root / name)}
    differing = [
        name.as_posix()
        for name in sorted(there)
        if not ((home.root / name).is_file() and filecmp.cmp(home.root / name, unpacked.root / name, shallow=False))
    ]
    if differing:
        raise InputError(
            f"{home.root} has its own {', '.join(differing[:3])}{' and more' if differing[3:] else ''}, and nothing "
            "is overwritten. Move that home away, or restore into a new SIGNALDESK_HOME."
        )
    return [name for name in names if name not in there]


def _place(source: Path, target: Path) -> None:
    """Copied, since a folder of the home may be on another disk."""
    with source.open("rb") as content, creating(target) as file:
        shutil.copyfileobj(content, file)
    shutil.copystat(source, target)
