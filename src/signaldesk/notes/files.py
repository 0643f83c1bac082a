"""A note's file: front matter that Obsidian reads, a name that Windows takes, and nothing overwritten but its own."""

import itertools
import json
import re
from collections.abc import Mapping
from pathlib import Path

from signaldesk.core.files import write_atomically, write_if_changed
from signaldesk.core.text import fingerprint, printable
from signaldesk.reader.models import Item

_LONGEST_NAME = 48  # characters, of up to four bytes each
_CHECKSUM = re.compile(r'(?m)^checksum: "(\w+)"\n')
# YAML refuses the last two, and takes the others for line ends.
_NOT_YAML = re.compile("[\u2028\u2029\ufffe\uffff]")


def write(folder: Path, item: Item, kind: str, properties: Mapping[str, object], body: str) -> Path:
    return place(folder, item, kind, content(item, kind, properties, body))


def content(item: Item, kind: str, properties: Mapping[str, object], body: str) -> str:
    # JSON values are YAML, and being quoted, `no` or `1e3` stays text.
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in properties.items() if value)
    head, tail = "---\n" + _NOT_YAML.sub(" ", printable("".join(lines))), f"---\n\n{body}"
    return f'{head}checksum: "{fingerprint(_owner(item, kind), head + tail)}"\n{tail}'


def place(folder: Path, item: Item, kind: str, text: str) -> Path:
    """It replaces this article's earlier note of this kind, unless somebody has edited that. Then both are kept."""
    owner = _owner(item, kind)
    # No dots, so that CON.x is no device; and none of #^[] which break Obsidian's links.
    words = re.sub(r"[^\w+，、！？：（）《》“”-]+", " ", item.title).strip(" -")[:_LONGEST_NAME].rstrip()
    stem = f"{words or 'note'}-{owner[:8]}"
    paths = (folder / (f"{stem}.md" if n == 1 else f"{stem} ({n}).md") for n in itertools.count(1))
    path = next(path for path in paths if not path.exists() or _is_untouched(path, owner))
    write_atomically(path, text.encode())
    return path


def copy(path: Path, item: Item, kind: str, text: str) -> None:
    """Of a note that another node placed."""
    if path.parent.resolve() == path.parent and (not path.exists() or _is_untouched(path, _owner(item, kind))):
        write_if_changed(path, text.encode())


def withdraw(folder: Path, item: Item, kind: str) -> list[Path]:
    """Deletes this article's notes of this kind that nobody has edited."""
    owner = _owner(item, kind)
    paths = [path for path in folder.glob(f"*-{owner[:8]}*.md") if _is_untouched(path, owner)]
    for path in paths:
        path.unlink()
    return paths


def _owner(item: Item, kind: str) -> str:
    return fingerprint(kind, item.item_id, item.url or item.title)


def _is_untouched(path: Path, owner: str) -> bool:
    text = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    found = _CHECKSUM.search(text)
    return found is not None and found[1] == fingerprint(owner, text[: found.start()] + text[found.end() :])
