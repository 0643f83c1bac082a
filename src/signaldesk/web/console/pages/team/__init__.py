"""The members, their load, and who they are on Feishu."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from signaldesk.core.errors import validated
from signaldesk.office.world import binding, standing
from signaldesk.web.console.office import AtOffice
from signaldesk.web.console.visit import PageNumber, paging

routes = APIRouter(prefix="/ui/team")


@routes.get("")
def members(office: AtOffice, weeks: Annotated[int, Query(ge=1, le=52)] = 2, page: PageNumber = 1) -> Response:
    listed = standing.loads(office.world, office.today, weeks, paging(page))
    return office.render("members.html", listed=listed, weeks=weeks, page=page)


@routes.get("/feishu")
def senders(office: AtOffice, page: PageNumber = 1) -> Response:
    world = office.world
    with office.db.reading() as conn:
        listed = binding.senders(conn, paging(page), world)
    return office.render("senders.html", listed=listed, page=page)


@routes.post("/feishu")
def bind(office: AtOffice) -> Response:
    """Only what was changed in the form is asked for, so that an old page takes nothing back."""
    visit, form = office.visit, office.visit.form
    asked = {
        "member": form["member"] if form["member"] not in ("", form["seen_member"]) else None,
        "approver": bool(form["approver"]) if form["approver"] != form["seen_approver"] else None,
    }
    with office.db.writing(durable=True) as conn:
        bound = binding.bind(conn, form["_key"], validated(binding.Binding, asked))
    return visit.done(visit.t("bound_approver" if bound.is_approver else "bound", name=bound.member))
