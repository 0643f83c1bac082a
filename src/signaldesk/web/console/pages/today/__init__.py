"""Today: the digest and its review queue."""

from fastapi import APIRouter, Response

from signaldesk.web.console.visit import Visiting

routes = APIRouter(prefix="/ui")


@routes.get("")
def show(visit: Visiting) -> Response:
    return visit.render("today.html")
