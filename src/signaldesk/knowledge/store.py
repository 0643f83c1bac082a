"""Documents and their passages."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Database, batches, lock, metadata
from signaldesk.core.text import chunks, fingerprint, one_line, printable
from signaldesk.knowledge import index, terms
from signaldesk.knowledge.models import Document

PASSAGE_SIZE = 1000
_PORTION = 50_000  # terms, which take about 15 ms to write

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
_EXISTING = sa.select(documents.c.id).where(documents.c.id.in_(sa.bindparam("ids")))
_LAST = sa.select(sa.func.max(passages.c.id))


def id_of(key: str) -> str:
    return fingerprint(key, length=24)


class Draft(NamedTuple):
    row: dict[str, Any]
    passages: list[tuple[str, str]]  # each text with its terms


def put(conn: Connection, given: Iterable[Document]) -> int:
    """Add or replace by key. Returns how many were new or changed."""
    written = 0
    for batch in batches(list({document.key: document for document in given}.values())):
        lock(conn, "knowledge")
        write(conn, drafts := draft(conn, batch))
        written += len(drafts)
    return written


def put_gently(db: Database, given: Sequence[Document]) -> int:
    """As `put`, in short transactions of its own."""
    with db.reading() as conn:
        drafts = draft(conn, given)
    for portion in portions(drafts):
        with db.writing() as conn:
            write(conn, portion)
    return len(drafts)


def draft(conn: Connection, given: Sequence[Document]) -> list[Draft]:
    """The slow half of `put`, for those that are new or changed. It only reads, so no writer need wait for it."""
    by_id = {id_of(document.key): document for document in given}
    found = sa.select(*documents.c["id", "kind", "digest"]).where(documents.c.id.in_(list(by_id)))
    known = {id_: (kind, digest) for id_, kind, digest in conn.execute(found)}
    drafts = []
    for id_, document in by_id.items():
        # A note stays a note when its folder is added.
        kind = known[id_][0] if id_ in known and document.kind == "document" else document.kind
        digest = fingerprint(document.title, document.source, document.tags, document.text)
        if known.get(id_) != (kind, digest):
            title, tags, chat = one_line(document.title, 200), one_line(document.tags, 500), document.chat
            row = {"id": id_, "kind": kind, "title": title, "source": _storable(document.source), "tags": tags}
            texts = chunks(printable(document.text), PASSAGE_SIZE) or [""]
            indexed = terms.of_passages(kind, f"{title} {tags}", texts, chat)
            drafts.append(Draft({**row, "digest": digest, "chat": chat}, list(zip(texts, indexed, strict=True))))
    return drafts


def _storable(source: str) -> str:
    """Less strict than `printable`, since a path must still lead to its file."""
    return source.replace("\0", "").encode(errors="replace").decode()


def portions(drafts: Iterable[Draft]) -> Iterator[list[Draft]]:
    """Each is enough for one transaction, which a chat message may have to wait for."""
    portion, size = [], 0
    for one in drafts:
        portion.append(one)
        size += sum(its_terms.count(" ") for _, its_terms in one.passages)
        if size >= _PORTION:
            yield portion
            portion, size = [], 0
    if portion:
        yield portion


def write(conn: Connection, drafts: Sequence[Draft]) -> None:
    if not drafts:
        return
    lock(conn, "knowledge")
    remove(conn, conn.scalars(_EXISTING, {"ids": [one.row["id"] for one in drafts]}).all())
    last = conn.scalar(_LAST) or 0
    rows, indexed = [], {}
    for document, parts in drafts:
        for text, its_terms in parts:
            last += 1
            rows.append({"id": last, "document_id": document["id"], "text": text})
            indexed[last] = its_terms
    conn.execute(documents.insert(), [one.row for one in drafts])
    conn.execute(passages.insert(), rows)
    index.add(conn, indexed)


def reindex(conn: Connection) -> None:
    """Fills an empty index."""
    after = 0
    while rows := conn.execute(_WHOLE.where(passages.c.id > after).order_by(passages.c.id).limit(500)).all():
        index.add(conn, _indexed(rows))
        after = rows[-1].id


def _indexed(rows: Iterable[Any]) -> dict[int, str]:
    return {r.id: terms.of_passages(r.kind, f"{r.title} {r.tags}", [r.text], r.chat)[0] for r in rows}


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
