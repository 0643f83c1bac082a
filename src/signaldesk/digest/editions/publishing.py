"""Freezing an edition and queueing its sends, in one transaction."""

from collections.abc import Sequence

from sqlalchemy import Connection

from signaldesk.core.db import lock
from signaldesk.digest.destinations.destination import Destination
from signaldesk.digest.editions import composing, store
from signaldesk.digest.editions.store import editions
from signaldesk.digest.results import Delivery, Published
from signaldesk.outbox import store as outbox

_MOST_LISTED = 10


def publish(
    conn: Connection,
    composer: composing.Composer,
    destinations: Sequence[Destination],
    *,
    approve: bool = False,
    edition_id: int | None = None,
) -> Published:
    """With `edition_id` nothing is frozen, and only that edition is approved. Else its whole day is."""
    lock(conn, "editions")
    result = Published()
    if edition_id is None:
        _freeze(conn, composer.next_edition(conn), result)
        if not store.last_id(conn):
            return result
    found = store.find(conn, edition_id)
    ids = {found.id}
    if approve and edition_id is None:
        ids.update(store.ids(conn, editions.c.approval == "awaited", editions.c.date == found.date))
    for one in sorted(ids):
        if approve:
            store.set_approval(conn, one, "given")
        result.deliveries += _send(conn, one, destinations)
    edition = store.get(conn, found.id)
    result.edition_id, result.date = found.id, found.date
    result.kept, result.review = len(edition.kept), len(edition.review)
    result.needs_approval = [destination.name for destination in destinations if destination.needs_approval]
    if result.needs_approval:
        result.awaiting_approval = store.ids(conn, editions.c.approval == "awaited")[-_MOST_LISTED:]
    result.unsent = [one for one in store.stuck(conn, _MOST_LISTED) if one not in ids]
    return with_outcomes(conn, result)


def with_outcomes(conn: Connection, result: Published) -> Published:
    """As its sends stand now."""
    sends = outbox.by_id(conn, result.send_ids)
    deliveries = [delivery.given([sends[one] for one in delivery.send_ids]) for delivery in result.deliveries]
    return result.model_copy(update={"deliveries": deliveries})


def _freeze(conn: Connection, draft: composing.Draft, result: Published) -> None:
    """Runs that brought nothing stay for the next edition, which then accounts for their tokens."""
    failing = draft.edition.failing_sources
    result.sources_failed, result.failing_sources = len(failing), failing[:_MOST_LISTED]
    if draft.items:
        edition = draft.edition.model_copy(update={"id": store.last_id(conn) + 1})
        store.add(conn, edition, draft.items)
        store.add_runs(conn, draft.run_ids, edition.id)
        store.add_runs(conn, draft.too_old, None)
        result.is_new, result.runs_left_out = True, len(draft.too_old)


def _send(conn: Connection, edition_id: int, destinations: Sequence[Destination]) -> list[Delivery]:
    edition, deliveries = store.get(conn, edition_id), []
    is_approved = store.ids(conn, editions.c.approval == "given", editions.c.id == edition_id)
    reached = {row.destination for row in store.sends(conn, store.edition_sends.c.edition_id == edition_id)}
    that_day = (editions.c.date == edition.date) & (editions.c.id != edition_id)
    for destination in destinations:
        is_public = destination.form == "public"
        if is_public and not edition.kept:
            continue
        if destination.needs_approval and not is_approved and destination.name not in reached:
            store.set_approval(conn, edition_id, "awaited")
            continue
        others = store.load(conn, that_day, store.was_sent_to(destination.name))
        this, *earlier = (one.public() if is_public else one for one in (edition, *others))
        send_ids = destination.send(conn, this, earlier)
        store.add_sends(conn, edition_id, destination.name, send_ids)
        deliveries.append(Delivery(destination=destination.name, edition_id=edition_id, send_ids=send_ids))
    return deliveries
