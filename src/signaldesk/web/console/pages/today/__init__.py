"""Today: a day's digest and review queue, what is not published yet, and the notes on picks."""

import datetime

from fastapi import APIRouter, Response

from signaldesk.digest.editions import pending
from signaldesk.digest.editions.days import Queue, Stories
from signaldesk.digest.rendering.words import Words
from signaldesk.setup.demo import sample_payload
from signaldesk.web.console.visit import PageNumber, Visit, Visiting, paging

routes = APIRouter(prefix="/ui")
START = "/ui/today/start"


@routes.get("")
def show(visit: Visiting, date: datetime.date | None = None, queue: Queue = "keep", page: PageNumber = 1) -> Response:
    digest = visit.app.digest
    waits, day = digest.outstanding(), digest.day(date, queue, paging(page))
    if day:
        return _render(visit, "day.html", day, queue, page, waits=waits)
    if waits.last_run or waits.trouble:
        return _render(visit, "unpublished.html", digest.unpublished(queue, paging(page)), queue, page, waits=waits)
    return visit.done(to=START)


@routes.get("/today/next")
def unpublished(visit: Visiting, queue: Queue = "keep", page: PageNumber = 1) -> Response:
    digest = visit.app.digest
    if not (waits := digest.outstanding()).stories:
        return visit.done(to="/ui")
    return _render(visit, "unpublished.html", digest.unpublished(queue, paging(page)), queue, page, waits=waits)


@routes.get("/today/samples")
def samples(visit: Visiting, queue: Queue = "keep") -> Response:
    candidates = sample_payload(visit.app.home, visit.language).candidates
    return _render(visit, "samples.html", pending.of_candidates(candidates, visit.language, queue), queue, 1)


@routes.get("/today/days")
def days(visit: Visiting, page: PageNumber = 1) -> Response:
    return visit.render("days.html", days=visit.app.digest.all_days(paging(page)), page=page, say=Words(visit.language))


@routes.get("/today/notes/{date}/{number}")
def note(visit: Visiting, date: datetime.date, number: int, queue: Queue = "keep", page: PageNumber = 1) -> Response:
    """`queue` and `page` say where the reader came from."""
    back = visit.url("/ui", date=date, queue=queue, page=page)
    return visit.render("note.html", picked=visit.app.picks.note(date, number), date=date, number=number, back=back)


def _render(visit: Visit, template: str, stories: Stories, queue: Queue, page: int, **more: object) -> Response:
    if page > 1 and not stories.entries:
        return visit.done(to=visit.url(page=None))
    return visit.render(template, stories=stories, queue=queue, page=page, say=Words(visit.language), **more)
