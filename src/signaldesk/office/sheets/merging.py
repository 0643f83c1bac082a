"""Puts the rows of an import into the world."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from signaldesk.core.errors import InputError, validated
from signaldesk.core.text import fold
from signaldesk.office.sheets import matching
from signaldesk.office.sheets.matching import Stored
from signaldesk.office.sheets.tables import KEY, Findings, Row, Table
from signaldesk.office.sheets.vocabulary import Sheet
from signaldesk.office.world import store
from signaldesk.office.world.models import RECORDS, Charter, Kind


class Merger:
    def __init__(self, conn: Connection, findings: Findings) -> None:
        self._conn, self._findings, self._editor = conn, findings, store.Editor(conn)
        self.counts: defaultdict[Sheet, Counter[str]] = defaultdict(Counter)

    def merge(self, tables: Sequence[Table]) -> None:
        for kind in RECORDS:
            sheets = [
                [row for row in table.rows if self._is_named(kind, row)] for table in tables if table.kind == kind
            ]
            if not sheets:
                continue
            self.counts[kind].clear()  # so that a sheet with no rows is reported too
            stored = [row._asdict() for row in store.rows(self._conn, kind)]
            rows = [row for sheet in sheets for row in sheet]
            if kind == "tasks":
                self._merge_tasks(sheets, stored)
                continue
            known = matching.by_title(rows, stored, self._findings) if kind == "risks" else self._by_name(rows, stored)
            for row in rows:
                self._save(kind, row, known.get(row))
        if charters := [table for table in tables if table.kind == "charter"]:
            self._merge_charter([row for table in charters for row in table.rows])

    @contextmanager
    def _blaming(self, row: Row) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            name, _, message = str(error).partition(": ")
            if not (row.is_faulty and message.startswith("Field required")):
                self._findings.fault(row, name.partition(".")[0], message.replace("Field required", "needs a value"))

    def _is_named(self, kind: Kind, row: Row) -> bool:
        if not (name := row.values.get(KEY[kind])) and not row.is_faulty:
            self._findings.fault(row, KEY[kind], "must not be empty")
        return bool(name)

    def _by_name(self, rows: list[Row], stored: list[Stored]) -> dict[Row, Stored]:
        named, seen = {fold(record["name"]): record for record in stored}, dict[str, Row]()
        for row in list(rows):
            if (first := seen.setdefault(fold(row.values["name"]), row)) is not row:
                self._findings.fault(
                    row, "name", f"'{row.values['name']}' is also in {first.place}, row {first.number}"
                )
                rows.remove(row)
        return {row: named[name] for name, row in seen.items() if name in named}

    def _save(self, kind: Kind, row: Row, before: Stored | None, **resolved: object) -> int | None:
        """An empty cell gives the field's default."""
        fields, values = RECORDS[kind].model_fields, Stored()
        for name, value in (row.values | resolved).items():
            if name not in ("id", "number") and not (value is None and fields[name].is_required() and not before):
                values[name] = fields[name].default if value is None and not fields[name].is_required() else value
        with self._blaming(row):
            for name in values.keys() & store.REFERENCES.keys():
                values[name] = values[name] and self._spelling(name, values[name])
            if before and validated(RECORDS[kind], before | values).model_dump() == before:
                self.counts[kind]["unchanged"] += 1
                return int(before["id"])
            self.counts[kind]["changed" if before else "added"] += 1
            return self._editor.save(kind, values, before["id"] if before else None, checks_order=False)
        return None

    def _spelling(self, field: str, name: str) -> str:
        """The world's own, so that another letter case is no change. A project is created on first mention."""
        if known := self._editor.named(store.REFERENCES[field]).get(fold(name)):
            return str(known.name)
        if field == "project":
            validated(RECORDS["tasks"], {"title": "-", "project": name})  # for a fault to name this column
            self._editor.save("projects", {"name": name})
            self.counts["projects"]["added"] += 1
        return name

    def _merge_tasks(self, sheets: list[list[Row]], stored: list[Stored]) -> None:
        by_id = [matching.by_id(sheet, stored) for sheet in sheets]
        known = {row: task for found in by_id for row, task in (found or {}).items()}
        taken = {task["id"] for task in known.values()}
        rest = [row for sheet in sheets for row in sheet if row not in known]
        known |= matching.by_title(rest, [task for task in stored if task["id"] not in taken], self._findings)
        taken = {task["id"] for task in known.values()}
        after = {
            row: known.get(row, {}) | {name: row.values[name] for name in ("title", "project") if name in row.values}
            for sheet in sheets
            for row in sheet
        }
        dependencies = matching.Dependencies([*after.values(), *(task for task in stored if task["id"] not in taken)])
        needs: dict[Row, list[Stored]] = {}
        for sheet, found in zip(sheets, by_id, strict=True):
            dependencies.enter({row: after[row] for row in sheet}, has_our_ids=found is not None)
            for row in sheet:
                if text := row.values.pop("depends_on", None):
                    with self._blaming(row):
                        needs[row] = dependencies.of(after[row], text)
                elif "depends_on" in row.headers:
                    needs[row] = []

        def ids(row: Row) -> list[int]:
            return [task.get("id") or 0 for task in needs[row]]

        later = []
        for row, task in after.items():
            order = {"depends_on": ids(row)} if row in needs else {}
            if 0 in order.get("depends_on", ()):  # it waits for a row that has no id yet
                later.append(row)
                order = {"depends_on": []}
            # Another dependency is a change, even while only the later save can show it.
            before = known[row] | {"depends_on": [1]} if row in known and later[-1:] == [row] else known.get(row)
            task["id"] = self._save("tasks", row, before, **order)
        for row in later:
            if after[row]["id"] and all(ids(row)):
                with self._blaming(row):
                    self._editor.save("tasks", {"depends_on": ids(row)}, after[row]["id"], checks_order=False)
        try:
            self._editor.check_order()
        except InputError as error:
            chain = str(error).split(": ", 2)[-1].removesuffix(".").split(" -> ")
            with self._blaming(min(after, key=lambda row: not (needs.get(row) and row.values["title"] in chain))):
                raise

    def _merge_charter(self, rows: list[Row]) -> None:
        before, given = store.charter(self._conn), Stored()
        for row in rows:
            for name in row.values.keys() & Charter.model_fields.keys():
                value, held = row.values[name], given.setdefault(name, getattr(Charter(), name))
                if value is not None and held not in (None, value) and not isinstance(held, list):
                    self._findings.fault(row, name, "a row above gives another limit")
                elif value is not None:
                    with self._blaming(row):
                        whole = held + value if isinstance(held, list) else value
                        given[name] = getattr(validated(Charter, {name: whole}), name)
        after = before.model_copy(update=given)
        self.counts["charter"]["unchanged" if after == before else "added" if before == Charter() else "changed"] += 1
        store.set_charter(self._conn, after)
