"""The few words that make the same wording tell other news: a beta, a "not", a recall, a retraction."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from signaldesk.core.text import CJK, fold

Kind = Literal["stages", "negations", "reversals", "corrections"]

# Texts come as they were written or as spaced words, so only the spaces between Latin words are kept.
_BETWEEN = re.compile(r"[\W_]+")
_BESIDE_CJK = re.compile(rf"(?<=[{CJK}]) | (?=[{CJK}])")


@cache
def _pattern(kind: Kind) -> re.Pattern[str]:
    cues = tomllib.loads(files(__package__).joinpath("turns.toml").read_text("utf-8"))[kind]
    latin, chinese = ("|".join(cue.strip() for cue in cues[language].split(",")) for language in ("en", "zh"))
    return re.compile(f"(?<![a-z])(?:{latin})(?![a-z])|{chinese}")


def found(kind: Kind, text: str) -> list[str]:
    return _pattern(kind).findall(_BESIDE_CJK.sub("", _BETWEEN.sub(" ", fold(text))))


def differ(one: str, other: str) -> bool:
    """Whether two wordings of one thing name different stages, or only one negates or reverses it."""
    return (
        stages_differ(one, other)
        or len(found("negations", one)) != len(found("negations", other))
        or is_reversal(one) != is_reversal(other)
    )


def stages_differ(one: str, other: str) -> bool:
    return set(found("stages", one)) != set(found("stages", other))


def is_reversal(text: str) -> bool:
    return bool(found("reversals", text) or found("corrections", text))
