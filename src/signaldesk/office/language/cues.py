"""The cues of `cues.toml`, compiled on first use."""

import re
import tomllib
from functools import cache
from importlib.resources import files

# Atomic: beside Chinese both sides hold, and each repeated word would then double the ways to try.
_BOUNDARY = r"(?>(?<![a-z])|(?![a-z]))"  # \b would take 的 and the a of 的api for one word


@cache
def _table() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))


def whole_words(pattern: str) -> str:
    return f"(?:{_BOUNDARY}(?:{pattern}){_BOUNDARY})"


def _expand(pattern: str) -> str:
    def alternatives(name: re.Match[str]) -> str:
        return whole_words(_expand("|".join(_table()[name[1]])))

    return re.sub(r"(?<!\?P)<([a-z_]+)>", alternatives, pattern)


@cache
def cue(pattern: str) -> re.Pattern[str]:
    """A regular expression in which <name> stands for a cue."""
    return re.compile(_expand(pattern), re.I)


def compile_all() -> None:
    for name in _table():
        cue(f"<{name}>")


def has(name: str, text: str) -> bool:
    return cue(f"<{name}>").search(text) is not None


def rest(text: str, *names: str) -> str:
    """What is left of the text once these cues, and punctuation, are taken out."""
    left = list(text)
    for name in names:  # each on the whole text, since one may have 刚 where another has 刚才
        for match in cue(f"<{name}>").finditer(text):
            left[match.start() : match.end()] = " " * len(match[0])
    return re.sub(r"[\W_]+", " ", "".join(left)).strip()
