"""A cell as a field's value, and back. What cannot be read raises `ValueError`."""

import re
from contextlib import suppress
from datetime import date, time, timedelta
from typing import Any

from signaldesk.core.settings import Language
from signaldesk.core.text import CJK, fold
from signaldesk.office.language.numbers import HOURS_A_DAY, amount, find_effort
from signaldesk.office.sheets.vocabulary import EMPTY, MONEY, TIME, VALUES, Column, key

_WEEK = 5 * HOURS_A_DAY
_HOURS = {"estimate_hours", "weekly_hours"}
_NUMBERS = {*_HOURS, "hourly_cost", "budget", "spent", "amount", "max_project_budget", "max_active_projects"}
_DATES = {"deadline", "due_date", "start_date", "end_date"}
_PROSE = {"name", "title", "description", "note", "mitigation"}
_COMMAS = r"[,，、;；\n]"
_SEPARATORS = {
    # Between Latin letters, a slash or a space is part of the term: CI/CD, machine learning.
    "skills": rf"{_COMMAS}|\s[/／]\s|(?<=[{CJK}])\s*[/／]|[/／]\s*(?=[{CJK}])|(?<=[{CJK}])\s+(?=[{CJK}])",
    **dict.fromkeys(("keywords", "chat_ids", "approvers"), _COMMAS),
    **dict.fromkeys(("goals", "exclusions"), r"[;；\n]"),
}
_QUOTED = re.compile(r'\s*"((?:[^"]|"")+)"')
_QUANTITY = re.compile(r"(?:[¥$€£]|rmb|cny|usd)? ?(\d[\d,.' ]*(?:e[-+]?\d+)?)(\D*)")
_CLOCK = r"(?:[ t,]+(?:[上下]午 ?)?\d\d?:\d\d.*| ?\(?(?:周|星期).\)?)?"


def as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(getattr(cell, "value", cell))


def read(column: Column, cell: object, separator: str = "") -> Any:
    """None for an empty cell."""
    field, text = column.field, as_text(cell)
    if not isinstance(cell, str | int | float | date | time | timedelta):
        raise ValueError("the formula has failed")
    if field in _PROSE:
        return text or None
    if not text or key(text) in EMPTY:
        return None
    if field in _NUMBERS:
        # Where commas part the cells, as in our own exports, a point marks decimals.
        if separator != "," and isinstance(cell, str) and re.fullmatch(r"\D*[1-9]\d{0,2}\.\d{3}\D*", text):
            raise ValueError("the point may mark thousands or decimals; write it as 1200 or 1.2")
        if field in _HOURS and isinstance(cell, time | timedelta):  # typed as 7:30
            return cell.hour + cell.minute / 60 if isinstance(cell, time) else cell / timedelta(hours=1)
        return _quantity(column, fold(text))
    if field in _DATES:
        return _day(fold(text))
    if words := VALUES.get((column.kind, field)):
        if (meaning := words.read(re.sub(r"^\W+|\W+$", "", text))) is None:
            raise ValueError(f"write one of {words.choices()}")
        return meaning
    if field in _SEPARATORS:
        return _items(text, _SEPARATORS[field])
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(text)) else text


def write(column: Column, value: Any, language: Language) -> object:
    def whole(item: str, read_as: object) -> str:
        return item if read(column, item) == read_as and item[0] != '"' else '"' + item.replace('"', '""') + '"'

    if words := VALUES.get((column.kind, column.field)):
        return words.write(value, language)
    if isinstance(value, list):
        items = map(str, value) if column.field == "depends_on" else (whole(item, [item]) for item in value)
        return ("、" if language == "zh" else "; ").join(items)
    if isinstance(value, str) and column.field not in _PROSE:
        return whole(value, value)
    return "" if value is None else int(value) if isinstance(value, float) and value.is_integer() else value


def _items(text: str, separators: str) -> list[str]:
    """An item in double quotes stays whole."""
    items, start, boundary = list[str](), 0, re.compile(rf"{separators}|\Z")
    while start < len(text) and len(items) <= 100:
        quoted = _QUOTED.match(text, start)
        end = boundary.search(text, quoted.end() if quoted else start)
        assert end
        is_quoted = quoted and not text[quoted.end() : end.start()].strip()
        items += filter(
            None, [quoted[1].replace('""', '"') if quoted and is_quoted else text[start : end.start()].strip()]
        )
        start = end.end()
    return items


def _quantity(column: Column, text: str) -> float:
    """In hours, hours a week, money or money an hour. A cell's own unit overrules its header's."""
    value, own_unit = _with_unit(column.field, text)
    if column.field == "max_active_projects":
        return value
    scale, period = 1.0, None
    for unit in filter(None, (*column.units, own_unit)):
        upper, *lower = re.split("/|每|per", key(unit), maxsplit=1)
        size = (TIME if column.field in _HOURS else MONEY).read(upper)
        if column.field == "hourly_cost" and upper and not size and not lower:  # 成本(人天)
            upper, lower = "", [upper]
        has_period = column.field in ("weekly_hours", "hourly_cost")
        if (upper and not size) or (lower and lower[0] and not (has_period and TIME.read(lower[0]))):
            raise ValueError(f"the unit '{unit}' is not understood here")
        scale = float(size or scale)
        period = float(TIME.read(lower[0]) or 0) if lower else period
    if period == 0:
        raise ValueError("say in the header what time this is for, as in 工资(元/月) or Salary (per year)")
    factor = scale * (_WEEK if period and column.field == "weekly_hours" else 1) / (period or 1)
    return value if factor == 1 else round(value * factor, 2)


def _with_unit(field: str, text: str) -> tuple[float, str]:
    if match := _QUANTITY.fullmatch(text):
        digits = match[1].strip()
        for point, marks in ((".", ",' "), (",", ".' ")):
            if re.fullmatch(rf"(?:\d+|[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+)(?:[{point}]\d+)?(?:e[-+]?\d+)?", digits):
                return float(re.sub(f"[{marks}]", "", digits).replace(",", ".")), match[2].strip()
    if field not in _HOURS:
        return amount(text), "元"
    if (effort := find_effort(text)) and (effort.start, effort.end) == (0, len(text)):
        return effort.value, "h"
    raise ValueError("write a time such as 16, 16h or 2人天")


def _day(text: str) -> date:
    if re.fullmatch(r"[2-7]\d{4}(\.\d+)?", text):  # Excel's count of days
        return date(1899, 12, 30) + timedelta(int(float(text)))
    parts: list[int] = []
    if match := re.fullmatch(rf"(\d{{4}})(?: ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日号]?|(\d\d)(\d\d)){_CLOCK}", text):
        parts = [int(part) for part in match.groups() if part]
    elif match := re.fullmatch(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}){_CLOCK}", text):
        month, day = sorted((int(match[1]), int(match[2])))
        if month != day <= 12:
            raise ValueError("either number could be the month; write the year first, as in 2026-03-05")
        parts = [int(match[3]), month, day]
    elif re.search(r"\d{4}$", text) and len(re.findall(r"\d+", text)) == 2 and re.search("[a-z]{3}", text):
        from dateutil.parser import parse

        with suppress(ValueError, OverflowError):  # 5 Mar 2026
            return parse(text).date()
    if not parts:
        raise ValueError("write a whole date, such as 2026-03-05")
    try:
        return date(*parts)
    except ValueError:
        raise ValueError("there is no such day") from None
