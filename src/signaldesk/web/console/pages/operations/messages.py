"""The messages that came in, and what became of each."""

from fastapi import APIRouter, Response

from signaldesk.core.files import to_json
from signaldesk.office.work import messages
from signaldesk.web.common import RowId
from signaldesk.web.console.pages.operations import render_tab
from signaldesk.web.console.visit import PageNumber, Visiting, paging

routes = APIRouter(prefix="/ui/operations/messages")


@routes.get("")
def find(visit: Visiting, q: str = "", show: messages.Group | None = None, page: PageNumber = 1) -> Response:
    with visit.app.db.reading() as conn:
        found = messages.find(conn, paging(page), q, show)
    return render_tab(visit, "messages", found=found, q=q, group=show, groups=messages.GROUPS, page=page)


@routes.get("/{item_id}")
def show_trace(visit: Visiting, item_id: RowId) -> Response:
    with visit.app.db.reading() as conn:
        story = messages.story(conn, item_id)
    return render_tab(visit, "messages", "trace.html", story=story, as_json=lambda value: to_json(value).decode())
