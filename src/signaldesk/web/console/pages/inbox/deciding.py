"""Proposals, and the notifications that were sent."""

from typing import Literal

from fastapi import APIRouter, Response

from signaldesk.office.work import orders, proposals
from signaldesk.web.common import RowId
from signaldesk.web.console.office import AtOffice
from signaldesk.web.console.pages.inbox import WAIT_SECONDS, announce, chart, counts
from signaldesk.web.console.visit import PageNumber, paging

routes = APIRouter(prefix="/ui/inbox")
_IN_FULL = 10


@routes.get("")
def waiting(office: AtOffice, page: PageNumber = 1) -> Response:
    with office.db.reading() as conn:
        listed, tabs = proposals.page(conn, paging(page, _IN_FULL), waiting=True), counts(conn)
        shown = [proposals.get(conn, item.id) for item in listed.items]
    return office.render("waiting.html", counts=tabs, shown=shown, page=page, size=_IN_FULL, chart=chart.of)


@routes.get("/proposals")
def ended(office: AtOffice, page: PageNumber = 1) -> Response:
    with office.db.reading() as conn:
        listed, tabs = proposals.page(conn, paging(page), waiting=False), counts(conn)
    return office.render("ended.html", counts=tabs, listed=listed, page=page)


@routes.get("/proposals/{item_id}")
def show(office: AtOffice, item_id: RowId) -> Response:
    with office.db.reading() as conn:
        proposal, tabs = proposals.get(conn, item_id), counts(conn)
    return office.render("one_proposal.html", counts=tabs, proposal=proposal, chart=chart.of)


@routes.post("/proposals/{item_id}/revise")
async def revise(office: AtOffice, item_id: RowId) -> Response:
    message = orders.revise(item_id, office.visit.form["terms"])
    return announce(office, await office.tell(message, WAIT_SECONDS))


@routes.post("/proposals/{item_id}/{decision}")
async def decide(office: AtOffice, item_id: RowId, decision: Literal["confirm", "cancel"]) -> Response:
    return announce(office, await office.tell(orders.decide(item_id, decision), WAIT_SECONDS))


@routes.get("/notifications")
def notifications(office: AtOffice, page: PageNumber = 1) -> Response:
    with office.db.reading() as conn:
        listed, tabs = proposals.news(conn, paging(page)), counts(conn)
    return office.render("notifications.html", counts=tabs, listed=listed, page=page)
