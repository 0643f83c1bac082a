"""Dates as feeds really write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from email.utils import parsedate_to_datetime

# The standard library reads this shape rightly and fast. It misreads GMT+8 and PM without a word.
_RFC_822 = re.compile(r"(?:\w+, *)?(\d\d? [A-Za-z]{3} \d{4} \d\d?:\d\d(?::\d\d)? +(?:[+-]\d{4}|GMT|UTC?|[ECMP][SD]T))")
_PLAUSIBLE_YEARS = range(1980, 2200)  # outside them: an unset field printed as a date


def parse_date(raw: str, zone: tzinfo, *, chinese: bool = False) -> datetime | None:
    """None when it cannot be read. A time with no offset is taken to be in `zone`."""
    raw = raw.strip()[:80].replace("-0000", "+0000")
    if chinese or datetime.now(zone).strftime("%Z%z") == "CST+0800":
        raw = re.sub(r"\bCST\b", "+0800", raw)  # China's, not Chicago's
    with suppress(ValueError, OverflowError):
        moment = _read(raw, zone) if raw else None
        if moment and moment.year in _PLAUSIBLE_YEARS:
            return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    return None


def _read(raw: str, zone: tzinfo) -> datetime | None:
    if standard := _RFC_822.fullmatch(raw):
        with suppress(ValueError):
            return parsedate_to_datetime(standard.group(1))
    if not raw.isdigit() or len(raw) == 8:
        with suppress(ValueError):
            return datetime.fromisoformat(raw)
    elif len(raw) in (10, 13):
        return datetime.fromtimestamp(int(raw[:10]), UTC)
    import dateparser

    # To the hour, because dateparser rebuilds its tables for each new setting.
    now = datetime.now(zone).replace(minute=0, second=0, microsecond=0, tzinfo=None)
    return dateparser.parse(
        raw,
        languages=["en", "zh"],
        settings={"REQUIRE_PARTS": ["day", "month"], "RELATIVE_BASE": now, "PREFER_DATES_FROM": "past"},
    )
