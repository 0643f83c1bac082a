"""The fingerprints of the last 30 days' stories. Their texts stay with their runs."""

from collections.abc import Collection, Iterable, Mapping

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, batches, lock, metadata, now
from signaldesk.reader.reposts.fingerprints import MOST_HOLDERS, Fingerprint, Index

DAYS = 30
_AT_A_TIME = 100

fingerprints = sa.Table(
    "fingerprints",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("run_id", sa.Text, nullable=False, index=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("is_partial", sa.Boolean, nullable=False),
    # `held` until its run delivers, then `delivered`, and `indexed` once it has its rows in `fingerprint_keys`.
    sa.Column("state", sa.Text, nullable=False, index=True),
    # When it was delivered. Until then, when it was made.
    sa.Column("at", sa.Double, nullable=False, index=True),
    sa.Column("fingerprint", Json, nullable=False),
)

fingerprint_keys = sa.Table(
    "fingerprint_keys",
    metadata,
    sa.Column("key", sa.BigInteger, primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True),
    sqlite_with_rowid=False,
)

Place = tuple[str, int]  # a run's id, and a position in it


def hold(conn: Connection, run_id: str, made: Mapping[int, Fingerprint], partial: Collection[int]) -> None:
    """Keep a run's fingerprints until it delivers."""
    conn.execute(fingerprints.delete().where(fingerprints.c.run_id == run_id))
    mine = {"run_id": run_id, "at": now(conn), "state": "held"}
    if rows := [{**mine, "position": at, "is_partial": at in partial, "fingerprint": one} for at, one in made.items()]:
        conn.execute(fingerprints.insert(), rows)


def held(conn: Connection, run_id: str) -> dict[int, Fingerprint]:
    query = sa.select(fingerprints.c.position, fingerprints.c.fingerprint).where(fingerprints.c.run_id == run_id)
    return {position: Fingerprint(*value) for position, value in conn.execute(query)}


def remember(conn: Connection, run_id: str, delivered: Collection[int]) -> None:
    """The stories at these positions are delivered. The run's others are forgotten."""
    c = fingerprints.c
    rows = conn.execute(sa.select(c.id, c.position).where(c.run_id == run_id)).all()
    for batch in batches([row.id for row in rows if row.position not in delivered]):
        conn.execute(fingerprints.delete().where(c.id.in_(batch)))
    conn.execute(fingerprints.update().where(c.run_id == run_id).values(at=now(conn), state="delivered"))


def upkeep(conn: Connection) -> bool:
    """Forgets a few that are too old, or else indexes a few. False when there is nothing left to do."""
    c, k = fingerprints.c, fingerprint_keys.c
    lock(conn, "fingerprints")

    def few(condition: sa.ColumnElement[bool]) -> dict[int, set[int]]:
        rows = conn.execute(sa.select(c.id, c.fingerprint).where(condition).limit(_AT_A_TIME))
        return {row.id: Fingerprint(*row.fingerprint).keys for row in rows}

    if old := few(c.at < _oldest(conn)):
        conn.execute(fingerprints.delete().where(c.id.in_(old)))
        if keys := [{"key": key, "id": id_} for id_ in old for key in old[id_]]:
            conn.execute(
                fingerprint_keys.delete().where(k.key == sa.bindparam("key"), k.id == sa.bindparam("id")), keys
            )
        return True
    if new := few(c.state == "delivered"):
        conn.execute(fingerprints.update().where(c.id.in_(new)).values(state="indexed"))
        # As a list, since binding so many numbers costs several times what storing them does.
        each = "json_each(:keys)" if conn.dialect.name == "sqlite" else "json_array_elements_text(CAST(:keys AS json))"
        insert = sa.text(f"INSERT INTO fingerprint_keys (key, id) SELECT CAST(value AS bigint), :id FROM {each}")
        conn.execute(insert, [{"id": id_, "keys": str(list(new[id_]))} for id_ in new])
    return bool(new)


def recall(conn: Connection, like: Iterable[Fingerprint], run_id: str, *, since: float = 0) -> Index[Place]:
    """The stories that other runs delivered and that share a telling key with one of these."""
    c, k = fingerprints.c, fingerprint_keys.c
    index: Index[Place] = Index()
    recent = (c.at >= max(since, _oldest(conn)), c.run_id != run_id, c.state != "held")
    if not conn.scalar(sa.select(sa.exists().where(*recent))):
        return index
    ids = set(conn.scalars(sa.select(c.id).where(c.state == "delivered")))
    for batch in batches(sorted({key for fingerprint in like for key in fingerprint.keys}), 2000):
        telling = sa.select(k.key).where(k.key.in_(batch)).group_by(k.key).having(sa.func.count() <= MOST_HOLDERS)
        ids.update(conn.scalars(sa.select(k.id).where(k.key.in_(telling))))
    for batch in batches(sorted(ids)):
        for row in conn.execute(sa.select(fingerprints).where(c.id.in_(batch), *recent).order_by(c.id)):
            index.add((row.run_id, row.position), Fingerprint(*row.fingerprint))
    return index


def _oldest(conn: Connection) -> float:
    return now(conn) - DAYS * 86_400
