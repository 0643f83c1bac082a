"""What was sent, and what is still to go."""

from fastapi import APIRouter, Response

from signaldesk.office.work.messages import behind
from signaldesk.outbox import listings
from signaldesk.web.common import RowId
from signaldesk.web.console.pages.operations import render_tab
from signaldesk.web.console.visit import PageNumber, Visiting, paging

routes = APIRouter(prefix="/ui/operations/outbox")


@routes.get("")
def show(visit: Visiting, show: listings.Group | None = None, channel: str = "", page: PageNumber = 1) -> Response:
    with visit.app.db.reading() as conn:
        sends = listings.listed(conn, paging(page), show, channel.replace("\0", ""))
        causes = behind(conn, [send.id for send in sends.items])
    return render_tab(visit, "outbox", sends=sends, causes=causes, group=show, channel=channel, page=page)


@routes.post("/{send_id}/retry")
def retry(visit: Visiting, send_id: RowId) -> Response:
    with visit.app.db.writing(durable=True) as conn:
        is_queued = listings.retry_as_seen(conn, send_id, visit.form["version"])
    said = visit.t("retried" if is_queued else "not_retried", id=send_id)
    return visit.done(said, f"#send-{send_id}", tone="good" if is_queued else "warn")
