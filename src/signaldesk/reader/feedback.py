"""The user's picks and dismissals: one opinion an item."""

from types import SimpleNamespace
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import Json, metadata, now, upsert
from signaldesk.reader import taste
from signaldesk.reader.models import OpenClawCandidateInput
from signaldesk.reader.runs import store
from signaldesk.terms.vocabulary import Vocabulary

feedback = sa.Table(
    "feedback",
    metadata,
    sa.Column("item_id", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("given_at", sa.Double, nullable=False, index=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("source_name", sa.Text, nullable=False),
    sa.Column("keywords", Json, nullable=False),
    sa.Column("topics", Json, nullable=False),
)

_DAY = 86_400
_REMEMBERED_DAYS = 6 * taste.HALF_LIFE_DAYS
_MOST = 1000  # of the latest opinions, and of the latest articles to set them against


def record(conn: Connection, candidate: OpenClawCandidateInput, kind: taste.Kind) -> None:
    """Saying the same again changes nothing. Saying the opposite replaces it."""
    about = candidate.model_dump(include={"title", "source_name", "keywords", "topics"})
    row = {"kind": kind, "given_at": now(conn), **about}
    insert = upsert(conn, feedback).values(item_id=candidate.item_id, **row)
    conn.execute(insert.on_conflict_do_update(index_elements=["item_id"], set_=row, where=feedback.c.kind != kind))


def forget(conn: Connection, item_id: str) -> None:
    conn.execute(feedback.delete().where(feedback.c.item_id == item_id))


def current_taste(conn: Connection, words: Vocabulary) -> taste.Taste:
    at = now(conn)
    recent = sa.select(feedback).where(feedback.c.given_at > at - _REMEMBERED_DAYS * _DAY)
    rows: Any = conn.execute(recent.order_by(feedback.c.given_at.desc()).limit(_MOST)).all()
    if not rows:
        return {}
    judged = {row.item_id for row in rows}
    passed_over: dict[str, Any] = {
        row.item_id: SimpleNamespace(source_name=row.item["source_name"], **summary)
        for row in store.latest_delivered(conn, _MOST)
        if row.item_id not in judged and (summary := row.summarized["summary"])
    }
    opinions = [taste.Opinion(row.kind, (at - row.given_at) / _DAY, row) for row in rows]
    return taste.learn(opinions, list(passed_over.values()), words)
