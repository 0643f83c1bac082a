"""A payload's articles go into the keyword index and into search. Doing it again changes nothing."""

from collections.abc import Container
from contextlib import suppress
from typing import Any

from signaldesk.core.db import Database, batches
from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.knowledge import store as knowledge
from signaldesk.knowledge.models import Document
from signaldesk.reader.runs import store
from signaldesk.reader.sources.items import article_key
from signaldesk.terms import configs
from signaldesk.terms.index import Index
from signaldesk.terms.store import Keywords
from signaldesk.terms.vocabulary import Vocabulary

_DELIVERED = store.run_items.c.rank.is_not(None)
_BATCH = 50


def index_run(db: Database, home: Home, run_id: str, vocabulary: Vocabulary, searchable: Container[int] = ()) -> None:
    """Counts follow the aliases as they are now. `vocabulary` serves only if their file is broken at this moment.

    The items at the `searchable` positions are in search already.
    """
    with suppress(InputError):
        vocabulary = configs.load_vocabulary(home)
    with db.reading() as conn:
        day = store.get(conn, run_id).date
        keywords = {row.position: _keywords(row) for row in store.each_item(conn, run_id, _DELIVERED)}
    Index(db, home, vocabulary).add(day, list(keywords.values()))
    for positions in batches([at for at in keywords if at not in searchable], _BATCH):
        with db.reading() as conn:
            rows = store.with_texts(conn, run_id, store.run_items.c.position.in_(positions), most=_BATCH)
        knowledge.put_gently(db, [document(row) for row in rows])


def _keywords(row: Any) -> Keywords:
    return Keywords(row.item_id, row.item["title"], (row.summarized["summary"] or {}).get("keywords", []))


def document(row: Any) -> Document:
    """With its summary, so that a question in the user's language finds an article in another."""
    summary = row.summarized["summary"] or {}
    text = "\n\n".join([summary.get("summary", ""), *summary.get("highlights", ()), row.article["text"]])
    tags = " ".join([*summary.get("keywords", ()), *summary.get("topics", ())])
    source = row.item["url"] or row.item["source_name"]
    return Document(f"article:{article_key(store.item_of(row))}", "article", row.item["title"], source, text, tags)
