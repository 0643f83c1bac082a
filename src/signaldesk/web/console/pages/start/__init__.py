"""The first visit: sources, interests and a model, and then a first run."""

import asyncio

from fastapi import APIRouter, Response

from signaldesk.core.errors import InputError
from signaldesk.reader.sources import subscriptions
from signaldesk.setup import first_steps
from signaldesk.web.console.causes import wording
from signaldesk.web.console.visit import Visiting

routes = APIRouter(prefix="/ui/today/start")


@routes.get("")
def show(visit: Visiting) -> Response:
    return visit.render("start.html", steps=first_steps.steps(visit.app))


@routes.post("/feed")
async def add_feed(visit: Visiting) -> Response:
    settings = await asyncio.to_thread(visit.app.settings)
    with wording(visit.language):
        added = await subscriptions.add(visit.app.db, settings, subscriptions.web_address(visit.form["url"]))
    return visit.done(visit.t("added", title=added.title))


@routes.post("/opml")
def import_opml(visit: Visiting) -> Response:
    if not (upload := visit.form.file("file")):
        raise InputError(visit.t("no_file"))
    with wording(visit.language):
        done = subscriptions.import_upload(visit.app.db, *upload)
    return visit.done(visit.t("imported", **done.model_dump()), tone="warn" if done.skipped else "good")


@routes.post("/interests")
def set_interests(visit: Visiting) -> Response:
    first_steps.set_interests(visit.app.home, visit.form["interests"], visit.form["seen"].split("\n"))
    return visit.done(visit.t("interests_saved"))


@routes.post("/model")
async def set_model(visit: Visiting) -> Response:
    with wording(visit.language):
        await first_steps.set_model(visit.app, visit.form["url"], visit.form["name"], visit.form["key"])
    return visit.done(visit.t("model_saved", name=visit.form["name"]))
