"""`init --from`: another reader folder's configs, prompts and term history. That folder is only read."""

from collections.abc import Callable
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from signaldesk.app import App
from signaldesk.core.errors import InputError, validated
from signaldesk.core.files import read_json, read_text, write_atomically
from signaldesk.core.home import Home
from signaldesk.core.settings import Language
from signaldesk.reader import filtering
from signaldesk.reader.summaries.by_model import load_instructions
from signaldesk.setup import defaults
from signaldesk.terms import configs, history
from signaldesk.terms.index import Index


class BroughtOver(BaseModel):
    files: list[str]
    term_days: int
    # Each names a file, and why it stayed behind.
    left_behind: list[str]
    unused_policy_keys: list[str] = []


def bring_over(app: App, folder: Path) -> BroughtOver:
    home, source = app.home, Home(folder)
    if folder.resolve() == home.root.resolve():
        raise InputError(f"{folder} is the home itself.")
    found = [
        path for pattern in ("configs/**/*", "outputs/prompts/**/*") for path in folder.glob(pattern) if path.is_file()
    ]
    if not found and not source.term_index.is_dir():
        raise InputError(f"{folder} is not a reader folder: it has no configs, outputs/prompts or data/term_index.")
    result = BroughtOver(files=[], term_days=0, left_behind=[])
    checks = _checks(home, app.settings().signaldesk_language)
    untouched = [defaults.editable(home, language) for language in get_args(Language)]
    # The rules come last, since they may name keys of the context.
    for path in sorted(
        (path for path in found if not path.name.startswith(".")), key=lambda path: (path == source.rules, path)
    ):
        name = path.relative_to(folder).as_posix()
        target = home.root / name
        try:
            checks.get(target, _readable)(path)
            content = read_text(path).encode()
            if target.exists() and read_text(target).encode() not in (
                content,
                *(files.get(target) for files in untouched),
            ):
                raise InputError(f"{path}: the home has its own {name}, which was kept. Merge the two by hand.")
            write_atomically(target, content)
            result.files.append(name)
        except InputError as error:
            result.left_behind.append(str(error) if str(path) in str(error) else f"{path}: {error}")
    if home.cleanup_policy.relative_to(home.root).as_posix() in result.files:
        result.unused_policy_keys = list(configs.policy(home.cleanup_policy).model_extra or ())
    _term_history(app, source, result)
    return result


def _checks(home: Home, language: Language) -> dict[Path, Callable[[Path], object]]:
    """A file that would stop every run is not brought over."""
    return {
        home.context: lambda path: validated(filtering.Context, read_json(path), path),
        home.rules: lambda path: filtering.load_criteria(home, language, rules=path),
        home.aliases: lambda path: configs.vocabulary_of(configs.AliasFile(path), configs.stopwords(home.stopwords)),
        home.stopwords: lambda path: configs.stopwords(path).terms(),
        home.watchlist: lambda path: configs.watchlist(path).terms(),
        home.cleanup_policy: configs.policy,
        home.change_log: configs.change_log,
        home.summary_prompt: lambda path: load_instructions(home, language, path),
        home.note_prompt: lambda path: load_instructions(home, language, path),
    }


def _readable(path: Path) -> None:
    if path.suffix.lower() == ".json":
        read_json(path)
    elif path.suffix.lower() not in (".txt", ".md"):
        raise InputError(f"{path} is not a kind of file that Signaldesk uses.")


def _term_history(app: App, source: Home, result: BroughtOver) -> None:
    """The totals are rebuilt from the days, and read only where there are no days."""
    days, faults = history.read_days(
        path for path in source.term_index.glob("daily/*") if not path.name.startswith(".")
    )
    if not days and (totals := source.term_index / "term_stats.json").exists():
        try:
            days = history.read_totals(totals)
        except InputError as error:
            faults.append(str(error))
    if days:
        Index(app.db, app.home, configs.load_vocabulary(app.home)).refresh(days)
    result.term_days = len(days)
    result.left_behind += faults
