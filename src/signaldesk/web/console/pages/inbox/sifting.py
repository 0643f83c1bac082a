"""Sifting and settling signals."""

import asyncio
from datetime import date, datetime, time, timedelta
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel

from signaldesk.chat.models import OPERATOR
from signaldesk.core.errors import InputError, validated
from signaldesk.core.text import one_line
from signaldesk.office.signals import listings, store, triage
from signaldesk.office.work import orders
from signaldesk.office.world.models import Id
from signaldesk.web.common import RowId
from signaldesk.web.console.office import AtOffice, Office
from signaldesk.web.console.pages.inbox import WAIT_SECONDS, announce, counts
from signaldesk.web.console.visit import PageNumber, Undo, paging, within_console

routes = APIRouter(prefix="/ui/inbox/signals")
_MORNING = time(9)
_REPORTS = 50


class _Settling(BaseModel):
    to: Literal["open", "accepted", "declined"]


class _Named(BaseModel):
    id: Id


@routes.get("")
def sift(office: AtOffice, page: PageNumber = 1) -> Response:
    asked = {"status": "open"} | dict(office.visit.request.query_params)
    sieve = validated(listings.Sieve, {name: value for name, value in asked.items() if value})
    with office.db.reading() as conn:
        listed, tabs = listings.page(conn, paging(page), sieve), counts(conn)
    return office.render("signals.html", counts=tabs, listed=listed, sieve=sieve, page=page, later=_later(office))


@routes.get("/{signal_id}")
def show(office: AtOffice, signal_id: RowId, like: str = "", back: str = "") -> Response:
    with office.db.reading() as conn:
        signal, tabs = store.get(conn, signal_id), counts(conn)
        reports = signal.reports[-_REPORTS:]
        more = {
            "reporters": listings.reporters(conn, reports),
            "alike": listings.alike(conn, signal, one_line(like, 200)),
        }
    return office.render(
        "signal.html",
        counts=tabs,
        signal=signal,
        reports=reports,
        like=like,
        back=back and within_console(back),
        later=_later(office),
        **more,
    )


@routes.post("/{signal_id}/settle")
def settle(office: AtOffice, signal_id: RowId) -> Response:
    status = office.visit.form.parsed(_Settling).to
    with office.db.writing() as conn:
        triage.expect(conn, signal_id, office.visit.form["seen"])
        decision, title = triage.settle(conn, signal_id, status, OPERATOR), store.get(conn, signal_id).title
    return _done(office, decision, f"now_{status}", title)


@routes.post("/{signal_id}/snooze")
def snooze(office: AtOffice, signal_id: RowId) -> Response:
    visit = office.visit
    try:
        day = date.fromisoformat(visit.form["soon"] or visit.form["until"])
    except ValueError:
        day = date.max
    if day > office.today + timedelta(3650):
        raise InputError(visit.t("which_day"))
    until = datetime.combine(day, _MORNING, visit.zone)
    with office.db.writing() as conn:
        triage.expect(conn, signal_id, visit.form["seen"])
        decision, title = triage.snooze(conn, signal_id, until, OPERATOR), store.get(conn, signal_id).title
    return _done(office, decision, "now_snoozed", title, until=visit.when(until))


@routes.post("/{signal_id}/merge")
def merge(office: AtOffice, signal_id: RowId) -> Response:
    form = office.visit.form
    into = form.parsed(_Named).id
    with office.db.writing() as conn:
        triage.expect(conn, signal_id, form["seen"])
        decision, title = triage.merge(conn, signal_id, into, OPERATOR), store.get(conn, into).title
    return _done(office, decision, "now_merged", title, form["back"] and within_console(form["back"]))


@routes.post("/{signal_id}/project")
async def make_project(office: AtOffice, signal_id: RowId) -> Response:
    message = await asyncio.to_thread(orders.make_project, signal_id, office.visit.form["terms"], office.visit.language)
    return announce(office, await office.tell(message, WAIT_SECONDS))


@routes.post("/undo")
def undo(office: AtOffice) -> Response:
    with office.db.writing() as conn:
        signal_id = triage.undo(conn, office.visit.form.parsed(_Named).id, OPERATOR)
    return office.visit.done(office.visit.t("undone"), f"#signal-{signal_id}")


def _later(office: Office) -> dict[str, date]:
    today = office.today
    days = {"tomorrow": 1, "next_monday": 7 - today.weekday(), "in_four_weeks": 28}
    return {name: today + timedelta(count) for name, count in days.items()}


def _done(office: Office, decision: int | None, words: str, title: str, to: str = "", **more: object) -> Response:
    undo = Undo("/ui/inbox/signals/undo", {"id": decision}) if decision else None
    return office.visit.done(office.visit.t(words, title=one_line(title, 40), **more), to, undo=undo)
