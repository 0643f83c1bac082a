"""Which passages hold a term: FTS5 in SQLite, a GIN index in PostgreSQL. Only this file knows the difference.

Neither database splits words or ranks. Terms hold no quote or operator, so they go into a query as they are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import sqlalchemy as sa
from sqlalchemy import Connection

# Counting stops here, which keeps a common term as cheap as a rare one.
_SAMPLE = 2000


@dataclass(frozen=True)
class _Sql:
    add: str
    remove: str
    sample: str
    newest: str
    quoted: str
    both: str


_FTS5 = "SELECT rowid AS id FROM passage_terms WHERE passage_terms MATCH :terms"
_GIN = "SELECT id FROM passage_terms WHERE terms @@ CAST(:terms AS tsquery)"
_SQL = {
    "sqlite": _Sql(
        add="INSERT INTO passage_terms (rowid, terms) VALUES (:id, :terms)",
        # The table keeps no copy of the terms, so it must be told which to forget.
        remove="INSERT INTO passage_terms (passage_terms, rowid, terms) VALUES ('delete', :id, :terms)",
        sample=f"SELECT count(*), max(id) - min(id) + 1 FROM ({_FTS5} LIMIT :most)",
        newest=f"SELECT group_concat(id) FROM ({_FTS5} ORDER BY rowid DESC LIMIT :most)",
        quoted='"{}"',
        both=" AND ",
    ),
    "postgresql": _Sql(
        add="INSERT INTO passage_terms VALUES (:id, CAST(:terms AS tsvector))",
        remove="DELETE FROM passage_terms WHERE id = :id",
        # Materialised, or the planner meets the limit by reading every row in the hope of early matches.
        sample=f"WITH found AS MATERIALIZED ({_GIN}) "
        "SELECT count(*), max(id) - min(id) + 1 FROM (SELECT id FROM found LIMIT :most) AS few",
        newest=f"WITH found AS MATERIALIZED ({_GIN}) "
        "SELECT string_agg(CAST(id AS text), ',') FROM (SELECT id FROM found ORDER BY id DESC LIMIT :most) AS few",
        quoted="'{}'",
        both=" & ",
    ),
}
_statement = cache(sa.text)


def add(conn: Connection, passages: dict[int, str]) -> None:
    _write(conn, _SQL[conn.dialect.name].add, passages)


def remove(conn: Connection, passages: dict[int, str]) -> None:
    _write(conn, _SQL[conn.dialect.name].remove, passages)


def _write(conn: Connection, statement: str, passages: dict[int, str]) -> None:
    if passages:  # in order, since FTS5 starts a new segment whenever an id goes down
        conn.execute(_statement(statement), [{"id": id_, "terms": terms} for id_, terms in sorted(passages.items())])


def prefer(conn: Connection) -> None:
    """For a common term PostgreSQL would read every row instead, not counting what it costs to unpack each."""
    if conn.dialect.name == "postgresql":
        conn.exec_driver_sql("SET LOCAL enable_seqscan = off")


def share(conn: Connection, term: str, total: int) -> float:
    """The share of all `total` passages that hold `term`. A common term's is judged by how densely it occurs."""
    sql = _SQL[conn.dialect.name]
    count, span = conn.execute(_statement(sql.sample), {"terms": sql.quoted.format(term), "most": _SAMPLE}).one()
    return float(count / (min(span, total) if count == _SAMPLE else total))


def newest(conn: Connection, terms: Sequence[str], most: int) -> list[int]:
    """The passages that hold all `terms`. They come as one string, which is several times cheaper than rows."""
    sql = _SQL[conn.dialect.name]
    ids = conn.scalar(_statement(sql.newest), {"terms": sql.both.join(map(sql.quoted.format, terms)), "most": most})
    return list(map(int, ids.split(","))) if ids else []
