"""The reader's use of the rule engine: its facts, the user's context and the default rules."""

import difflib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from signaldesk.core.errors import InputError, validated
from signaldesk.core.files import parse_json, read_json, read_text
from signaldesk.core.home import Home
from signaldesk.core.settings import Language
from signaldesk.core.text import Terms
from signaldesk.reader.extraction.quality import is_trivial
from signaldesk.reader.models import Article, Item, Summarized, Summary
from signaldesk.rules import engine, packaged
from signaldesk.rules.checking import MAX_TERMS, FieldTypes, fields_of, parse_rules
from signaldesk.rules.models import FilterDecisionResult, Rule
from signaldesk.terms import configs
from signaldesk.terms.vocabulary import Vocabulary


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


class Criteria(BaseModel):
    """All that decides an article's fate."""

    rules: list[Rule]
    context: Context
    vocabulary: Vocabulary = Vocabulary()

    def tidy(self, summary: Summary | None) -> Summary | None:
        """The summary as rules see it: no stop words, and each term under its name and all its aliases."""
        if summary is None:
            return None
        words = self.vocabulary
        terms = {
            name: words.with_aliases(words.tidy(getattr(summary, name)).values()) for name in ("keywords", "topics")
        }
        return summary.model_copy(update=terms)


def load_criteria(
    home: Home,
    language: Language,
    *,
    context: dict[str, Any] | Path | None = None,
    rules: list[Any] | Path | None = None,
) -> Criteria:
    """The context and rules given, else the home's. The watch list joins either context."""
    vocabulary = configs.load_vocabulary(home)
    source = context if context is not None else home.context if home.context.exists() else {}
    preferences = validated(
        Context, *((read_json(source), source) if isinstance(source, Path) else (source, "context"))
    )
    for name, terms in preferences:
        if isinstance(terms, list) and len(terms) > MAX_TERMS:
            raise InputError(f"The context's {name} has more terms than the limit of {MAX_TERMS:,}.")
    preferences.watch_terms = preferences.watch_terms + configs.watchlist(home.watchlist).terms()
    for name in ("interest_topics", "interest_keywords", "watch_terms"):
        setattr(preferences, name, vocabulary.with_aliases(getattr(preferences, name)))
    return Criteria(rules=_load_rules(home, language, preferences, rules), context=preferences, vocabulary=vocabulary)


def field_names() -> list[str]:
    return [name for name, kind in _FIELDS.items() if kind is not dict]


def default_rules(language: Language) -> list[dict[str, Any]]:
    return packaged.in_language(files(__package__) / "default_rules.json", language)


def default_criteria(language: Language) -> Criteria:
    return Criteria(rules=parse_rules(default_rules(language), _FIELDS, "the default rules"), context=Context())


def _load_rules(home: Home, language: Language, context: Context, given: list[Any] | Path | None) -> list[Rule]:
    if given is None and not home.rules.exists():
        return default_criteria(language).rules
    source = home.rules if given is None else given
    if isinstance(source, Path):
        return read_rules(read_text(source), str(source), context)
    return parse_rules(source, _fields_with(context), "rules")


def read_rules(text: str, source: str, context: Context) -> list[Rule]:
    return parse_rules(parse_json(text, source), _fields_with(context), source, text)


def _fields_with(context: Context) -> FieldTypes:
    return _FIELDS | {f"context.{key}": object for key in context.model_extra or {}}


def decide(criteria: Criteria, summary: Summary, item: Item | None, article: Article | None) -> FilterDecisionResult:
    facts = FilterInput(item=item, article=article, summary=criteria.tidy(summary), context=criteria.context)
    return engine.decide(criteria.rules, facts.model_dump())


def needs_summary(criteria: Criteria, item: Item, article: Article) -> bool:
    """False when there is nothing to read, or the rules drop the item whatever its summary says."""
    facts = _without_summary(item, article, criteria.context)
    return has_text(article) and not engine.drops_regardless(criteria.rules, facts, _FROM_THE_MODEL)


def has_text(article: Article) -> bool:
    return bool(article.text) and not (article.fetch_error is not None and is_trivial(article.text))


def drops_unread(criteria: Criteria, item: Item) -> bool:
    """Whether the rules drop the item on its source, title or address alone."""
    facts = FilterInput(item=item, context=criteria.context).model_dump()
    return engine.drops_regardless(criteria.rules, facts, _FROM_THE_TEXT)


def judge(criteria: Criteria, item: Item, article: Article, result: Summarized) -> FilterDecisionResult:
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
        return engine.decide(criteria.rules, _without_summary(item, article, criteria.context))
    return decide(criteria, result.summary, item, article)


def _without_summary(item: Item, article: Article, context: Context) -> dict[str, Any]:
    facts = FilterInput(item=item, article=article, context=context).model_dump()
    return facts | {"summary": {"title": article.title, "url": article.url}}


class CheckedRules(BaseModel):
    """The enabled rules, in the order they run."""

    rules: list[Rule]

    @classmethod
    def of(cls, rules: Sequence[Rule]) -> "CheckedRules":
        return cls(rules=engine.in_order(rules))
