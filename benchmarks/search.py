"""Search, beside a plain FTS5 index that ORs the same terms and ranks by bm25().

cmrc2018/ holds CMRC 2018 as passages.json (id, title, text) and dev.json (question, passage_id). The other
Chinese documents are drawn from its words at their own frequencies, so every name that a question asks about also
turns up in documents that do not answer it.
"""

import itertools
import json
import random
import sqlite3
import statistics
import string
from collections import Counter
from contextlib import closing

import rjieba

from benchmarks.table import Row, shown
from benchmarks.timing import fresh_desk, percentiles, seconds
from signaldesk.core.db import batches
from signaldesk.core.text import has_cjk
from signaldesk.knowledge import store, terms
from signaldesk.knowledge.models import Document
from signaldesk.knowledge.search import search


class Language:
    def __init__(self, counts, space):
        self.words, self.space = list(counts), space
        self._sums = list(itertools.accumulate(counts.values()))

    @classmethod
    def zipf(cls, letters, lengths, space):
        words = dict.fromkeys("".join(random.choices(letters, k=random.choice(lengths))) for _ in range(60_000))
        return cls({word: 1 / rank for rank, word in enumerate(words, 1)}, space)

    def draw(self, count):
        return random.choices(self.words, cum_weights=self._sums, k=count)

    def text(self, words):
        return self.space.join(self.draw(words))

    def document(self, key, words):
        return Document(key, "article", self.text(5), f"https://site.invalid/{key}", self.text(words))


class Ours:
    def __init__(self, db):
        self.db = db

    def put(self, documents):
        with self.db.writing() as conn:
            store.put(conn, documents)

    def search(self, query):
        with self.db.reading() as conn:
            return [hit.source for hit in search(conn, query).items]

    def size(self):
        pages = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        with self.db.reading() as conn:
            query = pages if self.db.is_sqlite else "SELECT pg_database_size(current_database())"
            return conn.exec_driver_sql(query).scalar()


class Plain:
    def __init__(self, conn):
        self.conn = conn
        conn.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
            "CREATE VIRTUAL TABLE plain USING fts5(terms, source UNINDEXED, tokenize=ascii)"
        )

    def put(self, documents):
        rows = ((" ".join(terms.of_text(f"{d.title} {d.text}")), d.source) for d in documents)
        with self.conn:
            self.conn.executemany("INSERT INTO plain VALUES (?, ?)", rows)

    def search(self, query):
        match = " OR ".join(f'"{term}"' for term in terms.of_query(query)) or '""'
        found = self.conn.execute("SELECT source FROM plain WHERE plain MATCH ? ORDER BY rank LIMIT 10", [match])
        return [source for (source,) in found]

    def size(self):
        return self.conn.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]


def recall(engine, questions):
    found = [(question["passage_id"], engine.search(question["question"])) for question in questions]
    first, fifth = (statistics.fmean(right in hits[:n] for right, hits in found) for n in (1, 5))
    return first, f"@5 {fifth:.3f}"


def latency(engine, queries):
    p50, p95, _ = percentiles([seconds(engine.search, query) for query in queries])
    return p50, f"p95 {shown(p95)}"


def indexing(engine, documents, batch):
    before, took = engine.size(), sum(seconds(engine.put, some) for some in batches(documents, batch))
    return took / len(documents), f"{(engine.size() - before) / len(documents) / 1000:.1f} kB"


def measure(desk, database, cmrc, count):
    def row(path, given, measure, *arguments, unit="s"):
        (figure, more), (baseline, its) = (measure(engine, *arguments) for engine in engines)
        return Row(path, f"{given}; {database}", figure, baseline, "plain FTS5", unit, note=f"{more} against {its}")

    random.seed(1)
    english = Language.zipf(string.ascii_lowercase, range(2, 10), " ")
    passages, questions = (json.loads((cmrc / name).read_bytes()) for name in ("passages.json", "dev.json"))
    chinese = Language(Counter(word for passage in passages for word in rjieba.cut(passage["text"])), "")
    answers = [Document(p["id"], "document", p["title"], p["id"], p["text"]) for p in passages]
    others = [(chinese if n % 4 else english).document(f"d{n}", random.randint(50, 550)) for n in range(count)]
    words = [word for word in chinese.draw(5000) if has_cjk(word)]
    long_words = [word for word in words if len(word) > 1]
    queries = {
        "whole questions": [question["question"] for question in questions[:100]],
        "one to three keywords": [" ".join(random.sample(long_words, 1 + n % 3)) for n in range(100)],
        "single characters": [random.choice(word) for word in words[:100]],
        "English, one to ten words": [english.text(1 + n % 10) for n in range(100)],
    }
    with closing(sqlite3.connect(desk.home.root.with_name("plain.db"))) as conn:
        engines = Ours(desk.app.db), Plain(conn)
        yield row("Indexing, each", "CMRC's passages", indexing, answers, 500)  # first: a tie goes to the newer
        yield row("Recall@1", "CMRC alone", recall, questions, unit="")
        yield row("Indexing, each", f"{count:,} documents", indexing, others, 500)
        yield row("Recall@1", f"CMRC among {count:,}", recall, questions, unit="")
        for name, some in queries.items():
            yield row("Search, p50", f"{name}, among {count:,}", latency, some)


def rows(bench):
    cmrc = bench.data("cmrc2018")
    with fresh_desk() as desk:
        yield from measure(desk, "SQLite", cmrc, bench.size(10_000, 100_000))
    with bench.postgresql() as url, fresh_desk(SIGNALDESK_DATABASE_URL=f"{url}/postgres") as desk:
        yield from measure(desk, "PostgreSQL", cmrc, bench.size(1000, 20_000))
