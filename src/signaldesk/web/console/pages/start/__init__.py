"""The first visit: sources, interests and a model, and then a first run."""

from fastapi import APIRouter, Response

from signaldesk.setup import first_steps
from signaldesk.web.console.visit import Visiting

routes = APIRouter(prefix="/ui/today/start")


@routes.get("")
def show(visit: Visiting) -> Response:
    return visit.render("start.html", steps=first_steps.steps(visit.app))


@routes.post("/interests")
def set_interests(visit: Visiting) -> Response:
    first_steps.set_interests(visit.app.home, visit.form["interests"], visit.form["seen"].split("\n"))
    return visit.done(visit.t("interests_saved"))


@routes.post("/model")
async def set_model(visit: Visiting) -> Response:
    await first_steps.set_model(visit.app, visit.form["url"], visit.form["name"], visit.form["key"])
    return visit.done(visit.t("model_saved", name=visit.form["name"]))
