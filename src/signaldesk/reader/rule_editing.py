"""Editing the rules and interests: try a draft, save just that draft, and take a save back."""

import difflib
import hashlib
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from signaldesk.core import journal
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError, validated
from signaldesk.core.files import parse_json, read_bytes, read_text, to_json
from signaldesk.core.home import Home
from signaldesk.core.settings import Language
from signaldesk.core.text import fingerprint, printable, split_terms
from signaldesk.reader import filtering
from signaldesk.reader.filtering import Context
from signaldesk.reader.runs.replay import Replay, replay
from signaldesk.rules.models import Rule
from signaldesk.terms import configs

MOST_REPLAYED = 3000
_MOST_CHARACTERS = 200_000


class EditedMeanwhile(InputError):
    """The files are no longer those that the edit began from."""


class NotPreviewed(InputError):
    """The draft is not the one that was tried."""


class Draft(BaseModel):
    """The text of both files, and the revision of the saved ones that it began from."""

    rules: str
    context: str
    base: str

    @property
    def seal(self) -> str:
        return fingerprint(self.rules, self.context, self.base)


class Checked(BaseModel):
    rules: list[Rule]
    context: Context


class Preview(BaseModel):
    replay: Replay
    # Changes that the saved files would make too. They are left out of the replay's, or they would bury the draft's.
    earlier: int
    diff: list[str]
    seal: str


class Edit(BaseModel):
    """The latest save, with what it takes to undo it."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    at: datetime
    by: str
    is_undo: bool
    base: str
    revision: str
    before: dict[str, bytes | None]


class Editor:
    def __init__(self, db: Database, home: Home, language: Language) -> None:
        self._db, self._home, self._language = db, home, language
        self._paths = (home.rules, home.context)

    def saved(self) -> Draft:
        """As it is, faults and all: the editor is where they get mended."""
        with configs.editing(self._home):
            return self._saved()

    def default_rules(self) -> str:
        return to_json(filtering.default_rules(self._language)).decode()

    def interests(self, text: str) -> Context:
        return validated(Context, parse_json(text, name := self._home.context.name), name)

    def check(self, draft: Draft) -> Checked:
        context = self.interests(draft.context)
        return Checked(rules=filtering.read_rules(draft.rules, self._home.rules.name, context), context=context)

    def draft(self, base: str, rules: str, context: str, lists: Mapping[str, str]) -> Draft:
        """From what was typed. `lists` replace those of `context`, whose text stays as it is unless they differ."""
        rules, context = _tidy(rules), _tidy(context)
        with suppress(InputError):  # `check` says what is wrong
            before = self.interests(context)
            typed = {name: split_terms(printable(text)) for name, text in lists.items()}
            if changed := {
                n: terms for n, terms in typed.items() if terms != split_terms(",".join(getattr(before, n)))
            }:
                context = to_json(parse_json(context, "") | changed).decode()
        return Draft(rules=rules, context=context, base=base)

    def preview(self, draft: Draft, days: int) -> Preview:
        if len(draft.rules) + len(draft.context) > _MOST_CHARACTERS:
            raise InputError(f"The editor takes up to {_MOST_CHARACTERS} characters. Edit larger files directly.")
        self.check(draft)
        saved = self.saved()
        _still(saved.base, draft.base)
        replayed, anyway = self._replay(draft, days), set()
        if replayed.changes:
            with suppress(InputError):  # what is saved may be broken
                anyway = {(change.item_id, change.after.decision) for change in self._replay(saved, days).changes}
        own = [change for change in replayed.changes if (change.item_id, change.after.decision) not in anyway]
        earlier, replayed.changes = len(replayed.changes) - len(own), own
        diff = [
            line
            for path, (before, after) in self._differences(saved, draft).items()
            for line in difflib.unified_diff(before.splitlines(), after.splitlines(), path.name, path.name, lineterm="")
            if not line.startswith("--- ")
        ]
        return Preview(replay=replayed, earlier=earlier, diff=diff, seal=draft.seal)

    def save(self, draft: Draft, seal: str, by: str) -> str | None:
        """`seal` is its preview's. Returns the new revision, or None if the files say the same already.

        Only a file that differs is written, so unedited default rules stay the defaults.
        """
        self.check(draft)
        if seal != draft.seal:
            raise NotPreviewed("Nothing was saved: the draft has changed since its preview.")
        with configs.editing(self._home):
            saved = self._saved()
            if not (differences := self._differences(saved, draft)):
                return None
            _still(saved.base, draft.base)
            return self._write({path: after.encode() for path, (_, after) in differences.items()}, by, is_undo=False)

    def last_edit(self) -> Edit | None:
        """None also if the files have been changed in another way since."""
        with suppress(OSError, ValidationError):
            edit = Edit.model_validate_json(self._home.last_rules_edit.read_bytes())
            if edit.revision == _revision(self._contents()):
                return edit
        return None

    def undo(self, revision: str, by: str) -> None:
        """Take back the edit that led to `revision`. That is an edit too, and can be undone in turn."""
        with configs.editing(self._home):
            edit = self.last_edit()
            if edit and edit.is_undo and edit.base == revision:  # asked twice
                return
            if edit is None or edit.revision != revision:
                raise EditedMeanwhile("Nothing was undone: the rules or interests have been changed since that save.")
            before = {path: edit.before[path.name] for path in self._paths if path.name in edit.before}
            self._write(before, by, is_undo=True)

    def _replay(self, draft: Draft, days: int) -> Replay:
        rules, context = parse_json(draft.rules, ""), parse_json(draft.context, "")
        return replay(
            self._db, self._home, self._language, rules=rules, saved_context=context, days=days, most=MOST_REPLAYED
        )

    def _saved(self) -> Draft:
        base = _revision(self._contents())  # first, so that an edit between the reads shows as a conflict
        rules, context = (read_text(path) if path.exists() else None for path in self._paths)
        return Draft(
            rules=self.default_rules() if rules is None else _tidy(rules),
            context=_tidy("{}" if context is None else context),
            base=base,
        )

    def _differences(self, saved: Draft, draft: Draft) -> dict[Path, tuple[str, str]]:
        pairs = zip(self._paths, (saved.rules, saved.context), (draft.rules, draft.context), strict=True)
        return {path: (before, after) for path, before, after in pairs if before != after}

    def _contents(self) -> dict[Path, bytes | None]:
        return {path: read_bytes(path) if path.exists() else None for path in self._paths}

    def _write(self, new: Mapping[Path, bytes | None], by: str, *, is_undo: bool) -> str:
        old = self._contents()
        edit = Edit(
            at=datetime.now(UTC),
            by=by,
            is_undo=is_undo,
            base=_revision(old),
            revision=_revision({**old, **new}),
            before={path.name: old[path] for path in new},
        )
        journal.write_together(self._home.config_journal, {**new, self._home.last_rules_edit: to_json(edit)})
        return edit.revision


def _tidy(text: str) -> str:
    """A browser sends Windows' line ends."""
    return text.replace("\r\n", "\n").rstrip() + "\n"


def _revision(contents: Mapping[Path, bytes | None]) -> str:
    return fingerprint(*(content and hashlib.sha256(content).hexdigest() for content in contents.values()))


def _still(revision: str, base: str) -> None:
    if revision != base:
        raise EditedMeanwhile("Nothing was saved: the rules or interests have been changed since you began.")
