"""When the digest is due."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Self

from cronsim import CronSim, CronSimError

from signaldesk.core.errors import InputError
from signaldesk.core.settings import Settings
from signaldesk.core.text import one_line

_NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0"}


@dataclass(frozen=True)
class Timetable:
    line: str
    zone_name: str | None
    zone: tzinfo = field(compare=False)

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        if not (given := settings.signaldesk_schedule):
            return None
        line = " ".join(unicodedata.normalize("NFKC", given).strip("\"'“”").lower().split())
        if time := re.fullmatch(r"(\d\d?):(\d\d)", line):
            line = f"{int(time[2])} {int(time[1])} * * *"
        timetable = cls(_NICKNAMES.get(line, line), settings.signaldesk_timezone, settings.timezone)
        try:
            next(CronSim(timetable.line, datetime.now(timetable.zone)))
        except (CronSimError, StopIteration) as error:
            raise InputError(
                f"SIGNALDESK_SCHEDULE: cannot use '{one_line(given, 60)}' ({str(error).lower() or 'it never comes'}). "
                "Give a time such as 07:30, or a cron line such as 30 7 * * 1-5."
            ) from None
        return timetable

    @property
    def key(self) -> str:
        return f"{self.line} {self.zone_name or ''}".strip()

    def after(self, moment: float) -> float:
        """A time of day that the clocks skip is due when they have jumped; one that they repeat, the first time."""
        times = (due.timestamp() for due in CronSim(self.line, datetime.fromtimestamp(moment, self.zone)))
        return next(due for due in times if due > moment)

    def describe(self) -> str:
        now = datetime.now(self.zone)
        due = datetime.fromtimestamp(self.after(now.timestamp()), self.zone)
        return f"{CronSim(self.line, now).explain()}. Next: {due:%Y-%m-%d %H:%M} {self.zone_name or due.tzname()}."
