"""What an import changes, record by record."""

from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.office.sheets.tables import KEY
from signaldesk.office.sheets.vocabulary import Sheet
from signaldesk.office.world import store
from signaldesk.office.world.models import RECORDS

Contents = dict[tuple[Sheet, int], dict[str, Any]]


class Change(BaseModel):
    kind: Sheet
    name: str
    is_new: bool
    # By field: what it was, and what it becomes.
    fields: dict[str, tuple[Any, Any]]


def contents(conn: Connection) -> Contents:
    found: Contents = {(kind, row.id): row._asdict() for kind in RECORDS for row in store.rows(conn, kind)}
    return found | {("charter", 0): store.charter(conn).model_dump()}


def between(before: Contents, after: Contents) -> list[Change]:
    """Changes to what exists come first, since only they can lose anything."""

    def shown(world: Contents, field: str, value: Any) -> Any:
        return [world["tasks", id_]["title"] for id_ in value] if field == "depends_on" and value else value

    found = []
    for (kind, id_), new in after.items():
        if new != (old := before.get((kind, id_), {})):
            key = KEY.get(kind, "")
            fields = {
                name: (shown(before, name, old.get(name)), shown(after, name, value))
                for name, value in new.items()
                if (value != old[name] if old else value and name not in ("id", key))
            }
            found.append(Change(kind=kind, name=new.get(key, ""), is_new=not old, fields=fields))
    return sorted(found, key=lambda change: change.is_new)
