"""Replacing several files, all or none, even if the process is killed between two of them."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path

from signaldesk.core.files import to_json, write_atomically


def write_together(journal: Path, contents: Mapping[Path, bytes]) -> None:
    """The caller holds a lock, under which anyone who finds the journal calls `undo`."""
    # Resolved, so that a file which is a link stays one.
    targets = {path.resolve(): content for path, content in contents.items()}
    entries = [[str(path), _content(path), base64.b64encode(content).decode()] for path, content in targets.items()]
    write_atomically(journal, to_json(entries), durable=True)
    try:
        for path, content in targets.items():
            write_atomically(path, content, durable=True)
    except BaseException:
        undo(journal)
        raise
    journal.unlink()


def undo(journal: Path) -> None:
    """A file that somebody has edited since is left as they made it."""
    if not journal.exists():
        return
    for name, before, after in json.loads(journal.read_bytes()):
        if _content(path := Path(name)) != after:
            continue
        if before is None:
            path.unlink()
        else:
            write_atomically(path, base64.b64decode(before), durable=True)
    journal.unlink()


def _content(path: Path) -> str | None:
    return base64.b64encode(path.read_bytes()).decode() if path.is_file() else None
