"""A payload's articles go into the keyword index and into search. Doing it again changes nothing."""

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
_BATCH = 12  # articles in a transaction, which a chat message may have to wait for


def index_run(db: Database, home: Home, run_id: str, vocabulary: Vocabulary) -> None:
    """Counts follow the aliases as they are now. `vocabulary` serves only if their file is broken at this moment."""
    with suppress(InputError):
        vocabulary = configs.load_vocabulary(home)
    with db.reading() as conn:
        day, rows = store.get(conn, run_id).date, store.items(conn, run_id, _DELIVERED)
    keywords = [
        Keywords(row.item_id, row.item["title"], (row.summarized["summary"] or {}).get("keywords", [])) for row in rows
    ]
    Index(db, home, vocabulary).add(day, keywords)
    for batch in batches(rows, _BATCH):
        with db.reading() as conn:
            texts = store.with_texts(conn, run_id, _DELIVERED, after=batch[0].position - 1, most=len(batch))
        with db.writing() as conn:
            knowledge.put(conn, map(_document, texts))


def _document(row: Any) -> Document:
    """With its summary, so that a question in the user's language finds an article in another."""
    summary = row.summarized["summary"] or {}
    text = "\n\n".join([summary.get("summary", ""), *summary.get("highlights", ()), row.article["text"]])
    tags = " ".join([*summary.get("keywords", ()), *summary.get("topics", ())])
    source = row.item["url"] or row.item["source_name"]
    return Document(f"article:{article_key(store.item_of(row))}", "article", row.item["title"], source, text, tags)
