"""Replacing several files, all or none, even if the process is killed between two of them."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path

from signaldesk.core.files import to_json, write_atomically


def write_together(journal: Path, contents: Mapping[Path, bytes | None]) -> None:
    """The caller holds a lock, under which anyone who finds the journal calls `undo`. None deletes a file."""
    # Resolved, so that a file which is a link stays one.
    targets = {path.resolve(): content for path, content in contents.items()}
    entries = [[str(path), _content(path), _encoded(content)] for path, content in targets.items()]
    write_atomically(journal, to_json(entries), durable=True)
    try:
        for path, content in targets.items():
            _put(path, content)
    except BaseException:
        undo(journal)
        raise
    journal.unlink()


def undo(journal: Path) -> None:
    """A file that somebody has edited since is left as they made it."""
    if not journal.exists():
        return
    for name, before, after in json.loads(journal.read_bytes()):
        if _content(path := Path(name)) == after:
            _put(path, None if before is None else base64.b64decode(before))
    journal.unlink()


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, content, durable=True)


def _content(path: Path) -> str | None:
    return _encoded(path.read_bytes() if path.is_file() else None)


def _encoded(content: bytes | None) -> str | None:
    return None if content is None else base64.b64encode(content).decode()
