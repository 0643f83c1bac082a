"""What each operator means. Text is compared without regard to case or width."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache

from signaldesk.core.text import CJK, fold, term_key
from signaldesk.rules.models import Operator

_LETTER = f"[^\\W_{CJK}]"  # of a script that puts spaces between its words


def _as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _key(value: object) -> object:
    if isinstance(value, str):
        return fold(value)
    if isinstance(value, list | tuple):
        return [_key(element) for element in value]
    return ("bool", value) if isinstance(value, bool) else value  # or true would equal 1


def _equal(actual: object, expected: object) -> bool:
    if isinstance(actual, datetime):
        return as_time(actual) == as_time(expected)
    return _key(actual) == _key(expected)


def _overlap(actual: object, expected: object) -> bool:
    wanted = [_key(element) for element in _as_list(expected)]
    return any(_key(element) in wanted for element in _as_list(actual)) or _lists_a_term(actual, _terms(expected))


def _lists_a_term(actual: object, terms: tuple[str, ...]) -> bool:
    """A list holds terms, whose spacing and hyphens do not count either."""
    listed = actual if isinstance(actual, list | tuple) else ()
    return not _term_keys(terms).isdisjoint(term_key(element) for element in listed if isinstance(element, str))


@lru_cache(maxsize=1024)
def _term_keys(terms: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(term_key, terms))


def _contains(actual: object, expected: object) -> bool:
    if not isinstance(actual, str):
        return isinstance(actual, list | tuple) and _overlap(actual, expected)
    text = fold(actual)
    return any(term in text for term in _terms(expected))


def mentions(actual: object, expected: object) -> bool:
    """Whole words: "AI" is in "用AI写" but not in "said", and "C" is not in "C++"."""
    terms = _terms(expected)
    texts = (fold(text) for text in _as_list(actual) if isinstance(text, str))
    return bool(terms) and (any(map(_pattern(terms).search, texts)) or _lists_a_term(actual, terms))


def _terms(expected: object) -> tuple[str, ...]:
    return tuple(folded for term in _as_list(expected) if isinstance(term, str) and (folded := fold(term)))


@lru_cache(maxsize=1024)
def _pattern(terms: tuple[str, ...]) -> re.Pattern[str]:
    def whole(term: str) -> str:
        # Writers differ on whether a space goes between Chinese and Latin letters.
        spaced = re.sub(f"(?<=[{CJK}]) ?(?={_LETTER})|(?<={_LETTER}) ?(?=[{CJK}])", "\0", term)
        spaced = re.sub(r"(?<=[^\W\d])[ -](?=\w)|(?<=\d)[ -](?=[^\W\d])", "\0", spaced)  # and on AI-Agent
        body = "[ -]?".join(map(re.escape, spaced.split("\0")))
        before = f"(?<!{_LETTER})" if re.match(_LETTER, term) else ""
        after = rf"(?!{_LETTER}|\+\+)" if re.match(_LETTER, term[-1]) else ""
        return before + body + after + ("(?!#)" if len(term) == 1 else "")

    return re.compile("|".join(map(whole, terms)))


def as_time(value: object) -> datetime | None:
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            return None
    return value.replace(tzinfo=value.tzinfo or UTC) if isinstance(value, datetime) else None


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _at_least(larger: object, smaller: object) -> bool:
    if is_number(larger) and is_number(smaller):
        return larger >= smaller  # type: ignore[operator, no-any-return]
    later, earlier = as_time(larger), as_time(smaller)
    return later is not None and earlier is not None and later >= earlier


# `exists` is the engine's own, being the only one that sees a missing field.
OPERATORS: dict[Operator, Callable[[object, object], bool]] = {
    "eq": _equal,
    "ne": lambda actual, expected: not _equal(actual, expected),
    "in": _overlap,
    "not_in": lambda actual, expected: not _overlap(actual, expected),
    "overlap": _overlap,
    "contains": _contains,
    "mentions": mentions,
    "gte": _at_least,
    "lte": lambda actual, expected: _at_least(expected, actual),
}
