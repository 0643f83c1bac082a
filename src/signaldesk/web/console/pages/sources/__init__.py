"""Sources: their health and keep rate; subscribing, and OPML."""

import asyncio
from typing import Any

from fastapi import APIRouter, Response

from signaldesk.clients.addresses import veiled
from signaldesk.core.errors import InputError
from signaldesk.core.text import one_line
from signaldesk.reader import source_health
from signaldesk.reader.source_health import Order, Shown
from signaldesk.reader.sources import subscriptions
from signaldesk.web.console.visit import PageNumber, Undo, Visit, Visiting, paging

routes = APIRouter(prefix="/ui/sources")


@routes.get("")
def listing(visit: Visiting, show: Shown = "all", order: Order = "name", q: str = "", page: PageNumber = 1) -> Response:
    q, has_server = one_line(q, 100), visit.settings.server() is not None
    with visit.app.db.reading() as conn:
        found = source_health.overview(conn, show, order, q, paging(page), has_server=has_server)
        folders = source_health.folders(conn)
    chosen: dict[str, Any] = {"shown": show, "order": order, "q": q, "page": page}
    return visit.render("sources.html", found=found, folders=folders, days=source_health.DAYS, **chosen)


@routes.post("/add")
def add(visit: Visiting) -> Response:
    """In a loop of its own, so that reading the feed's entries never holds up the server's."""
    form = visit.form
    url = subscriptions.web_address(form["url"])
    source = asyncio.run(
        subscriptions.add(visit.app.db, visit.settings, url, title=form["title"], folder=form["folder"])
    )
    return visit.done(visit.t("added", name=veiled(source.title), count=source.waiting), _unfiltered(visit))


@routes.post("/remove")
def remove(visit: Visiting) -> Response:
    name = _set_subscribed(visit, False)
    return visit.done(visit.t("removed", name=name), undo=Undo("/ui/sources/restore", {"id": visit.form["id"]}))


@routes.post("/restore")
def restore(visit: Visiting) -> Response:
    return visit.done(visit.t("restored", name=_set_subscribed(visit, True)))


@routes.post("/import")
def import_opml(visit: Visiting) -> Response:
    if (upload := visit.form.file("file")) is None:
        raise InputError(visit.t("no_file"))
    done = subscriptions.import_upload(visit.app.db, upload.name, upload.content)
    skipped = visit.t("skipped", count=done.skipped) if done.skipped else ""
    text = visit.t("imported", added=done.added, known=done.already_subscribed) + skipped
    return visit.done(text, _unfiltered(visit), tone="warn" if skipped else "good")


@routes.get("/export")
def export(visit: Visiting) -> Response:
    """A key that was typed in is never read back, so feeds that hold one are left to the command."""
    document = subscriptions.export_opml(visit.app.db, with_private=False)
    saved_as = {"Content-Disposition": 'attachment; filename="signaldesk.opml"'}
    return Response(document, headers=saved_as, media_type="text/x-opml")


def _unfiltered(visit: Visit) -> str:
    """The page that held the form, which may be the first visit's, without a filter that could hide what is new."""
    return visit.here.partition("?")[0]


def _set_subscribed(visit: Visit, subscribed: bool) -> str:
    source = subscriptions.set_subscribed(visit.app.db, visit.form["id"], subscribed)
    return veiled(source.title)
