"""Settling a signal. Each decision is kept, with who made it and what it takes to undo it."""

from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import lock, now
from signaldesk.core.errors import InputError, NotFound
from signaldesk.office.signals import store
from signaldesk.office.signals.store import project_signal_links, signal_decisions, signal_reports, signals

_c, _links, _decisions = signals.c, project_signal_links.c, signal_decisions.c


def settle(
    conn: Connection, signal_id: int, status: Literal["open", "accepted", "declined", "converted"], by: str
) -> int | None:
    """The decision's id. As with `snooze` and `merge`, it is None if the signal was so already."""
    return _decide(conn, _standing(conn, signal_id), status, by, {"status": status, "snoozed_until": None})


def snooze(conn: Connection, signal_id: int, until: datetime, by: str) -> int | None:
    if until.timestamp() <= now(conn):
        raise InputError("until: that time has passed.")
    values = {"status": "open", "snoozed_until": until.timestamp()}
    return _decide(conn, _standing(conn, signal_id), "snoozed", by, values)


def merge(conn: Connection, signal_id: int, into: int, by: str) -> int | None:
    lock(conn, "signals")
    if store.held(conn, signal_id).merged_into == into:
        return None
    if (row := _standing(conn, signal_id)).id == _standing(conn, into).id:
        raise InputError("A signal cannot be merged into itself.")
    reports = signal_reports.update().filter_by(signal_id=signal_id).values(signal_id=into)
    followers = signals.update().filter_by(merged_into=signal_id).values(merged_into=into)
    moved = {
        "into": into,
        "reports": conn.scalars(reports.returning(signal_reports.c.id)).all(),
        "followers": conn.scalars(followers.returning(_c.id)).all(),
        "projects": sorted(_projects(conn, signal_id) - _projects(conn, into)),
    }
    store.link(conn, into, _projects(conn, signal_id))
    return _decide(conn, row, "merged", by, {"status": "merged", "merged_into": into}, moved)


def expect(conn: Connection, signal_id: int, status: str) -> None:
    """Refuses if it is no longer as a page showed it. A snooze ends by itself, so that counts as open."""
    if _standing(conn, signal_id).status != ("open" if status == "snoozed" else status):
        raise InputError(f"Signal {signal_id} has been settled meanwhile. Look at it again.")


def undo(conn: Connection, decision_id: int, by: str) -> int:
    """The signal's id. Undoing twice is undoing once."""
    lock(conn, "signals")
    if (made := conn.execute(sa.select(signal_decisions).filter_by(id=decision_id)).first()) is None:
        raise NotFound(f"There is no decision {decision_id}.")
    row, moved = store.held(conn, made.signal_id), made.before["moved"]
    if made.undone_by:
        return int(row.id)
    latest = sa.select(sa.func.max(_decisions.id)).filter_by(signal_id=row.id, undone_by=None)
    if conn.scalar(latest) != made.id or made.outcome == "converted":
        raise InputError(f"Signal {row.id} has been settled since, so that cannot be undone.")
    if moved:
        if row.merged_into != moved["into"]:
            raise InputError(f"Signal {moved['into']} was merged into {row.merged_into}. Undo that first.")
        conn.execute(signal_reports.update().where(signal_reports.c.id.in_(moved["reports"])).values(signal_id=row.id))
        conn.execute(signals.update().where(_c.id.in_(moved["followers"])).values(merged_into=row.id))
        conn.execute(
            project_signal_links.delete()
            .filter_by(signal_id=moved["into"])
            .where(_links.project_id.in_(moved["projects"]))
        )
    store.update(conn, row.id, **made.before["values"])
    conn.execute(signal_decisions.update().filter_by(id=made.id).values(undone_by=by))
    return int(row.id)


def _decide(
    conn: Connection, row: Any, outcome: str, by: str, values: dict[str, Any], moved: object = None
) -> int | None:
    if (before := {name: getattr(row, name) for name in values}) == values:
        return None
    store.update(conn, row.id, **values)
    made = {"signal_id": row.id, "outcome": outcome, "decided_by": by, "decided_at": now(conn)}
    made["before"] = {"values": before, "moved": moved}
    return int(conn.execute(signal_decisions.insert().returning(_decisions.id), made).scalar_one())


def _standing(conn: Connection, signal_id: int) -> Any:
    if (row := store.held(conn, signal_id)).merged_into:
        raise InputError(f"Signal {signal_id} was merged into {row.merged_into}.")
    return row


def _projects(conn: Connection, signal_id: int) -> set[int]:
    return set(conn.scalars(sa.select(_links.project_id).filter_by(signal_id=signal_id)))
