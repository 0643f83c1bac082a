"""Picking, dismissing, fetching, publishing and approving."""

import datetime
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from signaldesk.core.errors import InputError
from signaldesk.digest.results import EditionId, Published
from signaldesk.digest.schedule.mornings import fetch_now
from signaldesk.setup.demo import sample_payload
from signaldesk.web.console.visit import Undo, Visit, Visiting
from signaldesk.worker.dispatch import in_background

routes = APIRouter(prefix="/ui/today")


class _Story(BaseModel):
    date: datetime.date
    number: Annotated[int, Field(ge=1)]


class _Edition(BaseModel):
    edition: EditionId


@routes.post("/pick")
def pick(visit: Visiting) -> Response:
    story = visit.form.parsed(_Story)
    visit.app.picks.start([story.number], None, story.date, in_background(visit.app))
    return _judged(visit, story, "was_picked")


@routes.post("/dismiss")
def dismiss(visit: Visiting) -> Response:
    story = visit.form.parsed(_Story)
    if visit.app.picks.opinion(story.date, story.number) == "pick":  # the button is not shown beside a pick
        raise InputError(visit.t("picked_meanwhile", number=story.number))
    visit.app.picks.dismiss([story.number], None, story.date, undo=False)
    return _judged(visit, story, "was_dismissed")


@routes.post("/undo")
def undo(visit: Visiting) -> Response:
    story = visit.form.parsed(_Story)
    visit.app.picks.dismiss([story.number], None, story.date, undo=True)
    return visit.done(visit.t("was_undone", number=story.number), f"#story-{story.number}")


@routes.post("/fetch")
def fetch(visit: Visiting) -> Response:
    app = visit.app
    fetch_now(app.db, app.home, visit.settings, in_background(app))
    return visit.done(to="/ui")


@routes.post("/try")
def try_samples(visit: Visiting) -> Response:
    sample_payload(visit.app.home, visit.language)
    return visit.done(to="/ui/today/samples")


@routes.post("/publish")
def publish(visit: Visiting) -> Response:
    digest = visit.app.digest
    waits = digest.outstanding()
    if not waits.stories:
        return visit.done(visit.t("nothing_waits"), "/ui", tone="info")
    _as_named(visit, waits.sent_to)
    return _published(visit, digest.publish(), "was_published")


@routes.post("/approve")
def approve(visit: Visiting) -> Response:
    digest, edition = visit.app.digest, visit.form.parsed(_Edition).edition
    _as_named(visit, digest.outstanding().held_for)
    return _published(visit, digest.publish(approve=True, edition_id=edition), "was_approved")


def _judged(visit: Visit, story: _Story, words: str) -> Response:
    # A script moves on to the next story by itself. Without one, the anchor keeps the place.
    anchor = "" if "x-in-place" in visit.request.headers else f"#story-{story.number}"
    return visit.done(visit.t(words, number=story.number), anchor, undo=Undo("/ui/today/undo", story.model_dump()))


def _as_named(visit: Visit, destinations: list[str]) -> None:
    """Nothing goes to a place that the button did not name."""
    if visit.form["to"].split() != destinations:
        raise InputError(visit.t("destinations_changed"))


def _published(visit: Visit, result: Published, words: str) -> Response:
    text = " ".join([visit.t(words, edition=result.edition_id), *result.warnings])
    return visit.done(text, visit.url("/ui", date=result.date), tone="warn" if result.warnings else "good")
