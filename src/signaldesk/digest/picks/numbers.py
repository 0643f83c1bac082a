"""Story numbers as people type them."""

import re
import unicodedata
from collections.abc import Iterable

from signaldesk.core.errors import InputError
from signaldesk.core.text import fold, one_line

MOST = 200
_NUMERAL = "[0-9]{1,6}|[一二两三四五六七八九十百零]{1,6}"
# Normalised as they stand, ①③ would read as 13.
_ENCLOSED = re.compile("[\u2460-\u249b\u2776-\u2793]")
_DECORATION = re.compile(r"[第条篇个号项#()\[\]【】\ufe0f]|\bno\.|\.(?!\d)")
_RANGE = re.compile(r"\s*(?:[-–—~〜到至]+|\bto\b)\s*")
_SEPARATOR = re.compile(r"[\s,、;。/+&和与及跟\u20e3]+|\band\b")


def parse(given: str | Iterable[str | int]) -> list[int]:
    """`1 3`, `1，3`, `2-4`, `#1`, `第一条和第3条`. Each number once, in the order given."""
    typed = given if isinstance(given, str) else " ".join(map(str, given))
    text = fold(_ENCLOSED.sub(lambda found: f" {unicodedata.numeric(found[0]):.0f} ", typed))
    numbers: dict[int, None] = {}
    try:
        for word in filter(None, _SEPARATOR.split(_RANGE.sub("-", _DECORATION.sub(" ", text)))):
            numbers |= dict.fromkeys(_span(word)[: MOST + 1])
            if len(numbers) > MOST:
                raise InputError(f"At most {MOST} stories can be named at once.")
    except ValueError:
        numbers = {}
    if not numbers:
        raise InputError(f"Cannot read '{one_line(typed, 60)}' as story numbers. Give them like 1 3, or 2-4.")
    return list(numbers)


def _span(word: str) -> range:
    ends = re.fullmatch(f"({_NUMERAL})(?:-({_NUMERAL}))?", word)
    if not ends or not (span := range(_value(ends[1]), _value(ends[2] or ends[1]) + 1)):
        raise ValueError(word)
    return span


def _value(numeral: str) -> int:
    if numeral.isascii():
        return int(numeral)
    import cn2an

    return int(cn2an.cn2an(numeral, "strict"))
