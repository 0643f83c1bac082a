"""Writing accepted suggestions into the config files: all or none, and harmless when repeated."""

import difflib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from signaldesk.core import journal
from signaldesk.core.errors import InputError, suggest, validated
from signaldesk.core.files import read_json, read_text
from signaldesk.core.home import Home
from signaldesk.core.text import term_key
from signaldesk.terms import configs
from signaldesk.terms.suggestions import Suggestions
from signaldesk.terms.vocabulary import AliasFault, Vocabulary

Kind = Literal["alias", "stopword", "interest", "watch"]


@dataclass(frozen=True)
class Accepted:
    # A suggested alias, or one's own as ALIAS=NAME.
    aliases: Sequence[str] = ()
    stopwords: Sequence[str] = ()
    interests: Sequence[str] = ()
    watched: Sequence[str] = ()


class Change(BaseModel):
    kind: Kind
    term: str
    canonical: str | None = None


class Applied(BaseModel):
    dry_run: bool
    changes: list[Change]
    already_there: list[Change]
    diff: str


def apply(
    home: Home,
    path: Path | None,
    accepted: Accepted,
    indexed: Callable[[str], str | None],
    at: datetime,
    *,
    dry_run: bool,
) -> Applied:
    """`indexed` gives the spelling of a term that the index has. Such a term can be accepted unsuggested."""
    wanted = _changes(validated(Suggestions, read_json(path) if path else {}, path), accepted, indexed)
    return write(home, wanted, at, {"suggestions": path and path.name}, dry_run=dry_run)


def write(
    home: Home, wanted: Sequence[Change], at: datetime, origin: Mapping[str, object], *, dry_run: bool = False
) -> Applied:
    """`origin` goes into the change log."""
    with configs.editing(home):
        files = _Files(home)
        result = Applied(dry_run=dry_run, changes=[], already_there=[], diff="")
        for change in wanted:
            (result.changes if files.add(change) else result.already_there).append(change)
        files.check(result.changes)
        edited = {files.of(change).path: files.of(change).data for change in result.changes}
        result.diff = "".join(_diff(home, file, _as_text(data)) for file, data in edited.items())
        if result.changes and not dry_run:
            changes = [change.model_dump(exclude_none=True) for change in result.changes]
            _commit(home, edited, at, {**origin, "changes": changes})
    return result


def withdraw(home: Home, change: Change, at: datetime, origin: Mapping[str, object]) -> None:
    """Take out of the files what `write` put in."""
    with configs.editing(home):
        if (file := _Files(home).of(change)).remove(change.term):
            entry = {"withdrawn": [change.model_dump(exclude_none=True)], "changes": []}
            _commit(home, {file.path: file.data}, at, {**origin, **entry})


def set_rejected(home: Home, term: str, rejected: bool, at: datetime, origin: Mapping[str, object]) -> None:
    """A rejected term is not suggested again, until that is taken back."""
    with configs.editing(home):
        file = configs.rejections(home.rejected_terms)
        if rejected != file.remove(term):
            if rejected:
                file.add(term)
            entry = {"rejected" if rejected else "restored": [term], "changes": []}
            _commit(home, {file.path: file.data}, at, {**origin, **entry})


def _commit(home: Home, edited: dict[Path, Any], at: datetime, entry: dict[str, object]) -> None:
    log = configs.change_log(home.change_log)
    log.add({"applied_at": at.isoformat(timespec="seconds"), **entry})
    contents = {file: _as_text(data).encode() for file, data in (edited | {log.path: log.data}).items()}
    journal.write_together(home.config_journal, contents)


def _changes(suggestions: Suggestions, accepted: Accepted, indexed: Callable[[str], str | None]) -> list[Change]:
    suggested = {term_key(entry.term): entry.term for listed in suggestions.lists().values() for entry in listed}
    names = {term_key(entry.term): entry for entry in suggestions.alias_suggestions}

    def known(term: str) -> str:
        if spelling := suggested.get(term_key(term)) or indexed(term):
            return spelling
        raise InputError(
            f"'{term}' is neither suggested nor in the keyword index, so nothing was changed. "
            + suggest(term, suggested.values())
        )

    def alias(given: str) -> Change:
        term, _, name = (part.strip() for part in given.replace("＝", "=").partition("="))
        if entry := None if name else names.get(term_key(term)):
            term, name = entry.term, entry.canonical
        if not term_key(term) or not term_key(name):
            raise InputError(
                f"No alias is suggested for '{given}', so nothing was changed. Give your own as ALIAS=NAME."
            )
        return Change(kind="alias", term=term, canonical=name)

    plain: dict[Kind, Sequence[str]] = {
        "stopword": accepted.stopwords,
        "interest": accepted.interests,
        "watch": accepted.watched,
    }
    changes = [
        *map(alias, accepted.aliases),
        *(Change(kind=kind, term=known(t)) for kind in plain for t in plain[kind]),
    ]
    if not changes:
        raise InputError("Name what to accept: --accept-interest, --accept-watch, --accept-alias or --accept-stopword.")
    return changes


class _Files:
    def __init__(self, home: Home) -> None:
        self._aliases = configs.AliasFile(home.aliases)
        self._lists = {
            "stopword": configs.stopwords(home.stopwords),
            "interest": configs.interests(home.context),
            "watch": configs.watchlist(home.watchlist),
        }
        self._vocabulary = configs.vocabulary_of(self._aliases, self._lists["stopword"])

    def of(self, change: Change) -> configs.AliasFile | configs.ListFile:
        return self._aliases if change.kind == "alias" else self._lists[change.kind]

    def add(self, change: Change) -> bool:
        """False if the files say so already."""
        before = self._vocabulary
        if change.canonical is None:
            listed = self._lists[change.kind]
            if is_new := before.key(change.term) not in map(before.key, listed.terms()):
                listed.add(change.term)
            return is_new
        try:
            self._vocabulary = Vocabulary(aliases=[*before.aliases, (change.term, change.canonical)]).checked()
        except AliasFault as fault:
            raise InputError(f"Nothing was changed: {fault}.") from None
        if is_new := self._vocabulary.names != before.names:
            self._aliases.add(change.term, change.canonical)
        return is_new

    def check(self, changes: Sequence[Change]) -> None:
        """A stop word never reaches the rules, so it cannot also be followed."""
        vocabulary = configs.vocabulary_of(self._aliases, self._lists["stopword"])
        touched = {vocabulary.key(change.term) for change in changes}
        for term in (*self._lists["interest"].terms(), *self._lists["watch"].terms()):
            if vocabulary.key(term) in touched and vocabulary.is_stopped(term):
                raise InputError(
                    f"'{term}' would be both a stop word and a term that you follow, so nothing was changed."
                )


def _as_text(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2) + "\n"


def _diff(home: Home, path: Path, after: str) -> str:
    name, before = path.relative_to(home.root).as_posix(), read_text(path) if path.exists() else ""
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), name, name, lineterm="")
    return "".join(f"{line}\n" for line in lines)
