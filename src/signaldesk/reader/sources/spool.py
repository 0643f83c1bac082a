"""Fetched items, kept out of memory until a run has chosen among them."""

import os
import pickle
import weakref
from collections.abc import Iterator, Mapping
from tempfile import SpooledTemporaryFile

from signaldesk.reader.sources.items import Fetched

_IN_MEMORY = 4 * 2**20


class Spool(Mapping[str, Fetched]):
    """By item id. The file is private to this process, and goes with the object or the process."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[str, int] = {}

    def add(self, entry: Fetched) -> None:
        self._places[entry.item.item_id] = self._file.seek(0, os.SEEK_END)
        pickle.dump(entry, self._file)

    def __getitem__(self, item_id: str) -> Fetched:
        self._file.seek(self._places[item_id])
        entry: Fetched = pickle.load(self._file)
        return entry

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
