"""Signing in and out, and what a browser prefers."""

import asyncio

from fastapi import APIRouter, Response

from signaldesk.web.console import sessions
from signaldesk.web.console.gate import SIGN_IN
from signaldesk.web.console.visit import PREFERENCES, Visit, Visiting, within_console

routes = APIRouter(prefix="/ui")
_YEAR = 365 * 86400


@routes.get("/sign-in")
def show(visit: Visiting, next: str = "") -> Response:
    return visit.done(to=within_console(next)) if visit.session else _form(visit, next)


@routes.post("/sign-in")
async def sign_in(visit: Visiting) -> Response:
    """On the loop, so that guesses are counted one after another."""
    keeper = visit.console.sessions
    mark = f"{keeper.cookie}_known"
    known = keeper.has_signed(visit.request.cookies.get(mark, ""), "known")
    if not (verdict := keeper.accepts(visit.form["token"], visit.address, known=known)):
        return await asyncio.to_thread(_form, visit, visit.form["next"], 429 if verdict is None else 422)
    response = visit.done(to=within_console(visit.form["next"]))
    visit.set_cookie(response, keeper.cookie, keeper.begin(), sessions.SECONDS)
    visit.set_cookie(response, mark, keeper.sign("known"), _YEAR)
    return response


@routes.post("/sign-out")
def sign_out(visit: Visiting) -> Response:
    keeper, response = visit.console.sessions, visit.done(to=SIGN_IN)
    keeper.end(visit.request.cookies.get(keeper.cookie, ""))
    visit.set_cookie(response, keeper.cookie, "", 0)
    return response


@routes.post("/preferences")
def prefer(visit: Visiting) -> Response:
    response = visit.done()
    for name, choices in PREFERENCES.items():
        if visit.form[name] in choices:
            visit.set_cookie(response, f"signaldesk_{name}", visit.form[name], _YEAR)
    return response


def _form(visit: Visit, next: str, status: int = 200) -> Response:
    fault = visit.t(f"refused_{status}") if status != 200 else ""
    return visit.render("sign_in.html", status, next=within_console(next), fault=fault)
