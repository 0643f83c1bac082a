"""The word lists of the extractive summariser."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from signaldesk.core.settings import Language
from signaldesk.reader.models import Category


@dataclass(frozen=True)
class Topic:
    names: dict[Language, str]
    cues: list[str]


@dataclass(frozen=True)
class Lexicon:
    stop_words: frozenset[str]
    promotion: list[str]
    categories: dict[Category, list[str]]
    topics: list[Topic]


@cache
def lexicon() -> Lexicon:
    data = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))

    def cues(words: str) -> list[str]:
        return [cue.replace("_", " ") for cue in words.split()]

    return Lexicon(
        stop_words=frozenset(data["stop_words"].split()),
        promotion=cues(data["promotion"]),
        categories={name: cues(words) for name, words in data["categories"].items()},
        topics=[Topic({"zh": topic["zh"], "en": topic["en"]}, cues(topic["cues"])) for topic in data["topics"]],
    )
