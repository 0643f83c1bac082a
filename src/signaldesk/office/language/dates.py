"""Deadlines as people type them. A period stands for its end: 下周 is that Friday, and 3月 the 31st.

Date libraries read 下周五 as a Monday and 3月底 as last March, since they look for moments, not deadlines.
"""

import math
import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import lru_cache

from dateutil.relativedelta import relativedelta

from signaldesk.office.language.numbers import NUMBER, Found, number

_Match = re.Match[str]
_N = r"(?:(?<![\d.])\d{1,2}|[一二三四五六七八九十廿]{1,3})"
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<month>(?:jan|febr)uary|march|april|june|july|august|(?:septem|octo|novem|decem)ber|sept|"
    + "|".join(_MONTHS)
    + r")\b"
)
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_YEAR = r"(?:(?P<year>20\d\d|今|明)年\s?)?"
_PART = r"(?P<part>底|末|初|中旬|中(?![台心文])|上旬|下旬)"
_DAY_OF = {"初": 5, "上旬": 10, "中": 15, "中旬": 20, "early": 10, "start": 5, "beginning": 5, "mid": 15, "middle": 15}
_DAYS_AHEAD = {
    "今天": 0,
    "今日": 0,
    "今晚": 0,
    "today": 0,
    "tonight": 0,
    "eod": 0,
    "明天": 1,
    "明日": 1,
    "tomorrow": 1,
    "后天": 2,
    "大后天": 3,
}
_FEASTS = {"元旦": (1, 1), "五一": (5, 1), "国庆": (10, 1), "双十一": (11, 11), "双11": (11, 11)}
_SPAN = (
    rf"(?P<count>{NUMBER}|半)\s?个?(?P<half>半)?\s?"
    r"(?P<unit>工作日|天|周|星期|礼拜|(?<=[个半])月|年|(?:working |business )?days?\b|weeks?\b|months?\b)"
)
_SHIFT = re.compile(
    r"(?:(?P<earlier>提前|往前[挪提调])|推迟|延[后期迟长]|顺延|推后|往后[推挪延]|再[给加]|"
    rf"(?:push|postpone|delay|extend)\w*\b.{{0,60}}?)\s?{_SPAN}",
    re.I,
)
_LEAD = re.compile(
    r"(?:(?:截止(?:日期|时间)?|期限|交期|工期|周期|最[晚迟]|希望|争取|要求|需要|计划|赶?在|要|\b(?:deadline|ddl|due|by|before|until|for|the))"
    r"(?:\s?(?:是|为|到|[:：]|is\b))?\s?)+$",
    re.I,
)
_TAIL = re.compile(
    r"\s?(?:[之以]?[前内]|为止|左右)?(?:必须|得|就?要|能)?(?:上线|完成|搞定|交付|做完|发布|截止|到期|交)?"
)
_A_START = re.compile(r"\s?就?(?:开始|启动|开工|起)")


def _whole(text: str) -> int:
    return int(number(text))


def _year(match: _Match, today: date) -> int | None:
    given = match.groupdict().get("year")
    return None if not given else int(given) if given.isdigit() else today.year + (given == "明")


def _ahead(match: _Match) -> int:
    """How many periods on: 下下周 is two."""
    said = (match.groupdict().get("ahead") or "").lower()
    return said.count("下") + ("next" in said)


def _in_month(first: date, match: _Match) -> date:
    day, part = match.groupdict().get("day"), (match.groupdict().get("part") or "").lower()
    return first.replace(day=_whole(day)) if day else first + relativedelta(day=_DAY_OF.get(part, 31))


def _upcoming(match: _Match, today: date, in_year: Callable[[int], date]) -> date:
    """With no year, a date that has just passed is meant as it stands. An older one is next year's."""
    found = in_year((year := _year(match, today)) or today.year)
    return found if year or (today - found).days < 31 else in_year(today.year + 1)


def _named_month(match: _Match, today: date) -> date:
    name = match["month"].lower()
    month = _MONTHS.index(name[:3]) + 1 if name[:3] in _MONTHS else _whole(name)
    return _upcoming(match, today, lambda year: _in_month(date(year, month, 1), match))


