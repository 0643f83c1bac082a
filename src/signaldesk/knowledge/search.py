"""The index proposes passages, by the query's rarest terms, and the ranker judges them by all."""

from collections import Counter, defaultdict
from typing import Literal

from sqlalchemy import Connection

from signaldesk.core.db import batches
from signaldesk.core.errors import InputError
from signaldesk.core.text import one_line
from signaldesk.knowledge import index, ranking, store, terms
from signaldesk.knowledge.models import EVERY_CHAT, MAX_HITS, Hit, Hits, Kind, Passage

_QUERY_LENGTH, _QUERY_TERMS = 1000, 100
# These bound a search's work, whatever the size of the index.
_POSTINGS, _POSTINGS_OF_ALL, _POSTINGS_OF_MARKED = 20_000, 2000, 500
_CANDIDATES, _CANDIDATES_OF_DOCUMENT = 40, 5


def search(conn: Connection, query: str, limit: int = 10, kind: Kind | None = None, *, chats: bool = False) -> Hits:
    found = best(conn, query, limit, kind, chats=chats)
    return Hits(items=[Hit(**passage.model_dump()) for passage in found])


def best(
    conn: Connection, query: str, limit: int, kind: Kind | Literal["chat"] | None = None, *, chats: bool = False
) -> list[Passage]:
    """One for each document, best first. `chats`, for the operator alone, adds every chat's history."""
    found = [] if kind == "chat" else passages(conn, query, limit, kind)
    if chats and kind in (None, "chat"):
        found = sorted(found + passages(conn, query, limit, chat=EVERY_CHAT), key=lambda hit: -hit.score)[:limit]
    return found


def passages(
    conn: Connection, query: str, limit: int, kind: Kind | None = None, *, chat: str | None = None
) -> list[Passage]:
    """Each document's best. With `chat`, from that chat's history alone; without, from no chat's."""
    if not (query := one_line(query, _QUERY_LENGTH)):
        raise InputError("The query is empty. Give a word or a question to search for.")
    if not 1 <= limit <= MAX_HITS:
        raise InputError(f"The limit must be between 1 and {MAX_HITS}.")
    total, own = store.count_passages(conn), terms.prefix(chat)
    index.prefer(conn)
    shares = {term: index.share(conn, own + term, total) for term in terms.of_query(query)[:_QUERY_TERMS] if total}
    rarest = sorted(filter(shares.get, shares), key=shares.__getitem__)
    weights = {term: ranking.weight(term, shares[term], total) for term in rarest}
    if not weights:
        return []
    ranker = ranking.Ranker(query, weights)
    rows = store.load(conn, _spread(conn, _propose(conn, query, weights, kind, own), _CANDIDATES + 2 * limit, limit))
    scored = sorted(((ranker.score(r.title, r.tags, r.text), r) for r in rows), key=lambda pair: -pair[0])
    hits: dict[str, Passage] = {}
    for score, row in scored:
        if score and row.document_id not in hits and len(hits) < limit and chat in (row.chat, EVERY_CHAT):
            hits[row.document_id] = Passage(
                **row._mapping, snippet=ranker.snippet(row.text), score=float(f"{score:.4g}")
            )
    return list(hits.values())


def _propose(conn: Connection, query: str, weights: dict[str, float], kind: Kind | None, own: str) -> list[int]:
    """Passages by the weight of the terms that they are seen to hold. `weights` has the rarest first."""
    only = [terms.KIND + kind] if kind else []
    seen: defaultdict[int, float] = defaultdict(float)
    left = _POSTINGS
    for term, weight in weights.items():
        if left <= 0:
            break
        ids = index.newest(conn, [own + term, *only], left)
        left -= len(ids)
        for mark in (terms.TITLED, terms.REPEATED):
            ids += index.newest(conn, [own + mark + term, *only], _POSTINGS_OF_MARKED)
        for id_ in ids:
            seen[id_] += weight
    if len(weights) > 1:  # common terms may be rare together, and rarer still as a phrase
        ids, whole = (
            index.newest(conn, [*(own + term for term in weights), *only], _POSTINGS_OF_ALL),
            sum(weights.values()),
        )
        if len(ids) > _CANDIDATES:
            ids += 2 * list(store.containing(conn, ids, query))
        for id_ in ids:
            seen[id_] += whole
    return sorted(seen, key=seen.__getitem__, reverse=True)


def _spread(conn: Connection, proposed: list[int], most: int, limit: int) -> list[int]:
    """The first of `proposed`, but not so many of one long document that it crowds out the others."""
    chosen: list[int] = []
    taken: Counter[str] = Counter()
    for batch in batches(proposed, 2 * most):
        owners = store.owners(conn, batch)
        for id_ in filter(owners.__contains__, batch):
            taken[owners[id_]] += 1
            if taken[owners[id_]] <= _CANDIDATES_OF_DOCUMENT:
                chosen.append(id_)
            if len(chosen) >= most and len(taken) >= limit:
                return chosen
    return chosen
