"""A document as the index holds it, for whoever follows a citation. No file is opened."""

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.errors import NotFound
from signaldesk.core.text import has_cjk
from signaldesk.knowledge import terms
from signaldesk.knowledge.store import documents, passages

_AT_ONCE = 20  # passages


class Reading(BaseModel):
    id: str
    kind: str
    title: str
    source: str
    tags: str
    # By id: the stretch that holds the passage asked for.
    passages: dict[int, str]
    # The passages at which the stretches before and after it start.
    earlier: int | None
    later: int | None


def read(conn: Connection, document_id: str, at: int | None = None) -> Reading:
    """From the start, if it has been indexed afresh and has no such passage any more."""
    if (document := conn.execute(sa.select(documents).filter_by(id=document_id)).first()) is None:
        raise NotFound("That document is no longer in the index.")
    ids = conn.scalars(sa.select(passages.c.id).filter_by(document_id=document_id).order_by(passages.c.id)).all()
    start = ids.index(at) // _AT_ONCE * _AT_ONCE if at is not None and at in ids else 0
    shown = sa.select(*passages.c["id", "text"]).where(passages.c.id.in_(ids[start : start + _AT_ONCE]))
    return Reading(
        **document._mapping,
        passages=dict(conn.execute(shown.order_by(passages.c.id)).all()),
        earlier=ids[start - _AT_ONCE] if start else None,
        later=next(iter(ids[start + _AT_ONCE :]), None),
    )


def marked(text: str, query: str) -> list[str]:
    """`text` in pieces, of which every second matches the query."""
    wanted, edges = set(terms.of_query(query)), [0]
    for token in terms.TOKEN.finditer(text) if wanted else ():
        if has_cjk(token[0]):
            spans = [(n, n + size) for n in range(*token.span()) for size in (1, 2) if text[n : n + size] in wanted]
        else:
            spans = [token.span()] if wanted.intersection(terms.tokens(token[0])) else []
        for start, end in spans:
            if edges[1:] and start <= edges[-1]:
                edges[-1] = max(edges[-1], end)
            else:
                edges += [start, end]
    return [text[start:end] for start, end in zip(edges, [*edges[1:], len(text)], strict=True)]
