"""Records as forms. A form saves only the fields that were changed in it, and none that somebody else changed too."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.errors import InputError, NotFound, validated
from signaldesk.core.text import fold, split_terms
from signaldesk.office.sheets import cells
from signaldesk.office.sheets.vocabulary import VALUES, Column, Sheet
from signaldesk.office.world import store
from signaldesk.office.world.models import RECORDS, Charter, Kind

Texts = dict[str, str]
_BY_LINE = ("goals", "exclusions")


class Faults(InputError):
    def __init__(self, by_field: Texts) -> None:
        super().__init__("; ".join(f"{field}: {fault}" for field, fault in by_field.items()))
        self.by_field = by_field


class Stale(InputError):
    def __init__(self, fields: list[str]) -> None:
        super().__init__(f"Somebody has changed {', '.join(fields)} meanwhile.")
        self.fields = fields


def texts(conn: Connection, kind: Sheet, id_: int | None) -> Texts:
    """What its form shows: the stored record, or else the defaults."""
    values = {name: None if field.is_required() else field.default for name, field in _model(kind).model_fields.items()}
    if kind == "charter" or id_:
        values = dict(store.charter(conn) if kind == "charter" else store.get(conn, kind, id_ or 0))
    return {name: _text(Column(kind, name), value) for name, value in values.items() if name != "id"}


def save(conn: Connection, kind: Sheet, id_: int | None, typed: Mapping[str, str], seen: Mapping[str, str]) -> int:
    """`seen` is what the form first showed."""
    editor, current = store.Editor(conn), texts(conn, kind, id_)
    is_new = kind != "charter" and not id_
    changed = [name for name in current if name in typed and (is_new or _differ(typed, seen, name))]
    values, faults = dict[str, Any](), Texts()
    for name in changed:
        try:
            values[name] = _value(conn, Column(kind, name), typed[name].strip(), typed.get("project", ""))
        except ValueError as error:
            faults[name] = str(error)
    if faults:
        raise Faults(faults)
    if not is_new and (clashes := rebased(typed, seen, current)[1]):
        raise Stale(clashes)
    try:
        if kind == "charter":
            store.set_charter(conn, validated(Charter, dict(store.charter(conn)) | values))
            return 0
        return editor.save(kind, values, id_)
    except InputError as error:
        place, _, fault = str(error).partition(": ")
        if (name := place.partition(".")[0]) in current:
            raise Faults({name: fault}) from None
        raise


def delete(conn: Connection, kind: Kind, id_: int, seen: Mapping[str, str]) -> None:
    editor = store.Editor(conn)
    try:
        current = texts(conn, kind, id_)
    except NotFound:
        return
    if changed := [name for name in current if _differ(current, seen, name)]:
        raise Stale(changed)
    editor.delete(kind, id_)


def rebased(typed: Mapping[str, str], seen: Mapping[str, str], current: Texts) -> tuple[Texts, list[str]]:
    """The record as it now is, under what was changed in the form; and the fields in which the two changes clash."""
    own = {name: typed[name] for name in current if name in typed and _differ(typed, seen, name)}
    return current | own, [name for name in own if _differ(current, seen, name) and _differ(current, own, name)]


def _model(kind: Sheet) -> type[BaseModel]:
    return Charter if kind == "charter" else RECORDS[kind]


def _differ(one: Mapping[str, str], other: Mapping[str, str], name: str) -> bool:
    return one.get(name, "").strip() != other.get(name, "").strip()


def _is_chosen(column: Column) -> bool:
    return (column.kind, column.field) in VALUES or column.field in store.REFERENCES


def _text(column: Column, value: Any) -> str:
    if _is_chosen(column):
        return value or ""
    if column.field in _BY_LINE:
        return "\n".join(value)
    if isinstance(value, list):
        return ", ".join(str(cells.write(column, [item], "en")) for item in value)
    return str(cells.write(column, value, "en"))


def _value(conn: Connection, column: Column, text: str, project: str) -> Any:
    """Read as a spreadsheet's cell is, so 20万 and 3人天 serve here too."""
    value: Any = text or None
    if column.field == "depends_on":
        value = list(dict.fromkeys(_task(conn, name, project) for name in split_terms(text)))
    elif column.field in _BY_LINE:
        value = [line.strip() for line in text.splitlines() if line.strip()]
    elif not _is_chosen(column):
        value = cells.read(column, text, ",")
    field = _model(column.kind).model_fields[column.field]
    if value is None and field.is_required():
        raise ValueError("must not be empty")
    return field.default if value is None else value


def _task(conn: Connection, name: str, project: str) -> int:
    """By number or by title, and a title in the task's own project first."""
    if (number := fold(name).lstrip("#")).isdecimal():
        return int(number)
    found = conn.execute(sa.select(*store.tasks.c["id", "project"]).filter_by(title=name)).all()
    match [row for row in found if row.project == project] or found:
        case [only]:
            return int(only.id)
        case []:
            raise ValueError(f"there is no task called '{name}'.")
    raise ValueError(f"several tasks are called '{name}'. Give its number.")
