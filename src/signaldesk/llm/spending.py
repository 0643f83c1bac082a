"""What models were asked, by day and by function."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.db import now
from signaldesk.core.settings import Settings
from signaldesk.llm import store

DAYS = 30


class Tally(BaseModel):
    calls: int = 0
    failed_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


class Day(BaseModel):
    day: date
    total: Tally
    functions: dict[str, Tally]


class Spending(BaseModel):
    days: list[Day]  # oldest first, with none left out
    functions: dict[str, Tally]  # the dearest first
    total: Tally
    daily_budget: int | None
    spent_today: int
    # The last days of the periods beside this one, if they can hold anything.
    earlier: date | None
    later: date | None


_c = store.llm_calls.c
_BY_FUNCTION = (
    sa.select(
        _c.function,
        sa.func.count().label("calls"),
        sa.func.count(_c.fault).label("failed_calls"),
        *(sa.func.sum(column).label(column.name) for column in _c["prompt_tokens", "completion_tokens", "seconds"]),
    )
    .where(_c.started_at >= sa.bindparam("start"), _c.started_at < sa.bindparam("end"))
    .group_by(_c.function)
)


def spending(conn: Connection, settings: Settings, until: date | None = None) -> Spending:
    """Of the `DAYS` days that end with `until`, or today."""

    def midnight(day: date) -> float:
        return datetime.combine(day, time(), settings.timezone).timestamp()

    def of_day(day: date) -> Day:
        """A query for each, since days differ in length and the databases in their calendars."""
        rows = conn.execute(_BY_FUNCTION, {"start": midnight(day), "end": midnight(day + timedelta(1))})
        functions = {row.function: Tally(**row._mapping) for row in rows}
        return Day(day=day, total=_sum(functions.values()), functions=functions)

    at = now(conn)
    first_call = conn.scalar(sa.select(sa.func.min(_c.started_at))) or at
    first_day, today = (datetime.fromtimestamp(moment, settings.timezone).date() for moment in (first_call, at))
    last = min(max(until or today, first_day), today)
    days = [of_day(last - timedelta(back)) for back in reversed(range(DAYS))]
    names = sorted({name for day in days for name in day.functions})
    functions = {name: _sum(day.functions[name] for day in days if name in day.functions) for name in names}
    return Spending(
        days=days,
        functions=dict(sorted(functions.items(), key=lambda pair: -pair[1].tokens)),
        total=_sum(functions.values()),
        daily_budget=settings.llm_daily_token_budget,
        spent_today=store.spent(conn, today.isoformat()),
        earlier=last - timedelta(DAYS) if first_day < days[0].day else None,
        later=min(last + timedelta(DAYS), today) if last < today else None,
    )


def calls_of(conn: Connection, job_id: str) -> list[store.Call]:
    query = sa.select(*(column for column in _c if column is not _c.id)).filter_by(job_id=job_id).order_by(_c.id)
    return [store.Call(**row._mapping) for row in conn.execute(query)]


def _sum(tallies: Iterable[Tally]) -> Tally:
    some = list(tallies)
    return Tally(**{name: sum(getattr(tally, name) for tally in some) for name in Tally.model_fields})
