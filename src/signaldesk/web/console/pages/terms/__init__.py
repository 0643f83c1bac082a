"""Terms: what the articles are about lately, and suggestions to accept or reject."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from signaldesk.terms.apply import Change
from signaldesk.web.console.visit import PageNumber, Undo, Visiting

routes = APIRouter(prefix="/ui/terms")


@routes.get("")
def show(visit: Visiting, days: Annotated[int, Query(ge=1, le=30)] = 7, page: PageNumber = 1) -> Response:
    found = visit.app.terms.overview(days, visit.language)
    return visit.render("terms.html", found=found, days=days, page=page)


@routes.post("/accept")
def accept(visit: Visiting) -> Response:
    change = visit.form.parsed(Change)
    applied = visit.app.terms.accept(change, "operator")
    undo = Undo("/ui/terms/withdraw", change.model_dump()) if applied.changes else None
    return visit.done(visit.t(f"accepted_{change.kind}", term=change.term, name=change.canonical), undo=undo)


@routes.post("/withdraw")
def withdraw(visit: Visiting) -> Response:
    visit.app.terms.withdraw(change := visit.form.parsed(Change), "operator")
    return visit.done(visit.t("withdrawn", term=change.term))


@routes.post("/reject")
def reject(visit: Visiting) -> Response:
    visit.app.terms.set_rejected(term := visit.form["term"], True, "operator")
    return visit.done(visit.t("rejected", term=term), undo=Undo("/ui/terms/restore", {"term": term}))


@routes.post("/restore")
def restore(visit: Visiting) -> Response:
    visit.app.terms.set_rejected(term := visit.form["term"], False, "operator")
    return visit.done(visit.t("restored", term=term))