def _near_month(match: _Match, today: date) -> date:
    found = _in_month(today + relativedelta(months=_ahead(match), day=1), match)
    return (
        found
        if found >= today or match.groupdict().get("ahead")
        else _in_month(today + relativedelta(months=1, day=1), match)
    )


def _quarter(match: _Match, today: date) -> date:
    if not (given := match.groupdict().get("quarter")):
        return today + relativedelta(months=-today.month % 3 + 3 * _ahead(match), day=31)
    return _upcoming(match, today, lambda year: date(year, 3 * _whole(given), 1) + relativedelta(day=31))


def _half_year(match: _Match, today: date) -> date:
    month, day = (6, 30) if re.search("上半|中", match[0]) else (1, 31) if "初" in match[0] else (12, 31)
    return _upcoming(match, today, lambda year: date(year, month, day))


def _weekday(match: _Match, today: date) -> date:
    name = (match.groupdict().get("weekday") or "五").lower()
    day = _WEEKDAYS.index(name[:3]) if name[:3] in _WEEKDAYS else 6 if name in "日天末" else _whole(name) - 1
    found = today + timedelta(days=day - today.weekday(), weeks=_ahead(match))
    if found >= today:
        return found
    return found + timedelta(weeks=1) if match.groupdict().get("weekday") else today  # 本周, said on a Saturday


def _feast(match: _Match, today: date) -> date:
    return _upcoming(match, today, lambda year: date(year, *_FEASTS[match["feast"]])) - timedelta(days=1)


def _after(match: _Match, start: date, direction: int = 1) -> date:
    count, unit = number(match["count"]) + 0.5 * bool(match["half"]), match["unit"].lower()
    if unit.startswith(("工作日", "working", "business")):
        return add_workdays(start, direction * math.ceil(count))
    if unit.startswith(("月", "month", "年")):
        months = count * (12 if unit == "年" else 1)
        return start + direction * relativedelta(months=int(months), days=round(months % 1 * 30))
    return start + direction * timedelta(days=math.ceil(count * (1 if unit.startswith(("天", "day")) else 7)))


