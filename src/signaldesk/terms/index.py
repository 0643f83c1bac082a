"""Adding to the keyword index, and keeping the files of `data/term_index/` equal to it."""

import json
import logging
import secrets
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.db import Database, batches
from signaldesk.core.errors import InputError
from signaldesk.core.files import to_json, write_atomically
from signaldesk.core.home import Home
from signaldesk.core.text import fingerprint
from signaldesk.terms import history, store
from signaldesk.terms.vocabulary import Vocabulary

log = logging.getLogger(__name__)
_MOST_IN_STATS = 10_000  # every run writes that file; the daily ones hold the long tail


class Indexed(BaseModel):
    date: str
    articles: int
    new_articles: int
    daily_path: str
    stats_path: str


class Index:
    def __init__(self, db: Database, home: Home, vocabulary: Vocabulary) -> None:
        self._db, self._vocabulary = db, vocabulary
        self._root, self._stats = home.term_index, home.term_index / "term_stats.json"
        # By file name, the revision that we wrote. It is what tells our files from others' and from stale ones.
        self._written = home.term_index / ".written.json"
        self._lock = FileLock(home.locks / "term-index")

    def add(self, day: str, articles: Sequence[store.Keywords]) -> Indexed:
        with self._lock:
            self._adopt()
            with self._db.writing() as conn:
                new = store.record(conn, self._vocabulary, day, articles)
            self._write_files()
        return Indexed(
            date=day,
            articles=len(articles),
            new_articles=new,
            daily_path=str(self._daily(day)),
            stats_path=str(self._stats),
        )

    def refresh(self, imported: Sequence[store.ImportedDay] = (), *, strict: bool = False) -> None:
        """Bring the counts and files up to date with the vocabulary. `strict` refuses a broken daily file."""
        with self._lock:
            self._adopt(strict)
            with self._db.writing() as conn:
                if imported:
                    store.import_days(conn, self._vocabulary, imported)
                store.refresh(conn, self._vocabulary)
            self._write_files()

    def _adopt(self, strict: bool = False) -> None:
        """A day that the database lacks is read from its file. The original is moved aside, never overwritten."""
        with self._db.reading() as conn:
            known = store.revisions(conn)
        foreign = [path for path in self._root.glob("daily/*.json") if path.stem not in known]
        days, faults = history.read_days(foreign)
        if faults and strict:
            raise InputError("\n".join(faults))
        for fault in faults:
            log.warning("Not counted, and moved to %s: %s", self._root / "imported", fault)
        originals = self._root / "imported" / secrets.token_hex(3)
        # Copies first: once the day is in the database, its file counts as ours.
        for path in (*foreign, *(() if self._written.exists() else self._root.glob(self._stats.name))):
            write_atomically(originals / path.name, path.read_bytes(), durable=True)
        if days:
            with self._db.writing(durable=True) as conn:
                store.import_days(conn, self._vocabulary, days)
        for path in foreign:
            path.unlink()

    def _write_files(self) -> None:
        try:
            written = dict(json.loads(self._written.read_bytes()))
        except (OSError, ValueError, TypeError):
            written = {}
        present = {path.stem for pattern in ("*.json", "daily/*.json") for path in self._root.glob(pattern)}
        with self._db.reading() as conn:
            days = store.revisions(conn)
            wanted = days | {self._stats.stem: fingerprint(days, self._vocabulary.revision)}
            stale = [name for name, revision in wanted.items() if name not in present or written.get(name) != revision]
            names: dict[str, str] = {}
            for name in stale:
                if name in days:
                    write_atomically(self._daily(name), _daily_file(conn, name, names))
                else:
                    write_atomically(self._stats, _stats_file(conn, list(days)))
        if stale:
            write_atomically(self._written, to_json(wanted))

    def _daily(self, day: str) -> Path:
        return self._root / "daily" / f"{day}.json"


def _daily_file(conn: Connection, day: str, names: dict[str, str]) -> bytes:
    """`names` holds the spellings that were looked up for other days."""
    (row,) = store.days(conn, day, day)
    for keys in batches(list(row.counts.keys() - names.keys())):
        names |= {key: total.term for key, total in store.totals(conn, keys).items()}
    ranked = sorted(row.counts.items(), key=lambda pair: (-pair[1], pair[0]))
    terms = [{"term": names[key], "count": count} for key, count in ranked]
    return to_json({"schema_version": "1", "date": day, "articles": row.articles, "terms": terms})


def _stats_file(conn: Connection, days: list[str]) -> bytes:
    articles, terms = store.sizes(conn)
    commonest = sorted(store.commonest(conn, _MOST_IN_STATS), key=lambda term: (-term["count"], term["term"]))
    span = {"first_day": days[0], "last_day": days[-1]} if days else {}
    return to_json(
        {
            "schema_version": "1",
            **span,
            "days": len(days),
            "articles": articles,
            "total_terms": terms,
            "terms": commonest,
        }
    )
