"""Copying every row between two databases of the same schema, of which at least one is SQLite."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

_AT_A_TIME = 50  # a row may hold a whole article


def tables_of(sqlite: Connection) -> list[sa.Table]:
    """As they are there, which may be an earlier schema. Each comes after those that it refers to."""
    found = sa.MetaData()
    found.reflect(sqlite, only=lambda name, _: not name.startswith(("alembic_version", "passage_terms")))
    return found.sorted_tables


def is_empty(conn: Connection, tables: list[sa.Table]) -> bool:
    there = sa.inspect(conn).get_table_names()
    return not any(conn.scalar(sa.select(sa.exists().select_from(table))) for table in tables if table.name in there)


def copy(source: Connection, target: Connection, tables: list[sa.Table]) -> None:
    """But for the search index, which the two databases keep differently."""
    for table in tables:
        _copy_rows(source, target, table)
        if (counted := table.autoincrement_column) is not None:
            highest = source.scalar(sa.select(sa.func.max(counted))) or 0
            _set_last_id(target, counted, max(highest, _last_id(source, counted) or 0))


def _copy_rows(source: Connection, target: Connection, table: sa.Table) -> None:
    # JSON is moved as the text that it is.
    as_text = {column.name for column in table.c if isinstance(column.type, sa.JSON)}
    into = sa.table(table.name, *(sa.column(c.name, None if c.name in as_text else c.type) for c in table.c))
    # A row may refer to a later one of its own table, so such columns are filled in afterwards.
    inward = {key.parent.name for key in table.foreign_keys if key.column.table is table}
    query = sa.select(*(sa.cast(c, sa.Text) if c.name in as_text else c for c in table.c if c.name not in inward))
    with source.execute(query.execution_options(yield_per=_AT_A_TIME)) as result:
        for rows in result.partitions():
            target.execute(into.insert(), [row._asdict() for row in rows])
    for name in inward:
        for id_, value in source.execute(sa.select(*table.c["id", name]).where(table.c[name].is_not(None))).all():
            target.execute(table.update().filter_by(id=id_).values({name: value}))


def _last_id(conn: Connection, column: sa.Column[Any]) -> Any:
    """The last that was given out. A deleted task's number must not come again."""
    if conn.dialect.name == "sqlite":
        return conn.scalar(sa.text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": column.table.name})
    return conn.scalar(sa.select(sa.func.pg_sequence_last_value(_sequence(column))))


def _set_last_id(conn: Connection, column: sa.Column[Any], last: int) -> None:
    if last and conn.dialect.name == "sqlite":
        values = {"name": column.table.name, "last": last}
        conn.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        conn.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    elif last:
        conn.execute(sa.select(sa.func.setval(_sequence(column), last)))


def _sequence(column: sa.Column[Any]) -> Any:
    """Null for a column that has none, which the functions on sequences pass over."""
    return sa.func.pg_get_serial_sequence(column.table.name, column.name)
