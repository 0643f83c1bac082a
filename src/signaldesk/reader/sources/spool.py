"""What was fetched, kept out of memory until its turn comes."""

import os
import pickle
import weakref
from collections.abc import Iterator, Mapping
from tempfile import SpooledTemporaryFile
from typing import TypeVar

T = TypeVar("T")

_IN_MEMORY = 4 * 2**20


class Spool(Mapping[str, T]):
    """The file is private to this process, and goes with the object or the process."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[str, int] = {}

    def __setitem__(self, key: str, value: T) -> None:
        self._places[key] = self._file.seek(0, os.SEEK_END)
        pickle.dump(value, self._file)

    def __getitem__(self, key: str) -> T:
        self._file.seek(self._places[key])
        value: T = pickle.load(self._file)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
