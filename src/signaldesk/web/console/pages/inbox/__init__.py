"""The inbox: what waits for a person."""

from fastapi import Response
from sqlalchemy import Connection

from signaldesk.chat.models import Answer
from signaldesk.core.errors import InputError
from signaldesk.office.signals import listings
from signaldesk.office.work import proposals
from signaldesk.web.console.office import Office

WAIT_SECONDS = 60


def counts(conn: Connection) -> dict[str, int]:
    """For the tabs: the waiting proposals, and the signals of each status."""
    return listings.counts(conn) | {"proposals": proposals.count_waiting(conn)}


def announce(office: Office, answer: Answer | None) -> Response:
    """The office's own reply. If it is a new proposal, that is shown."""
    visit = office.visit
    if answer is None:
        return visit.done(visit.t("still_working"), tone="info")
    if answer.status == "waiting_manual":
        is_replanned = answer.intent == "followup.confirm"
        text = visit.t("replanned" if is_replanned else "proposed", id=answer.work_item_id)
        return visit.done(text, f"/ui/inbox/proposals/{answer.work_item_id}", tone="warn" if is_replanned else "good")
    if answer.status not in ("completed", "dispatched"):
        raise InputError(answer.reply)
    return visit.done(answer.reply.partition("\n")[0].rstrip("：:"))
