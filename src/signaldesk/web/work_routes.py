"""Messages, and the work items, signals and receipts that come of them."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body
from pydantic import AwareDatetime, BaseModel, ConfigDict

from signaldesk.app import App
from signaldesk.chat.models import OPERATOR, Answer, Id, Message, Text
from signaldesk.core.paging import Page
from signaldesk.office.signals import store as signals
from signaldesk.office.signals import triage
from signaldesk.office.signals.listings import Sieve, page
from signaldesk.office.signals.models import Signal, SignalStatus
from signaldesk.office.work import listings, orders
from signaldesk.office.work.states import State
from signaldesk.web.common import Paged, RowId
from signaldesk.worker.reception import Reception

_WAIT_SECONDS = 180
_SETTLED: dict[str, Literal["open", "accepted", "declined"]] = {
    "accept": "accepted",
    "decline": "declined",
    "reopen": "open",
}


class Posted(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    chat_id: Id
    sender_id: Id
    text: Text
    message_id: Id | None = None
    mentioned: bool = True
    reply_to: Id | None = None


def router(app: App, reception: Reception) -> APIRouter:
    routes = APIRouter(prefix="/office")

    @routes.post("/messages")
    async def post_message(posted: Posted) -> Answer:
        """Hand the office a message, and wait for its answer. Under the same message_id, a repeat is harmless."""
        fields = posted.model_dump(exclude={"mentioned"}, exclude_none=True)
        return await reception.ask(Message(channel="http", addressed=posted.mentioned, **fields), _WAIT_SECONDS)

    @routes.get("/work-items")
    def list_work_items(paging: Paged, status: State | None = None) -> Page[listings.WorkItem]:
        with app.db.reading() as conn:
            return listings.items(conn, paging, status)

    @routes.get("/work-items/{item_id}")
    def get_work_item(item_id: RowId) -> listings.WorkItemInFull:
        """With its plan, its decision records and its trace."""
        with app.db.reading() as conn:
            return listings.item(conn, item_id)

    @routes.post("/work-items/{item_id}/{decision}")
    async def decide(item_id: RowId, decision: Literal["confirm", "cancel"]) -> Answer:
        """As the operator, who may decide any proposal. Its chat is told."""
        await app.db.read(lambda conn: listings.item(conn, item_id))
        return await reception.ask(orders.decide(item_id, decision), _WAIT_SECONDS)

    @routes.get("/notifications")
    def list_notifications(paging: Paged, settled: bool = False) -> Page[listings.Notification]:
        """The proposals that wait for a person; with `settled`, the others too."""
        with app.db.reading() as conn:
            return listings.pending(conn, paging, settled_too=settled)

    @routes.get("/receipts")
    def list_receipts(paging: Paged, chat: Id | None = None) -> Page[listings.Receipt]:
        """Replies and later news. `chat` is the channel and the id, as in http:team."""
        with app.db.reading() as conn:
            return listings.receipts(conn, paging, chat)

    @routes.get("/signals")
    def list_signals(paging: Paged, status: SignalStatus | None = None) -> Page[Signal]:
        with app.db.reading() as conn:
            return page(conn, paging, Sieve(status=status))

    @routes.get("/signals/{signal_id}")
    def get_signal(signal_id: RowId) -> Signal:
        with app.db.reading() as conn:
            return signals.get(conn, signal_id)

    @routes.post("/signals/{signal_id}/merge")
    def merge_signal(signal_id: RowId, into: Annotated[int, Body(embed=True, ge=1, lt=2**31)]) -> Signal:
        with app.db.writing() as conn:
            triage.merge(conn, signal_id, into, OPERATOR)
            return signals.get(conn, signal_id)

    @routes.post("/signals/{signal_id}/snooze")
    def snooze_signal(signal_id: RowId, until: Annotated[AwareDatetime, Body(embed=True)]) -> Signal:
        with app.db.writing() as conn:
            triage.snooze(conn, signal_id, until, OPERATOR)
            return signals.get(conn, signal_id)

    @routes.post("/signals/{signal_id}/project")
    async def make_project(signal_id: RowId, terms: Annotated[str, Body(embed=True, max_length=100)] = "") -> Answer:
        """Propose a project for it. `terms` may give a deadline and a budget, as in chat."""
        await app.db.read(lambda conn: signals.get(conn, signal_id))
        return await reception.ask(orders.make_project(signal_id, terms, "en"), _WAIT_SECONDS)

    @routes.post("/signals/{signal_id}/{decision}")
    def settle_signal(signal_id: RowId, decision: Literal["accept", "decline", "reopen"]) -> Signal:
        with app.db.writing() as conn:
            triage.settle(conn, signal_id, _SETTLED[decision], OPERATOR)
            return signals.get(conn, signal_id)

    return routes
