"""A payload's articles go into the keyword index and into search. Doing it again changes nothing."""

from contextlib import suppress

from signaldesk.core.db import Database
from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.reader.runs import store
from signaldesk.terms import configs
from signaldesk.terms.index import Index
from signaldesk.terms.store import Keywords
from signaldesk.terms.vocabulary import Vocabulary

_DELIVERED = store.run_items.c.rank.is_not(None)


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
    # INDEX
