"""Reading the files that people edit, and writing ours so that nobody sees half of one."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import pydantic_core
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_exponential

from signaldesk.core.errors import InputError
from signaldesk.core.text import decode
from signaldesk.core.values import TOO_DEEP, storable

MAX_BYTES = 15 * 2**20


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of 15 MiB.")
    return data


def read_text(path: Path) -> str:
    return decode(read_bytes(path)).replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def parse_json(text: str, path: Path | str) -> Any:
    """`path` is what messages call the text."""

    def no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InputError(
                    f"{_place_in(text, path, key, 2)}: the key '{key}' appears twice in one object. Merge the two."
                )
            found[key] = value
        return found

    try:
        return storable(json.loads(text, object_pairs_hook=no_repeats), path)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise InputError(f"{path} is empty.") from None
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            "Look for a comment, a missing or extra comma, or full-width quotes and commas."
        ) from None
    except ValueError:
        raise InputError(f"{path} holds a number with thousands of digits.") from None
    except RecursionError:
        raise InputError(f"{path} {TOO_DEEP}") from None


def place_of(path: Path, value: object) -> str:
    return _place_in(read_text(path) if path.exists() else "", path, value, 1)


def _place_in(text: str, path: Path | str, value: object, times: int) -> str:
    """For a message: the file, and the line of a JSON value if it stands there just `times`, of which the last."""
    parts = text.split(json.dumps(value, ensure_ascii=False))
    line = 1 + sum(part.count("\n") for part in parts[:-1])
    return f"{path}, line {line}" if len(parts) == times + 1 else str(path)


def to_json(value: object) -> bytes:
    return pydantic_core.to_json(value, indent=2) + b"\n"


def write_atomically(
    path: Path, content: bytes | Iterable[bytes], *, durable: bool = False, private: bool = False
) -> None:
    """Replace `path` in one step. With `durable`, the content also survives a power cut."""
    with _draft(path) as draft:
        with _create(draft, private) as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            if durable:
                _flush(file)
        _replace(draft, path)


def write_if_changed(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)


def write_marked(path: Path, content: bytes) -> bool:
    """Write Markdown, HTML or XML with a checksum in a last comment, by which we know the file as ours later.

    False, and nothing written, if the file there is somebody else's or was edited.
    """

    def marked(body: bytes) -> bytes:
        return body + b"\n<!-- signaldesk %s -->\n" % hashlib.sha256(body).hexdigest()[:16].encode()

    content = content.replace(b"\r\n", b"\n")
    if path.exists():
        found = path.read_bytes().replace(b"\r\n", b"\n")  # Git on Windows changes line ends unasked
        if found != content and found != marked(found.rpartition(b"\n<!-- signaldesk ")[0]):
            return False
    write_if_changed(path, marked(content))
    return True


def write_new(path: Path, content: bytes, *, private: bool = False) -> bool:
    """False, and nothing written, if there is such a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with _create(path, private) as file:
            file.write(content)
    except FileExistsError:
        return False
    return True


@contextmanager
def creating(path: Path) -> Iterator[BinaryIO]:
    """A private file that appears whole, on the disk, and in no other's place: that raises `FileExistsError`."""
    with _draft(path) as draft:
        with _create(draft, private=True) as file:
            yield file
            _flush(file)
        path.touch(exist_ok=False)  # not a hard link, which many backup disks lack
        _replace(draft, path)


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """A name beside `path`. A failure leaves nothing under it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}.tmp")
    try:
        yield draft
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def _flush(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def _create(path: Path, private: bool) -> BinaryIO:
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666))


# Windows refuses to replace a file while a reader or a virus scanner has it open.
@retry(
    retry=retry_if_exception_type(PermissionError),
    wait=wait_exponential(multiplier=0.02, max=0.5),
    stop=stop_after_delay(3),
    reraise=True,
)
def _replace(draft: Path, path: Path) -> None:
    os.replace(draft, path)
