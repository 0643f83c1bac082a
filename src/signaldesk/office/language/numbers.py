"""Numbers, money and effort as people type them: 二十, 8w, 1.5万, 3人天."""

import re
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T", covariant=True)

HOURS_A_DAY = 8
_ENGLISH = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
CHINESE = "[零〇一二两三四五六七八九十百千廿]{1,8}"
NUMBER = rf"(?:(?<![\d.])\d{{1,12}}(?:,\d{{3}})*(?:\.\d+)?|{CHINESE}|\b(?:{'|'.join(_ENGLISH)}|an?)\b)"
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F) if chr(code) not in ",;:?!()"} | {0x3000: 0x20}

_SCALES = {"亿": 1e8, "千万": 1e7, "百万": 1e6, "million": 1e6, "m": 1e6, "万": 1e4, "w": 1e4, "千": 1e3, "k": 1e3}
_MONEY = (
    rf"(?P<sign>[¥￥$€£]|rmb|cny|usd)?\s?(?P<number>{NUMBER})\s?(?:多?(?P<scale>{'|'.join(_SCALES)})(?![a-z]))?"
    r"(?P<tenths>(?<=万)[1-9一二两三四五六七八九](?![\d月天周个人号])千?)?\s?(?P<unit>元|块钱?|人民币|美[元金]|rmb|yuan|usd|dollars?)?"
)
_BUDGET = re.compile(
    r"(?P<label>(?:总?预算|经费|费用|成本|budget|cost|spend)[^\d¥￥$€£,，。;；零一二两三四五六七八九十]{0,14}?)?"
    + r"(?:\d{1,12}(?:\.\d{1,12})?\s?[-~～到至]\s?(?=\d))?"  # of a range, its upper end
    + _MONEY.replace("|an?)", ")")
    + r"(?P<after>\s?(?:以内|左右|上下)?的?\s?(?:预算|经费|budget)?)",
    re.I,
)
_COUNTED = re.compile(
    r"\s?(?:[个位名人条次单月天周年号日件台份下起些%]|用户|客户|会员|订单|数据|并发|屏|视频|users?|qps|dau|rows|weeks?|days?)",
    re.I,
)
_UNITS = {"人周": 5 * HOURS_A_DAY, "周": 5 * HOURS_A_DAY, "w": 5 * HOURS_A_DAY, "小时": 1, "工时": 1, "h": 1}
_EFFORT = re.compile(
    rf"(?:预计|估计|大概|大约|约|需要|工时|估时|about|estimated?|takes)?\s?(?P<number>{NUMBER}|半)\s?个?"
    r"(?P<unit>人[天日周]|小时|工时|天|周|(?:hours?|hrs?|h|days?|d|weeks?)(?![a-z]))(?!\s?(?:[之以]?[内后前]))",
    re.I,
)


@dataclass(frozen=True)
class Found(Generic[T]):
    value: T
    start: int
    end: int


def without(text: str, found: Found[object] | None) -> str:
    return f"{text[: found.start]}，{text[found.end :]}" if found else text


def narrow(text: str) -> str:
    """Full-width letters, digits and signs as ASCII. Chinese punctuation stays, and so does every position."""
    return text.translate(_NARROW)


def number(text: str) -> float:
    """Of what `NUMBER` matches. Raises `ValueError` for numerals that make no number."""
    text = text.lower()
    if text[0].isdigit():
        return float(text.replace(",", ""))
    if text.isascii():
        return _ENGLISH.index(text) + 1 if text in _ENGLISH else 1
    import cn2an

    return 0.5 if text == "半" else float(cn2an.cn2an(text, "smart"))


def amount(text: str) -> float:
    """A text that is nothing but a sum of money. Raises `ValueError`."""
    if (match := re.fullmatch(_MONEY, narrow(text).strip(), re.I)) is None:
        raise ValueError("write a sum such as 200000, 20万 or 8k")
    return _worth(match)


def find_budget(text: str) -> Found[float] | None:
    """The last sum that is called a budget, else the last that can only be money. 10万用户 is not."""
    found = []
    for match in _BUDGET.finditer(text):
        called = bool(match["label"]) or match["after"].lower().endswith(("预算", "经费", "budget"))
        scaled = match["scale"] or match["sign"] or match["unit"]
        sure = scaled or (called and match["number"][0].isdigit()) or (called and len(match["number"]) > 1)
        is_resolution = not called and not match["sign"] and re.fullmatch(r"\s?\d[km]\s?", match[0], re.I)
        if sure and not is_resolution and (match["unit"] or not _COUNTED.match(text, match.end("after"))):
            try:
                found.append((called, match.start(), Found(_worth(match), *match.span())))
            except ValueError:
                continue
    return max(found, key=lambda entry: entry[:2])[2] if found else None


def _worth(match: re.Match[str]) -> float:
    tenths = number(match["tenths"][0]) / 10 if match["tenths"] else 0
    return round((number(match["number"]) + tenths) * _SCALES.get((match["scale"] or "").lower(), 1), 2)


def find_effort(text: str) -> Found[float] | None:
    """In hours."""
    if (match := _EFFORT.search(text)) is None:
        return None
    unit = match["unit"].lower()
    try:
        return Found(
            number(match["number"]) * _UNITS.get(unit[0] if unit.isascii() else unit, HOURS_A_DAY), *match.span()
        )
    except ValueError:
        return None
