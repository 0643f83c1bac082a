"""Causes of failure, fit for a page.

They are raised and stored in English. One that `words.toml` knows is shown in the visitor's language, and any other
as it is. An address in one is cut to its host, since a private feed's key may stand anywhere in the rest.
"""

import re
from functools import cache

from signaldesk.clients.addresses import veiled
from signaldesk.core.settings import Language
from signaldesk.core.words import catalogue

_LONGEST = 800


def worded(text: str, language: Language) -> str:
    text = veiled(text)
    return text if language == "en" else "\n".join(_translated(line, language) for line in text.split("\n"))


def _translated(text: str, language: Language) -> str:
    for pattern, words in _patterns() if len(text) <= _LONGEST else ():
        if found := pattern.fullmatch(text):
            parts = found.groupdict().items()
            return words[language].format(**{k: _translated(v, language) if k[:5] == "cause" else v for k, v in parts})
    return text


@cache
def _patterns() -> list[tuple[re.Pattern[str], dict[Language, str]]]:
    return [(_pattern(words["en"]), words) for words in catalogue(__package__).values()]


def _pattern(english: str) -> re.Pattern[str]:
    """A message may come with its full stop or, as part of a longer one, without."""
    stop = "" if english.endswith("}") else r"\.?"
    return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(english.removesuffix("."))) + stop)
