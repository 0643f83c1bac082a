"""The user's picks and dismissals: one opinion an item."""

from collections.abc import Collection
from types import SimpleNamespace
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, metadata, now, upsert
from signaldesk.reader import taste
from signaldesk.reader.models import OpenClawCandidateInput
from signaldesk.reader.runs import store
from signaldesk.terms.bundle import Leaning
from signaldesk.terms.vocabulary import Vocabulary

feedback = sa.Table(
    "feedback",
    metadata,
    sa.Column("item_id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("given_at", sa.Double, nullable=False),
    # The operator, or a chat's sender.
    sa.Column("given_by", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("source_name", sa.Text, nullable=False),
    sa.Column("keywords", Json, nullable=False),
    sa.Column("topics", Json, nullable=False),
)

_CLEAR = 0.2
_EXAMPLES = 3
_DAY = 86_400
_REMEMBERED_DAYS = 6 * taste.HALF_LIFE_DAYS
_MOST = 1000  # of the latest opinions, and of the latest articles to set them against
_latest_leanings: dict[tuple[object, ...], list[Leaning]] = {}


def record(conn: Connection, candidate: OpenClawCandidateInput, kind: taste.Kind, by: str = "operator") -> None:
    """Saying the same again changes nothing. Saying the opposite replaces it."""
    about = candidate.model_dump(include={"title", "source_name", "keywords", "topics"})
    row = {"kind": kind, "given_at": now(conn), "given_by": by, **about}
    insert = upsert(conn, feedback).values(item_id=candidate.item_id, **row)
    conn.execute(insert.on_conflict_do_update(index_elements=["item_id"], set_=row, where=feedback.c.kind != kind))


def forget(conn: Connection, item_id: str) -> None:
    conn.execute(feedback.delete().where(feedback.c.item_id == item_id))


def opinions(conn: Connection, item_ids: Collection[str]) -> dict[str, taste.Kind]:
    query = sa.select(feedback.c.item_id, feedback.c.kind).where(feedback.c.item_id.in_(item_ids))
    return {row.item_id: row.kind for row in conn.execute(query)}


def current_taste(conn: Connection, words: Vocabulary) -> taste.Taste:
    return _learn(conn, _recent(conn), words)


def leanings(conn: Connection, words: Vocabulary) -> list[Leaning]:
    """The keywords that feedback clearly speaks for or against, strongest first.

    They are worked out again only after an opinion, a payload, a change of words, or an hour.
    """
    opinions = conn.execute(sa.select(sa.func.count(), sa.func.max(feedback.c.given_at))).one()
    delivered = conn.scalar(sa.select(sa.func.max(store.runs.c.payload_at)))
    state = conn.engine.url, *opinions, delivered, words.revision, now(conn) // 3600
    if (found := _latest_leanings.get(state)) is None:
        _latest_leanings.clear()
        found = _latest_leanings[state] = _leanings(conn, words)
    return found


def _leanings(conn: Connection, words: Vocabulary) -> list[Leaning]:
    rows = _recent(conn)
    learnt = _learn(conn, rows, words, parts=False)
    found: dict[str, Leaning] = {}
    for row in rows:
        for key, name in words.tidy(row.keywords).items():
            if abs(strength := learnt.get(key, 0)) >= _CLEAR:
                one = found.setdefault(key, Leaning(term=name, strength=strength, picks=0, dismissals=0, examples=[]))
                one.picks += row.kind == "pick"
                one.dismissals += row.kind == "dismiss"
                if (row.kind == "pick") == (strength > 0) and len(one.examples) < _EXAMPLES:
                    one.examples.append(row.title)
    repeated = (one for one in found.values() if one.picks + one.dismissals > 1)
    return sorted(repeated, key=lambda one: (-abs(one.strength), one.term))


def _recent(conn: Connection) -> list[Any]:
    age = ((now(conn) - feedback.c.given_at) / _DAY).label("age_days")
    query = sa.select(feedback, age).where(age < _REMEMBERED_DAYS)
    return list(conn.execute(query.order_by(feedback.c.given_at.desc(), feedback.c.item_id).limit(_MOST)))


def _learn(conn: Connection, rows: list[Any], words: Vocabulary, *, parts: bool = True) -> taste.Taste:
    if not rows:
        return {}
    judged = {row.item_id for row in rows}
    passed_over: dict[str, Any] = {
        row.item_id: SimpleNamespace(source_name=row.item["source_name"], **summary)
        for row in store.latest_delivered(conn, _MOST)
        if row.item_id not in judged and (summary := row.summarized["summary"])
    }
    opinions = [taste.Opinion(row.kind, row.age_days, row) for row in rows]
    return taste.learn(opinions, list(passed_over.values()), words, parts=parts)
