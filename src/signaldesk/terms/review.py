"""The use cases of a keyword review: index a payload, bundle, suggest, apply."""

from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from sqlalchemy import Connection

from signaldesk.core.db import Database
from signaldesk.core.errors import InputError, validated
from signaldesk.core.files import read_json, to_json, write_atomically
from signaldesk.core.home import Home
from signaldesk.core.settings import Language, Settings
from signaldesk.core.text import Terms, one_line, term_key
from signaldesk.terms import apply, bundle, configs, overview, store, suggestions
from signaldesk.terms.apply import Applied, Change
from signaldesk.terms.index import Index, Indexed
from signaldesk.terms.vocabulary import Vocabulary

# What feedback says of keywords. It is kept by the layer above.
Leanings = Callable[[Connection, Vocabulary], list[bundle.Leaning]]

_SUGGESTIONS = "term-cleanup-suggestions-{}.json"
_LONGEST_TERM = 100
_ANY_DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"


class _Candidate(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    item_id: Annotated[str, Field(min_length=1, validation_alias=AliasChoices("item_id", "candidate_id", "url"))]
    title: str = ""
    keywords: Terms = []


class _Payload(BaseModel):
    date: date
    candidates: list[_Candidate]


class Bundled(bundle.Bundle):
    path: str


class Suggested(suggestions.Suggestions):
    path: str
    markdown_path: str | None


class Review:
    def __init__(self, db: Database, home: Home, settings: Settings, leanings: Leanings) -> None:
        self._leanings = leanings
        self._db, self._home, self._language = db, home, settings.signaldesk_language
        self._now = datetime.now(settings.timezone)

    def index(self, path: Path, day: date | None) -> Indexed:
        data = read_json(path)
        payload = validated(_Payload, data | {"date": day} if day and isinstance(data, dict) else data, path)
        articles = [
            store.Keywords(
                one_line(c.item_id, 300), one_line(c.title, 300), [one_line(term, _LONGEST_TERM) for term in c.keywords]
            )
            for c in payload.candidates
        ]
        return Index(self._db, self._home, configs.load_vocabulary(self._home)).add(payload.date.isoformat(), articles)

    def bundle(self, days: int, top: int, output: Path | None) -> Bundled:
        vocabulary = configs.load_vocabulary(self._home)
        Index(self._db, self._home, vocabulary).refresh(strict=True)
        with self._db.reading() as conn:
            built = bundle.build(
                conn, self._home, vocabulary, self._now.date(), days, top, self._leanings(conn, vocabulary)
            )
        path = output or self._home.term_review / bundle.FILE
        for place in {path, self._home.term_review / bundle.FILE}:  # `suggest` takes the home's for the latest
            write_atomically(place, to_json(built))
        return Bundled(**dict(built), path=str(path.absolute()))

    def suggest(self, source: Path | None, output: Path | None, *, emit_markdown: bool) -> Suggested:
        source = source or self._home.term_review / bundle.FILE
        if not source.exists():
            raise InputError("There is no bundle yet. Make one with `signaldesk terms bundle`.")
        given = validated(bundle.Bundle, read_json(source), source)
        found = suggestions.suggest(given, self._language)
        path = (output or self._home.term_review / _SUGGESTIONS.format(self._now.date())).absolute()
        write_atomically(path, to_json(found))
        if output is None:
            self._prune()
        page = path.with_suffix(".md") if emit_markdown else None
        if page:
            write_atomically(page, suggestions.as_markdown(found, given.window, self._language).encode())
        return Suggested(**dict(found), path=str(path), markdown_path=str(page) if page else None)

    def apply(self, source: Path | None, accepted: apply.Accepted, *, dry_run: bool) -> apply.Applied:
        source = source or next(iter(self._suggestion_files()), None)
        vocabulary = configs.load_vocabulary(self._home)

        def indexed(term: str) -> str | None:
            if vocabulary.is_stopped(term):  # it was, until an earlier apply
                return term
            with self._db.reading() as conn:
                return next((row.term for row in store.totals(conn, [vocabulary.key(term)]).values()), None)

        applied = apply.apply(self._home, source, accepted, indexed, self._now, dry_run=dry_run)
        if not dry_run:
            Index(self._db, self._home, configs.load_vocabulary(self._home)).refresh()
        return applied

    def overview(self, days: int, language: Language) -> overview.Overview:
        """What a review would find now. Nothing is written."""
        vocabulary = configs.load_vocabulary(self._home)
        with self._db.reading() as conn:
            leanings = self._leanings(conn, vocabulary)
            return overview.build(conn, self._home, vocabulary, self._now.date(), days, leanings, language)

    def accept(self, change: Change, by: str) -> Applied:
        """Past counts are corrected by the next run: that takes too long for a server to hold the write lock."""
        _need(change.term)
        if change.kind == "alias":
            _need(change.canonical or "")
        elif change.canonical is not None:
            raise InputError("Only an alias stands for a name.")
        return apply.write(self._home, [change], self._now, {"by": by})

    def withdraw(self, change: Change, by: str) -> None:
        apply.withdraw(self._home, change, self._now, {"by": by})

    def set_rejected(self, term: str, rejected: bool, by: str) -> None:
        _need(term)
        apply.set_rejected(self._home, term, rejected, self._now, {"by": by})

    def _suggestion_files(self) -> list[Path]:
        """Newest first."""
        return sorted(self._home.term_review.glob(_SUGGESTIONS.format(_ANY_DAY)), reverse=True)

    def _prune(self) -> None:
        """The latest few stay, and those that were applied. Their Markdown is only ever a view."""
        log = configs.change_log(self._home.change_log).entries
        applied = {str(entry.get("suggestions")) for entry in log if isinstance(entry, dict)}
        keep = configs.policy(self._home.cleanup_policy).keep_suggestion_files
        for number, path in enumerate(self._suggestion_files()):
            path.with_suffix(".md").unlink(missing_ok=True)
            if number >= keep and path.name not in applied:
                path.unlink()


def _need(term: str) -> None:
    if not term_key(term) or len(term) > _LONGEST_TERM:
        raise InputError(f"Give a term of 1 to {_LONGEST_TERM} characters.")
