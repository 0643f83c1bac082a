"""The reader's use of the rule engine: its facts, the user's context and the default rules."""

import difflib
import json
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from signaldesk.core.errors import InputError, field_faults
from signaldesk.core.files import read_json
from signaldesk.core.home import Home
from signaldesk.core.settings import Language
from signaldesk.reader.extraction.quality import is_trivial
from signaldesk.reader.models import Article, Item, Summarized, Summary
from signaldesk.rules import engine
from signaldesk.rules.checking import fields_of, parse_rules
from signaldesk.rules.models import FilterDecisionResult, Rule


def split_terms(value: object) -> object:
    """A list of terms, also when it was typed as one string."""
    if isinstance(value, str):
        return [term for part in re.split("[,，、;；\n]", value) if (term := part.strip())]
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return [term.strip() for part in value for term in re.split("[，、]", part)]
    return [] if value is None else value


Terms = Annotated[list[str], BeforeValidator(split_terms)]


class Context(BaseModel):
    """The user's preferences. Keys of their own are kept, for rules of their own."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    interest_topics: Terms = []
    interest_keywords: Terms = []
    source_tags: Terms = []
    watch_terms: Terms = []

    @model_validator(mode="after")
    def _no_misspelt_key(self) -> "Context":
        for key in self.model_extra or {}:
            shortened = key.lower() in ("interests", "topics", "keywords")
            if near := difflib.get_close_matches(
                key.lower(), Context.model_fields, n=1, cutoff=0 if shortened else 0.88
            ):
                raise ValueError(f"unknown key '{key}'. Did you mean '{near[0]}'?")
        return self


class FilterInput(BaseModel):
    item: Item | None = None
    article: Article | None = None
    summary: Summary | None = None
    context: Context = Context()


_FIELDS = fields_of(FilterInput)
# We fill in a summary's title and url ourselves, so those are known before any call.
_FROM_THE_MODEL = frozenset(name for name in _FIELDS if name.startswith("summary")) - {"summary.title", "summary.url"}
_FROM_THE_TEXT = frozenset(name for name in _FIELDS if name.startswith(("summary", "article", "item.content_html")))


def load_context(home: Home, given: dict[str, Any] | Path | None = None) -> Context:
    """The context given, else the personal one. The watch list joins either."""
    source = given if given is not None else home.context if home.context.exists() else {}
    try:
        context = Context.model_validate(read_json(source) if isinstance(source, Path) else source)
    except ValidationError as error:
        raise InputError(f"{source if isinstance(source, Path) else 'context'}: {field_faults(error)}") from None
    if home.watchlist.exists():
        context.watch_terms = list(dict.fromkeys(context.watch_terms + _watched_terms(home.watchlist)))
    return context


def _watched_terms(path: Path) -> list[str]:
    data = read_json(path)
    entries = data.get("terms") if isinstance(data, dict) else data
    if isinstance(entries, list):
        terms: list[Any] = [entry.get("term") if isinstance(entry, dict) else entry for entry in entries]
        if all(isinstance(term, str) for term in terms):
            return terms
    raise InputError(f'{path}: expected {{"terms": ["a term", "another"]}}.')


def default_rules(language: Language) -> list[dict[str, Any]]:
    rules: list[dict[str, Any]] = json.loads(files(__package__).joinpath("default_rules.json").read_bytes())
    for rule in rules:
        rule["action"]["reason"] = rule["action"]["reason"][language]
    return rules


def load_rules(home: Home, language: Language, context: Context, path: Path | None = None) -> list[Rule]:
    fields = _FIELDS | {f"context.{key}": object for key in context.model_extra or {}}
    if path is None and not home.rules.exists():
        return parse_rules(default_rules(language), fields, "the default rules")
    return parse_rules(read_json(path or home.rules), fields, str(path or home.rules))


def decide(rules: Sequence[Rule], facts: FilterInput) -> FilterDecisionResult:
    return engine.decide(rules, facts.model_dump())


def needs_summary(rules: Sequence[Rule], item: Item, article: Article, context: Context) -> bool:
    """False when there is nothing to read, or the rules drop the item whatever its summary says."""
    facts = _without_summary(item, article, context)
    nothing_to_read = not article.text or (article.fetch_error is not None and is_trivial(article.text))
    return not nothing_to_read and not engine.drops_regardless(rules, facts, _FROM_THE_MODEL)


def drops_unread(rules: Sequence[Rule], item: Item, context: Context) -> bool:
    """Whether the rules drop the item on its source, title or address alone."""
    return engine.drops_regardless(rules, FilterInput(item=item, context=context).model_dump(), _FROM_THE_TEXT)


def judge(
    rules: Sequence[Rule], item: Item, article: Article, result: Summarized, context: Context
) -> FilterDecisionResult:
    if result.error:
        return FilterDecisionResult(
            decision="review",
            matched_rules=[],
            reasons=[result.error],
            labels=["summary-failed"],
            priority=0,
            matches=[],
        )
    if result.summary is None:
        return engine.decide(rules, _without_summary(item, article, context))
    return decide(rules, FilterInput(item=item, article=article, summary=result.summary, context=context))


def _without_summary(item: Item, article: Article, context: Context) -> dict[str, Any]:
    facts = FilterInput(item=item, article=article, context=context).model_dump()
    return facts | {"summary": {"title": article.title, "url": article.url}}


class CheckedRules(BaseModel):
    """The enabled rules, in the order they run."""

    rules: list[Rule]

    @classmethod
    def of(cls, rules: Sequence[Rule]) -> "CheckedRules":
        return cls(rules=engine.in_order(rules))
