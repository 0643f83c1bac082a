"""The world's rows. Every change goes through here, is checked, and gives the world a new revision."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from typing import Any

import pydantic_core
import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, lock, metadata, now, upsert
from signaldesk.core.errors import InputError, NotFound, suggest, validated
from signaldesk.core.paging import Paging
from signaldesk.core.text import fold
from signaldesk.office.world.models import RECORDS, Charter, Kind, Record


def _table(name: Kind, *columns: sa.Column[Any]) -> sa.Table:
    # People quote ids, so one is never given twice.
    return sa.Table(name, metadata, sa.Column("id", sa.Integer, primary_key=True), *columns, sqlite_autoincrement=True)


def _names(column: str, kind: Kind) -> sa.Column[str]:
    on_delete = "SET NULL" if kind == "members" else None
    return sa.Column(column, sa.Text, sa.ForeignKey(f"{kind}.name", onupdate="CASCADE", ondelete=on_delete), index=True)


members = _table(
    "members",
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("skills", Json, nullable=False),
    sa.Column("weekly_hours", sa.Double, nullable=False),
    sa.Column("hourly_cost", sa.Double),
    sa.Column("chat_ids", Json, nullable=False),
)
projects = _table(
    "projects",
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("description", sa.Text, nullable=False),
    _names("owner", "members"),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("deadline", sa.Date),
    sa.Column("budget", sa.Double),
    sa.Column("spent", sa.Double, nullable=False),
    sa.Column("keywords", Json, nullable=False),
)
tasks = _table(
    "tasks",
    sa.Column("title", sa.Text, nullable=False),
    _names("project", "projects"),
    sa.Column("estimate_hours", sa.Double),
    sa.Column("skill", sa.Text),
    _names("assignee", "members"),
    sa.Column("due_date", sa.Date),
    sa.Column("depends_on", Json, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("note", sa.Text, nullable=False),
)
budgets = _table(
    "budgets",
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("amount", sa.Double, nullable=False),
    sa.Column("spent", sa.Double, nullable=False),
    sa.Column("start_date", sa.Date),
    sa.Column("end_date", sa.Date),
)
risks = _table(
    "risks",
    sa.Column("title", sa.Text, nullable=False),
    _names("project", "projects"),
    sa.Column("level", sa.Text, nullable=False),
    _names("owner", "members"),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("mitigation", sa.Text, nullable=False),
)
# Only of tasks that were seen to become done, not those that were entered so.
task_finishes = sa.Table(
    "task_finishes",
    metadata,
    sa.Column("task_id", sa.Integer, sa.ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("at", sa.Double, nullable=False),
)
# One row. The revision is random, so that one which was rolled back is never seen again.
world = sa.Table(
    "world",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("revision", sa.Text, nullable=False),
    sa.Column("charter", Json),
)

TABLES: dict[Kind, sa.Table] = {
    "members": members,
    "projects": projects,
    "tasks": tasks,
    "budgets": budgets,
    "risks": risks,
}
REFERENCES: dict[str, Kind] = {"owner": "members", "assignee": "members", "project": "projects"}
_REVISION = sa.select(world.c.revision)


def revision(conn: Connection) -> str:
    return conn.scalar(_REVISION) or ""


def charter(conn: Connection) -> Charter:
    return Charter.model_validate(conn.scalar(sa.select(world.c.charter)) or {})


def set_charter(conn: Connection, given: Charter) -> None:
    Editor(conn)
    conn.execute(world.update().values(charter=given))


def rows(conn: Connection, kind: Kind) -> Sequence[Any]:
    return conn.execute(sa.select(TABLES[kind]).order_by(TABLES[kind].c.id)).all()


def page(conn: Connection, kind: Kind, paging: Paging) -> tuple[list[dict[str, Any]], int]:
    found, total = paging.of(conn, sa.select(TABLES[kind]).order_by(TABLES[kind].c.id))
    return [row._asdict() for row in found], total


def get(conn: Connection, kind: Kind, id_: int) -> Record:
    if (row := conn.execute(sa.select(TABLES[kind]).filter_by(id=id_)).first()) is None:
        raise NotFound(f"There is no {kind[:-1]} {id_}.")
    return RECORDS[kind].model_validate(row._asdict())


def finished_since(conn: Connection, at: float) -> set[int]:
    return set(conn.scalars(sa.select(task_finishes.c.task_id).where(task_finishes.c.at >= at)))


def copy(source: Connection, target: Connection) -> None:
    for table in (world, *TABLES.values()):
        if found := [row._asdict() for row in source.execute(sa.select(table))]:
            target.execute(table.insert(), found)


@contextmanager
def scratch(conn: Connection) -> Iterator[Connection]:
    """A copy of the world, in memory."""
    engine = sa.create_engine("sqlite://", json_serializer=lambda value: pydantic_core.to_json(value).decode())
    try:
        with engine.connect() as target:
            metadata.create_all(target, [world, task_finishes, *TABLES.values()], checkfirst=False)
            copy(conn, target)
            target.commit()
            yield target
    finally:
        engine.dispose()


class Editor:
    """One transaction's changes. It holds the world's lock until that ends."""

    def __init__(self, conn: Connection) -> None:
        self._conn = conn
        self._known: dict[Kind, dict[str, Any]] = {}
        lock(conn, "world")
        fresh = {"revision": secrets.token_hex(8)}
        conn.execute(upsert(conn, world).values(id=1, **fresh).on_conflict_do_update(index_elements=["id"], set_=fresh))

    def named(self, kind: Kind) -> dict[str, Any]:
        """The ids and names of members, projects or budgets, by folded name."""
        if kind not in self._known:
            found = self._conn.execute(sa.select(*TABLES[kind].c["id", "name"]))
            self._known[kind] = {fold(row.name): row for row in found}
        return self._known[kind]

    def save(
        self, kind: Kind, values: Mapping[str, object], id_: int | None = None, *, checks_order: bool = True
    ) -> int:
        """Adds a record, or changes the given fields of one. After many tasks, one `check_order` serves for all."""
        before = get(self._conn, kind, id_).model_dump() if id_ else {}
        row = validated(RECORDS[kind], before | dict(values)).model_dump(exclude={"id"})
        for field in row.keys() & REFERENCES.keys():
            row[field] = row[field] and self._resolve(REFERENCES[field], row[field], field)
        if "name" in row and (other := self.named(kind).get(fold(row["name"]))) and other.id != id_:
            raise InputError(f"name: there is already a {kind[:-1]} called '{other.name}'.")
        table, conn = TABLES[kind], self._conn
        if id_:
            conn.execute(table.update().where(table.c.id == id_), row)
        else:
            id_ = int(conn.execute(table.insert().returning(table.c.id), row).scalar_one())
        if "name" in row and row["name"] != before.get("name"):
            self.named(kind).pop(fold(before.get("name", "")), None)
            self.named(kind)[fold(row["name"])] = conn.execute(
                sa.select(*table.c["id", "name"]).filter_by(id=id_)
            ).one()
            if kind == "members" and before:
                self._rename_approver(before["name"], row["name"])
        if kind == "tasks" and row["status"] == "done" != before.get("status", "done"):
            at = {"at": now(conn)}
            conn.execute(
                upsert(conn, task_finishes)
                .values(task_id=id_, **at)
                .on_conflict_do_update(index_elements=["task_id"], set_=at)
            )
        if checks_order and row.get("depends_on") and row["depends_on"] != before.get("depends_on"):
            self.check_order()
        return id_

    def delete(self, kind: Kind, id_: int) -> None:
        """A member's tasks become unassigned, and a task's dependents no longer wait for it."""
        record, conn = get(self._conn, kind, id_).model_dump(), self._conn
        if kind == "projects" and any(
            conn.scalar(sa.select(t.c.id).filter_by(project=record["name"])) for t in (tasks, risks)
        ):
            raise InputError(
                f"'{record['name']}' has tasks or risks. Delete those first, or set its status to cancelled."
            )
        if kind == "members" and fold(record["name"]) in map(fold, charter(conn).approvers):
            raise InputError(f"'{record['name']}' is an approver. Change the charter first.")
        if kind == "tasks":
            for task, needs in self._order().items():
                if id_ in needs:
                    conn.execute(tasks.update().filter_by(id=task).values(depends_on=[n for n in needs if n != id_]))
        conn.execute(TABLES[kind].delete().filter_by(id=id_))
        self._known.pop(kind, None)

    def check_order(self) -> None:
        order = self._order()
        if missing := sorted({need for needs in order.values() for need in needs} - order.keys()):
            raise InputError(f"depends_on: there is no task {missing[0]}.")
        try:
            TopologicalSorter(order).prepare()
        except CycleError as cycle:
            titles: dict[int, str] = dict(
                self._conn.execute(sa.select(*tasks.c["id", "title"]).where(tasks.c.id.in_(cycle.args[1][:20]))).all()
            )
            chain = " -> ".join(titles[task] for task in cycle.args[1][:20])
            raise InputError(f"depends_on: these tasks would wait for each other: {chain}.") from None

    def _order(self) -> dict[int, list[int]]:
        return dict(self._conn.execute(sa.select(*tasks.c["id", "depends_on"])).all())

    def _resolve(self, kind: Kind, name: str, field: str) -> str:
        if (row := self.named(kind).get(fold(name))) is None:
            advice = suggest(name, (row.name for row in self.named(kind).values()))
            raise InputError(f"{field}: there is no {kind[:-1]} called '{name}'. {advice}")
        return str(row.name)

    def _rename_approver(self, old: str, new: str) -> None:
        current = charter(self._conn)
        current.approvers = [new if fold(name) == fold(old) else name for name in current.approvers]
        self._conn.execute(world.update().values(charter=current))
