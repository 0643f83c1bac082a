"""A forecast as bars on an axis of working days. Places are percentages of the width."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from signaldesk.office.deciding.simulation import Forecast
from signaldesk.office.language.dates import workdays

_MARGIN = 3


@dataclass(frozen=True)
class Bar:
    x: float
    width: float
    height: float  # as a share of the highest
    day: date
    done: float
    is_late: bool


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    p50: float
    p80: float
    deadline: float | None
    # A far deadline would squeeze the bars to nothing, so it stands at the edge, beyond a break.
    break_at: float | None


def of(forecast: Forecast, deadline: date | None) -> Chart:
    first, last = min(forecast.done_by), max(forecast.done_by)

    def days(day: date) -> int:
        return workdays(first, day) - workdays(day, first)

    span = max(days(last), 1)
    due = days(deadline) if deadline else 0
    shown = due if -span * 0.6 <= due <= span * 1.6 else span * (1.25 if due > 0 else -0.25)
    low, high = min(shown, 0), max(shown, span)

    def place(count: float) -> float:
        return round(_MARGIN + (100 - 2 * _MARGIN) * (count - low) / (high - low), 2)

    steps = list(pairwise(forecast.done_by.items()))
    highest = max((done - before for (_, before), (_, done) in steps), default=0) or 1
    bars = [
        Bar(
            x=place(days(start)),
            width=round(place(days(day)) - place(days(start)), 2),
            height=(done - before) / highest,
            day=day,
            done=done,
            is_late=deadline is not None and days(start) >= due,
        )
        for (start, before), (day, done) in steps
    ]
    return Chart(
        bars,
        place(days(forecast.p50_date)),
        place(days(forecast.p80_date)),
        place(shown) if deadline else None,
        None if shown == due else place((shown + (span if due > 0 else 0)) / 2),
    )
