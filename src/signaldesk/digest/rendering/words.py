"""What a digest says, in its edition's language."""

from datetime import date

from signaldesk.core.words import Catalogue


class Words(Catalogue):
    package = __package__

    def day(self, day: date, key: str = "day") -> str:
        """Not by strftime, whose names follow the system's locale."""
        weekday, month = self("weekdays").split()[day.weekday()], self("months").split()[day.month - 1]
        return self(key, day=day, weekday=weekday, month=month)

    def count(self, count: int, one: str, many: str) -> str:
        """Nothing for none."""
        return self(one if count == 1 else many, count=count) if count else ""
