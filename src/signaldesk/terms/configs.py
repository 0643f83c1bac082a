"""The term files in `configs/`, read in the shapes that people write them and added to in the shape that they have."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from signaldesk.core import journal
from signaldesk.core.errors import InputError, validated
from signaldesk.core.files import place_of, read_json
from signaldesk.core.home import Home
from signaldesk.core.text import split_terms, term_key
from signaldesk.terms.vocabulary import AliasFault, Vocabulary

# Beside the aliases, not among them.
_REMARKS = ("_", "$", "//")
_ABOUT_THE_FILE = ("version", "schema_version", "updated_at", "description", "comment")


class Policy(BaseModel):
    """When a term is worth suggesting. Keys of the user's own are allowed."""

    model_config = ConfigDict(extra="allow")

    interest_min_articles: int = Field(default=3, ge=1)
    interest_min_days: int = Field(default=2, ge=1)
    interest_min_picks: int = Field(default=2, ge=1)
    watch_min_articles: int = Field(default=2, ge=1)
    stopword_min_articles: int = Field(default=3, ge=1)
    max_suggestions: int = Field(default=20, ge=1)
    keep_suggestion_files: int = Field(default=5, ge=1)


class ListFile:
    """A JSON list, bare or under one of `keys`."""

    def __init__(self, path: Path, *keys: str, optional: bool = False) -> None:
        """With `optional`, the file has other uses and need not hold the list."""
        self.path = path
        self.data: Any = read_json(path) if path.exists() else {}
        self._key = keys[0]
        entries = self.data
        if isinstance(self.data, dict):
            self._key = next((key for key in self.data if key.lower() in keys), self._key)
            elsewhere = not optional and any(isinstance(value, list) for value in self.data.values())
            entries = self.data.get(self._key, {} if elsewhere else None)
        entries = split_terms(entries) if entries is None or isinstance(entries, str) else entries
        if not isinstance(entries, list):
            raise InputError(f'{place_of(path, self._key)}: expected {{"{keys[0]}": [...]}}.')
        self.entries: list[Any] = entries

    def terms(self) -> list[str]:
        found = []
        for entry in self.entries:
            term = entry.get("term") if isinstance(entry, dict) else entry
            if not isinstance(term, str | int) or isinstance(term, bool):
                raise InputError(f'{place_of(self.path, entry)}: expected "a term" or {{"term": "a term"}}.')
            found += split_terms([str(term)])
        return list(filter(None, found))

    def add(self, entry: object) -> None:
        as_objects = isinstance(entry, str) and self.entries and isinstance(self.entries[-1], dict)
        self.entries.append({"term": entry} if as_objects else entry)
        if isinstance(self.data, dict):
            self.data[self._key] = self.entries

    def remove(self, term: str) -> bool:
        """False if no entry is just that term."""
        others = [
            e for e in self.entries if term_key(str(e.get("term") if isinstance(e, dict) else e)) != term_key(term)
        ]
        was_there, self.entries[:] = len(others) < len(self.entries), others
        if isinstance(self.data, dict):
            self.data[self._key] = self.entries
        return was_there


class AliasFile:
    """`{"alias": "name"}` or `{"name": ["alias", …]}`, bare or under "aliases"."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data: Any = read_json(path) if path.exists() else {}
        self._table: Any = self.data.get("aliases", self.data) if isinstance(self.data, dict) else None
        if not isinstance(self._table, dict):
            raise InputError(f'{place_of(path, "aliases")}: expected {{"an alias": "its name"}}.')

    def pairs(self) -> list[tuple[str, str]]:
        pairs = []
        for key, value in self._table.items():
            if key.startswith(_REMARKS) or (self._table is self.data and key in _ABOUT_THE_FILE):
                continue
            found = [(alias, key) for alias in value] if isinstance(value, list) else [(key, value)]
            if not all(isinstance(word, str) and term_key(word) for pair in found for word in pair):
                raise InputError(f"{place_of(self.path, key)}: '{key}' needs its name, or a list of its aliases.")
            pairs += [(alias.strip(), name.strip()) for alias, name in found]
        return pairs

    def add(self, alias: str, name: str) -> None:
        if isinstance(listed := self._table.get(name), list):
            listed.append(alias)
            return
        if isinstance(own := self._table.get(alias), list):  # its own aliases now lead on through it
            self._table.update(dict.fromkeys(own, alias))
        self._table[alias] = name

    def remove(self, alias: str) -> bool:
        """False if it is no alias."""
        before = self.pairs()
        for key, value in list(self._table.items()):
            if isinstance(value, list):
                self._table[key] = [other for other in value if other != alias]
            elif key == alias:
                del self._table[key]
        return self.pairs() != before


def stopwords(path: Path) -> ListFile:
    return ListFile(path, "stopwords", "stop_words", "terms", "words")


def watchlist(path: Path) -> ListFile:
    return ListFile(path, "terms", "watch_terms", "watchlist")


def interests(path: Path, kind: str = "interest_keywords") -> ListFile:
    return ListFile(path, kind, optional=True)


def rejections(path: Path) -> ListFile:
    return ListFile(path, "terms")


def change_log(path: Path) -> ListFile:
    return ListFile(path, "entries", "changes")


def policy(path: Path) -> Policy:
    data = read_json(path) if path.exists() else {}
    for key, value in data.items() if isinstance(data, dict) else ():
        place = place_of(path, key)
        if key in Policy.model_fields:
            validated(Policy, {key: value}, place)
        elif near := difflib.get_close_matches(key.lower(), Policy.model_fields, n=1, cutoff=0.9):
            raise InputError(f"{place}: unknown key '{key}'. Did you mean '{near[0]}'?")
    return validated(Policy, data, path)


def vocabulary_of(aliases: AliasFile, stopped: ListFile) -> Vocabulary:
    try:
        return Vocabulary(aliases=aliases.pairs(), stopwords=stopped.terms()).checked()
    except AliasFault as fault:
        raise InputError(f"{place_of(aliases.path, fault.alias)}: {fault}.") from None


def load_vocabulary(home: Home) -> Vocabulary:
    settle(home)
    return vocabulary_of(AliasFile(home.aliases), stopwords(home.stopwords))


@contextmanager
def editing(home: Home) -> Iterator[None]:
    from filelock import FileLock

    home.create()
    with FileLock(home.config_lock):
        journal.undo(home.config_journal)
        yield


def settle(home: Home) -> None:
    """Wait for an edit of several files that is under way, or undo one that was killed."""
    if home.config_journal.exists():
        with editing(home):
            pass
