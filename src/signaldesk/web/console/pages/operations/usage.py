"""Model usage, by function and day."""

import math
from datetime import date

from fastapi import APIRouter, Response

from signaldesk.llm.spending import Spending, spending
from signaldesk.web.console.pages.operations import render_tab
from signaldesk.web.console.visit import Visiting

routes = APIRouter(prefix="/ui/operations/usage")
_COLOURS = 5
_LINES = 4


@routes.get("")
def show(visit: Visiting, until: date | None = None) -> Response:
    with visit.app.db.reading() as conn:
        spent = spending(conn, visit.settings, until)
    series = _series(list(spent.functions))
    stacks = {
        day.day: [sum(day.functions[name].tokens for name in names if name in day.functions) for names in series]
        for day in spent.days
    }
    return render_tab(visit, "usage", spent=spent, series=series, stacks=stacks, ticks=_ticks(spent))


def _series(functions: list[str]) -> list[list[str]]:
    """The functions under each colour. The last colour takes all that are left."""
    own, rest = functions[: _COLOURS - 1], functions[_COLOURS - 1 :]
    return [[name] for name in own] + ([rest] if rest else [])


def _ticks(spent: Spending) -> list[int]:
    """Round numbers from 0 up. They reach the budget, unless that would flatten the bars."""
    most, budget = max(_LINES, *(day.total.tokens for day in spent.days)), spent.daily_budget or 0
    most = budget if most < budget <= _LINES * most else most
    unit = 10 ** int(math.log10(most / _LINES))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times * _LINES >= most)
    return list(range(0, most + step, step))
