"""Bringing the index into line with the user's files and folders."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from signaldesk.core.db import Database, batches
from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.knowledge import files, store
from signaldesk.knowledge.models import Changes, Document

# Held in memory at a time.
_BATCH_CHARACTERS, _BATCH_DOCUMENTS = 300_000, 200
_TYPES = ", ".join(files.SUFFIXES)


def add(db: Database, home: Home, given: Sequence[str]) -> Changes:
    changes = Changes()
    roots = [path for name in given for path in _find(home, name)]
    folders = list(filter(Path.is_dir, roots))
    paths = dict.fromkeys(os.path.realpath(path) for root in roots for path in _walk(root, changes.skipped, folders))
    stale: list[str] = []
    for batch in _read(map(Path, paths), changes.skipped, stale):
        written = store.put_gently(db, batch)
        changes.indexed += written
        changes.unchanged += len(batch) - written
    for folder in folders:
        with db.reading() as conn:
            known = store.sources(conn, str(folder))
        stale += [id_ for id_, source in known.items() if source not in paths and _is_gone(source)]
    changes.removed = _drop(db, stale)
    if changes == Changes():
        raise InputError(f"There are no {_TYPES} files in {', '.join(given)}.")
    return changes


def _find(home: Home, name: str) -> list[Path]:
    try:
        path = home.find(name)
    except InputError:
        if found := list(filter(_is_wanted, _expand(home, name))):
            return found
        raise
    if not _is_wanted(path):
        raise InputError(f"{path} is of a type that cannot be indexed. These can: {_TYPES}.")
    return [path]


def _expand(home: Home, pattern: str) -> list[Path]:
    """cmd.exe leaves wildcards to the program."""
    for folder in (Path.cwd(), home.root):
        if matches := glob.glob(os.path.expanduser(pattern), root_dir=folder, recursive=True):
            return [Path(os.path.realpath(folder / match)) for match in sorted(matches)]
    return []


def _is_wanted(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in files.SUFFIXES


def _walk(root: Path, skipped: list[str], linked: list[Path]) -> Iterator[Path]:
    """Adds to `linked` the folders that links lead to."""
    if not root.is_dir():
        yield root
        return
    seen = set()
    walk = os.walk(root, onerror=lambda e: skipped.append(f"Cannot read {e.filename}: {e.strerror}."), followlinks=True)
    for folder, folders, names in walk:
        if (real := os.path.realpath(folder)) in seen:  # links may lead in a circle
            folders.clear()
            continue
        seen.add(real)
        if os.path.islink(folder):
            linked.append(Path(real))
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from filter(_is_wanted, (Path(folder, name) for name in sorted(names) if not name.startswith(".")))


def _read(paths: Iterable[Path], skipped: list[str], stale: list[str]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for path in paths:
        try:
            batch.append(files.read(path))
        except InputError as error:
            skipped.append(str(error))
            if isinstance(error, files.NoText):
                stale.append(store.id_of(files.key(path)))
            continue
        size += len(batch[-1].text)
        if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _is_gone(source: str) -> bool:
    """A file that merely cannot be reached just now is not gone."""
    try:
        os.stat(source)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def remove(db: Database, home: Home, given: Sequence[str]) -> Changes:
    """By address, file or folder. The files need not exist any more, and are never touched."""
    ids = []
    with db.reading() as conn:
        for name in given:
            if not name.strip():  # an unset variable must not mean the working directory
                raise InputError("A source to remove is empty.")
            paths = [os.path.realpath(folder / os.path.expanduser(name)) for folder in (Path.cwd(), home.root)]
            found = next(filter(None, (store.sources(conn, place) for place in (name, *paths))), None)
            if not (chosen := list(found or (id_ for p in _expand(home, name) for id_ in store.sources(conn, str(p))))):
                raise InputError(f"Nothing in the index came from {name}. Give a source as `search` shows it.")
            ids += chosen
    return Changes(removed=_drop(db, ids))


def _drop(db: Database, ids: list[str]) -> int:
    removed = 0
    for batch in batches(ids, _BATCH_DOCUMENTS):
        with db.writing() as conn:
            removed += store.remove(conn, batch)
    return removed
