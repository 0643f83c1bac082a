"""Documents and their passages."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import batches, lock, metadata
from signaldesk.core.text import chunks, fingerprint, one_line, printable
from signaldesk.knowledge import index, terms
from signaldesk.knowledge.models import Document

PASSAGE_SIZE = 1000

documents = sa.Table(
    "documents",
    metadata,
    # A hash of the key, which may be too long for an index.
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("tags", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("chat", sa.Text, index=True),
)

passages = sa.Table(
    "passages",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("document_id", sa.Text, sa.ForeignKey("documents.id"), nullable=False, index=True),
    sa.Column("text", sa.Text, nullable=False),
)

_WHOLE = sa.select(passages, *documents.c["kind", "title", "source", "tags", "chat"]).join(documents)


def id_of(key: str) -> str:
    return fingerprint(key, length=24)


def put(conn: Connection, given: Iterable[Document]) -> int:
    """Add or replace by key. Returns how many were new or changed."""
    written = 0
    for batch in batches(list({id_of(document.key): document for document in given}.items())):
        lock(conn, "knowledge")
        found = sa.select(*documents.c["id", "kind", "digest"]).where(documents.c.id.in_([id_ for id_, _ in batch]))
        known = {id_: (kind, digest) for id_, kind, digest in conn.execute(found)}
        changed: list[tuple[dict[str, Any], str]] = []
        for id_, document in batch:
            # A note stays a note when its folder is added.
            kind = known[id_][0] if id_ in known and document.kind == "document" else document.kind
            digest = fingerprint(document.title, document.source, document.tags, document.text)
            if known.get(id_) != (kind, digest):
                title, tags = one_line(document.title, 200), one_line(document.tags, 500)
                source = _storable(document.source)
                row = {"id": id_, "kind": kind, "title": title, "source": source, "tags": tags, "digest": digest}
                changed.append(({**row, "chat": document.chat}, document.text))
        if changed:
            remove(conn, [row["id"] for row, _ in changed if row["id"] in known])
            _insert(conn, changed)
        written += len(changed)
    return written


def _storable(source: str) -> str:
    """Less strict than `printable`, since a path must still lead to its file."""
    return source.replace("\0", "").encode(errors="replace").decode()


def _insert(conn: Connection, new: list[tuple[dict[str, Any], str]]) -> None:
    last = conn.scalar(sa.select(sa.func.max(passages.c.id))) or 0
    rows, indexed = [], {}
    for document, text in new:
        for passage in chunks(printable(text), PASSAGE_SIZE) or [""]:
            last += 1
            rows.append({"id": last, "document_id": document["id"], "text": passage})
            heading = f"{document['title']} {document['tags']}"
            indexed[last] = terms.of_passage(document["kind"], heading, passage, document["chat"])
    conn.execute(documents.insert(), [document for document, _ in new])
    conn.execute(passages.insert(), rows)
    index.add(conn, indexed)


def reindex(conn: Connection) -> None:
    """Fills an empty index."""
    after = 0
    while rows := conn.execute(_WHOLE.where(passages.c.id > after).order_by(passages.c.id).limit(500)).all():
        index.add(conn, _indexed(rows))
        after = rows[-1].id


def _indexed(rows: Iterable[Any]) -> dict[int, str]:
    return {row.id: terms.of_passage(row.kind, f"{row.title} {row.tags}", row.text, row.chat) for row in rows}


def remove(conn: Connection, ids: Sequence[str]) -> int:
    removed = 0
    for batch in batches(ids):
        lock(conn, "knowledge")
        rows = conn.execute(_WHOLE.where(documents.c.id.in_(batch)))
        index.remove(conn, _indexed(rows))
        conn.execute(passages.delete().where(passages.c.document_id.in_(batch)))
        removed += conn.execute(documents.delete().where(documents.c.id.in_(batch))).rowcount
    return removed


def sources(conn: Connection, place: str) -> dict[str, str]:
    """By document id, the sources that are `place` or, if that is a folder, lie under it."""
    source, inside = documents.c.source, os.path.join(_storable(place), "")
    found = source == _storable(place)
    if os.path.isabs(place):
        found |= sa.func.substr(source, 1, len(inside)) == inside  # SQLite's LIKE ignores case
    return dict(conn.execute(sa.select(documents.c.id, source).where(found)).all())


def count_passages(conn: Connection) -> int:
    return conn.execute(sa.select(sa.func.count()).select_from(passages)).scalar_one()


def owners(conn: Connection, ids: Sequence[int]) -> dict[int, str]:
    return dict(conn.execute(sa.select(passages.c.id, passages.c.document_id).where(passages.c.id.in_(ids))).all())


def containing(conn: Connection, ids: Sequence[int], phrase: str) -> Sequence[int]:
    holds = passages.c.text.icontains(phrase, autoescape=True)
    return conn.scalars(sa.select(passages.c.id).where(passages.c.id.in_(ids), holds)).all()


def latest(conn: Connection, chat: str, most: int) -> Sequence[sa.Row[Any]]:
    return conn.execute(_WHOLE.where(documents.c.chat == chat).order_by(passages.c.id.desc()).limit(most)).all()


def load(conn: Connection, ids: Sequence[int]) -> Sequence[sa.Row[Any]]:
    """Passages with their documents' fields, newest first."""
    return conn.execute(_WHOLE.where(passages.c.id.in_(ids)).order_by(passages.c.id.desc())).all()