_FORMS: list[tuple[re.Pattern[str], Callable[[_Match, date], date]]] = [
    (re.compile(pattern, re.I), read)
    for pattern, read in (
        (r"(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)", _named_month),
        (
            rf"{_YEAR}(?P<month>{_N})(?:(?<=\d)(?<![本号期批版v]\d)\s)?月份?\s?(?:{_PART}|(?P<day>{_N})\s?(?:[日号]|(?![\d.万wk千个人])))?",
            _named_month,
        ),
        (r"(?<![\d./])(?P<month>\d\d?)[/.-](?P<day>\d\d?)(?=\s?(?:[日号]|之?前))[日号]?", _named_month),
        (r"(?<![^\s，,])(?P<month>\d\d?)[/.](?P<day>\d\d)(?=\s?(?:上线|截止|交付))", _named_month),
        (r"(?:(?<=by )|(?<=due )|(?<=to )|(?<=[到止]))(?P<month>\d\d?)/(?P<day>\d\d?)(?![\d/])", _named_month),
        (rf"\b{_MONTH}\.? (?P<day>\d\d?)(?:st|nd|rd|th)?\b(?:,? (?P<year>20\d\d))?", _named_month),
        (rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?{_MONTH}(?:,? (?P<year>20\d\d))?", _named_month),
        (
            r"\b(?P<part>end|early|start|beginning|middle|mid|late|by|in|to|before|due)(?: of)?[ -]"
            rf"{_MONTH}(?!\.? \d\d?(?:st|nd|rd|th)?\b)(?: (?P<year>20\d\d))?",
            _named_month,
        ),
        (rf"(?P<ahead>本|这|下下?)个?月(?:{_PART}|(?P<day>{_N})[日号])?", _near_month),
        (rf"月{_PART}|(?<![第#])(?P<day>{_N})号(?![任方信线楼])", _near_month),
        (r"\b(?:(?:end of )?(?P<ahead>this|next) month|end of (?:the )?month|month[ -]end|eom)\b", _near_month),
        (
            rf"{_YEAR}(?:(?:end of )?(?<![a-z])q|第(?=.季))?"
            r"(?P<quarter>(?<=q)[1-4](?!\d)|[1-4一二三四](?=季度))(?:季度)?[底末]?",
            _quarter,
        ),
        (
            r"(?P<ahead>本|这个?|下个?|(?:end of )?(?:this|next) |end of (?:the )?)(?:季度[底末]?|quarter)|季度?末",
            _quarter,
        ),
        (
            rf"{_YEAR}(?:年[底末内中初]|[上下]半年|(?<=年)[底末内初])"
            r"|\b(?:end of (?:the |this )?year|year[ -]end|eoy)\b",
            _half_year,
        ),
        (r"(?P<ahead>本|这|(?<!一)下下?)个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天末1-7])?(?![报会])", _weekday),
        (r"(?<![每上])(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天末])", _weekday),
        (
            r"\b(?:(?P<ahead>this|next) )?(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day|fri|thu|tue)\b",
            _weekday,
        ),
        (r"\b(?:(?:end of )?(?P<ahead>this|next) week|end of (?:the )?week|eow)\b", _weekday),
        (
            rf"(?<![a-z])(?:{'|'.join(_DAYS_AHEAD)})(?![a-z])",
            lambda m, today: today + timedelta(_DAYS_AHEAD[m[0].lower()]),
        ),
        (rf"(?P<feast>{'|'.join(_FEASTS)})节?(?=之?前)", _feast),
        (rf"{_SPAN}(?:时间)?(?:[之以]?[内后]|(?=左右|[就要能]?(?:搞定|完成|上线|交付|做完)))", _after),
        (rf"(?:\b(?:with)?in |工期|周期|为期|给|(?<=改[成为到]))\s?{_SPAN}", _after),
    )
]


def find_deadline(text: str, today: date) -> Found[date] | None:
    """Of several, one that is called a deadline, and then the last. Its span takes in words such as 前上线."""
    readings = []
    for pattern, read in _FORMS:
        for match in pattern.finditer(text):
            try:
                readings.append((match.start(), match.end(), read(match, today)))
            except (ValueError, OverflowError):
                readings.append((match.start(), match.end(), date.min))  # 2月30日 must not be read as 30号
    found, reached = [], 0
    for start, end, day in sorted(readings, key=lambda reading: (reading[0], -reading[1])):
        is_inside, reached = start < reached, max(reached, end)
        if (
            is_inside
            or day == date.min
            or _A_START.match(text, end)
            or text[:start].lower().endswith(("starting ", "from "))
        ):
            continue
        lead, tail = _LEAD.search(text, max(0, start - 30), start), _TAIL.match(text, end)
        called = bool(lead or (tail and tail[0].strip()))
        found.append((called, start, Found(day, lead.start() if lead else start, tail.end() if tail else end)))
    return max(found, key=lambda entry: entry[:2])[2] if found else None


def find_shift(text: str, start: date) -> Found[date] | None:
    """推迟两天, counted from the date that is to move."""
    match = _SHIFT.search(text)
    try:
        return match and Found(
            _after(match, start, -1 if match["earlier"] else 1),
            match.start("count" if match[0][0].isascii() else 0),
            match.end(),
        )
    except (ValueError, OverflowError):
        return None


def add_workdays(start: date, count: int) -> date:
    """Mondays to Fridays, not counting `start`."""
    step = timedelta(days=1 if count > 0 else -1)
    weeks = max(abs(count) - 1, 0) // 5
    day, left = start + 7 * weeks * step, abs(count) - 5 * weeks
    while left:
        day += step
        left -= day.weekday() < 5
    return day


@lru_cache(maxsize=4096)
def workdays(start: date, end: date) -> int:
    """How many there are after `start`, up to and with `end`."""
    weeks, days = divmod(max((end - start).days, 0), 7)
    return 5 * weeks + sum((start.weekday() + offset) % 7 < 5 for offset in range(1, days + 1))
