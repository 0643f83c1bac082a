"""The days that one page of the timeline shows. Places are percentages of the width."""

from collections.abc import Sequence
from datetime import date

from signaldesk.office.world.timeline import Bar

_REACH = 366  # from the middle task, so that one mistyped year does not flatten all the others
_NEAR, _FEWEST = 45, 14
_TICKS = 6


class Axis:
    def __init__(self, bars: Sequence[Bar], today: date, deadline: date | None) -> None:
        days = sorted(day.toordinal() for bar in bars for day in (bar.start, bar.end) if day) or [today.toordinal()]
        days = [day for day in days if abs(day - days[len(days) // 2]) <= _REACH]
        marks = (day.toordinal() for day in (today, deadline) if day)
        days += [day for day in marks if days[0] - _NEAR <= day <= days[-1] + _NEAR]
        self._first = min(days) - 1
        self._length = max(max(days) + 2 - self._first, _FEWEST)

    def start(self, day: date) -> float:
        return self._place(day.toordinal())

    def end(self, day: date) -> float:
        return self._place(day.toordinal() + 1)

    @property
    def ticks(self) -> list[tuple[float, date]]:
        """Mondays, with room for a label after each."""
        weeks = self._length // (7 * _TICKS) + 1
        monday = max(self._first + (1 - self._first) % 7, 1)
        days = range(monday, min(self._first + self._length, date.max.toordinal()), 7 * weeks)
        return [(self._place(day), date.fromordinal(day)) for day in days if self._place(day) < 88]

    def _place(self, day: int) -> float:
        return round(min(max(100 * (day - self._first) / self._length, 0), 100), 2)
