"""The fingerprints of the last 30 days' stories. Their texts stay with their runs."""

from collections.abc import Collection, Iterable, Mapping

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, batches, metadata, now
from signaldesk.reader.reposts.fingerprints import MOST_HOLDERS, Fingerprint, Index

DAYS = 30

fingerprints = sa.Table(
    "fingerprints",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("run_id", sa.Text, nullable=False, index=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("is_partial", sa.Boolean, nullable=False),
    # When it was delivered. Until then, when it was made, and it has no rows in `fingerprint_keys`.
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
    mine = {"run_id": run_id, "at": now(conn)}
    if rows := [{**mine, "position": at, "is_partial": at in partial, "fingerprint": one} for at, one in made.items()]:
        conn.execute(fingerprints.insert(), rows)


def held(conn: Connection, run_id: str) -> dict[int, Fingerprint]:
    query = sa.select(fingerprints.c.position, fingerprints.c.fingerprint).where(fingerprints.c.run_id == run_id)
    return {position: Fingerprint(*value) for position, value in conn.execute(query)}


def remember(conn: Connection, run_id: str, delivered: Collection[int]) -> None:
    """Index the stories at these positions. Forget the run's others, and all that are too old."""
    c, at = fingerprints.c, now(conn)
    rows = conn.execute(sa.select(c.id, c.position, c.fingerprint).where(c.run_id == run_id)).all()
    for batch in batches([row.id for row in rows if row.position not in delivered]):
        conn.execute(fingerprints.delete().where(c.id.in_(batch)))
    conn.execute(fingerprints.update().where(c.run_id == run_id).values(at=at))
    for some in batches([row for row in rows if row.position in delivered]):
        keys = [{"key": key, "id": row.id} for row in some for key in Fingerprint(*row.fingerprint).keys]
        if keys:
            conn.execute(fingerprint_keys.insert(), keys)
    too_old = c.at < _oldest(conn)
    if conn.scalar(sa.select(sa.exists().where(too_old))):
        conn.execute(fingerprint_keys.delete().where(fingerprint_keys.c.id.in_(sa.select(c.id).where(too_old))))
        conn.execute(fingerprints.delete().where(too_old))


def recall(conn: Connection, like: Iterable[Fingerprint], run_id: str, *, since: float = 0) -> Index[Place]:
    """The stories that other runs delivered and that share a telling key with one of these."""
    c, k = fingerprints.c, fingerprint_keys.c
    index: Index[Place] = Index()
    recent = (c.at >= max(since, _oldest(conn)), c.run_id != run_id)
    if not conn.scalar(sa.select(sa.exists().where(*recent))):
        return index
    ids: set[int] = set()
    for batch in batches(sorted({key for fingerprint in like for key in fingerprint.keys}), 2000):
        telling = sa.select(k.key).where(k.key.in_(batch)).group_by(k.key).having(sa.func.count() <= MOST_HOLDERS)
        ids.update(conn.scalars(sa.select(k.id).where(k.key.in_(telling))))
    for batch in batches(sorted(ids)):
        for row in conn.execute(sa.select(fingerprints).where(c.id.in_(batch), *recent).order_by(c.id)):
            index.add((row.run_id, row.position), Fingerprint(*row.fingerprint))
    return index


def _oldest(conn: Connection) -> float:
    return now(conn) - DAYS * 86_400
