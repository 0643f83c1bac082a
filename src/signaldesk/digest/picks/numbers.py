"""Story numbers as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from signaldesk.core.errors import InputError
from signaldesk.core.text import fold, one_line

MOST = 200
_NUMERAL = "[0-9]{1,6}|[一二两三四五六七八九十百零]{1,6}"
# Normalised as they stand, ①③ would read as 13.
_ENCLOSED = re.compile("[\u2460-\u249b\u2776-\u2793]")
_DECORATION = re.compile(r"[第条篇个号项#()\[\]【】\ufe0f]|\bno\.|\.(?!\d)")
_RANGE = re.compile(r"(?:(?<!\s)\s++)?(?:[-–—~〜到至]+|\bto\b)\s*")
_SEPARATOR = re.compile(r"[\s,、;。/+&和与及跟\u20e3]+|\band\b")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_DIGITS, _BETWEEN = "一二两三四五六七八九十", "(?:[ ,、和与及跟到至~&-]|and|to)"
_NO_PLACE = re.compile(rf"一[下起并]|[这那共][{_DIGITS}\d几]+[条篇个]")
# The 5 of GPT-5, or of 5个技巧, is part of a subject.
_ONE = rf"(?:第 ?(?:\d++|[{_DIGITS}]++) ?[条篇个]?|#?\d++[条篇号]?|[{_DIGITS}]++[条篇]?(?![一-鿿]))"
_RUN = re.compile(
    rf"(?<![a-z.\d-]){_ONE}(?:{_BETWEEN}*+{_ONE})*+(?![a-z\d]|\.\d| ?[个种款年月日万千亿秒分天周块元次人页倍%])"
)
# With these, the numbers may be another day's, a subject's, or those to leave out or take back.
_UNSURE = re.compile(
    r"\d[月日]|前天|上周|周[一二三四五六日]|除了|取消|撤销|不|别|倒数|最后|那[篇条]|关于|\b(?:except|not|don.t|undo|never|last|about)\b"
)


def within(sentence: str) -> list[int]:
    """The numbers that a request names. None, unless it names them plainly."""
    text = re.sub("|".join(_ORDINALS), lambda word: f"{_ORDINALS.index(word[0]) + 1} ", _folded(sentence[:500]))
    text = re.sub(rf"(?:前|top )([\d{_DIGITS}]+)", r"1-第\1", _NO_PLACE.sub(" ", text))
    runs = _RUN.findall(text)
    with suppress(InputError):
        return parse(runs[0]) if len(runs) == 1 and not _UNSURE.search(text) else []
    return []


def parse(given: str | Iterable[str | int]) -> list[int]:
    """`1 3`, `1，3`, `2-4`, `#1`, `第一条和第3条`. Each number once, in the order given."""
    typed = given if isinstance(given, str) else " ".join(map(str, given))
    text = _folded(typed)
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


def _folded(text: str) -> str:
    return fold(_ENCLOSED.sub(lambda found: f" {unicodedata.numeric(found[0]):.0f} ", text))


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
