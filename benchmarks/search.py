"""Measures search among 100,000 documents, beside a plain FTS5 index that ORs the same terms and ranks by bm25().

    python -m benchmarks.search [CMRC_FOLDER] [--documents N] [--postgresql]

CMRC_FOLDER holds CMRC 2018 as passages.json (id, title, text) and dev.json (question, passage_id). The other
Chinese documents are drawn from its words at their own frequencies, so every name that a question asks about also
turns up in documents that do not answer it. Without the folder the words are made up, and recall is not measured.
"""

import argparse
import itertools
import json
import os
import random
import sqlite3
import statistics
import string
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import rjieba

from benchmarks.timing import command, fresh_desk, seconds
from signaldesk.core.db import batches
from signaldesk.core.text import has_cjk
from signaldesk.knowledge import store, terms
from signaldesk.knowledge.models import Document
from signaldesk.knowledge.search import search
from tests import postgres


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
    return " / ".join(f"{statistics.mean(right in hits[:n] for right, hits in found):.3f}" for n in (1, 5))


def latency(engine, queries):
    cuts = statistics.quantiles((1000 * seconds(engine.search, query) for query in queries), n=20)
    return f"{cuts[9]:.1f} / {cuts[18]:.1f} ms"


def indexing(engine, documents, batch):
    before, started = engine.size(), time.perf_counter()
    cpu = 1000 * sum(seconds(engine.put, some, clock=time.process_time) for some in batches(documents, batch))
    wall, count = (time.perf_counter() - started) * 1000, len(documents)
    return f"{wall / count:.2f} ms, {cpu / count:.2f} ms CPU, {(engine.size() - before) / count / 1000:.1f} kB"


def corpus(cmrc, count):
    random.seed(1)
    english = Language.zipf(string.ascii_lowercase, range(2, 10), " ")
    if cmrc:
        passages, questions = (json.loads((cmrc / name).read_bytes()) for name in ("passages.json", "dev.json"))
        chinese = Language(Counter(word for passage in passages for word in rjieba.cut(passage["text"])), "")
    else:
        passages, questions = [], []
        chinese = Language.zipf([chr(0x4E00 + number) for number in range(4000)], (1, 2, 2, 2, 3), "")
    answers = [Document(p["id"], "document", p["title"], p["id"], p["text"]) for p in passages]
    others = [(chinese if n % 4 else english).document(f"d{n}", random.randint(50, 550)) for n in range(count)]
    return chinese, english, answers, questions, others


def measure(folder, engines, cmrc, count):
    def row(name, measure, *arguments):
        print(f"| {name} | {' | '.join(measure(engine, *arguments) for engine in engines)} |", flush=True)

    chinese, english, answers, questions, others = corpus(cmrc, count)
    print("| Case | Signaldesk | Plain FTS5 |\n|---|--:|--:|")
    if cmrc:  # first, since a tie goes to the newer passage
        row("Indexing CMRC, a passage", indexing, answers, 500)
        row("Recall@1 / @5, CMRC alone", recall, questions)
    row(f"Indexing {count:,} documents, each", indexing, others, 500)
    if cmrc:
        row(f"Recall@1 / @5, among {count:,}", recall, questions)
    words = [word for word in chinese.draw(5000) if has_cjk(word)]
    long_words = [word for word in words if len(word) > 1]
    queries = {
        "whole questions": [q["question"] for q in questions] or [chinese.text(10) for _ in range(100)],
        "one to three keywords": [" ".join(random.sample(long_words, 1 + n % 3)) for n in range(100)],
        "single characters": [random.choice(word) for word in words[:100]],
        "the 20 commonest characters": [character for character, _ in Counter("".join(words)).most_common(20)],
        "English, one to ten words": [english.text(1 + n % 10) for n in range(100)],
    }
    for name, some in queries.items():
        row(f"p50 / p95, {name}", latency, some)
    articles = [Document(f"a{n}", "article", chinese.text(8), "", chinese.text(2000)[:2000]) for n in range(1000)]
    row("Indexing 2,000 characters, 100 at a time", indexing, articles, 100)
    row("Indexing a sentence, one at a time", indexing, [chinese.document(f"s{n}", 15) for n in range(1000)], 1)
    (notes := folder / "notes").mkdir()
    for article in articles:
        (notes / f"{article.key}.md").write_text(f"# {article.title}\n\n{article.text}", encoding="utf-8")
    print(f"| `signaldesk search` | {command('search', queries['whole questions'][0]):.2f} s | |")
    for name in ("1,000 Markdown files", "the same again"):
        print(f"| `signaldesk knowledge add`, {name} | {command('knowledge', 'add', notes):.2f} s | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cmrc", nargs="?", type=Path)
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--postgresql", action="store_true", help="use a throw-away server, whose CPU is not counted")
    options = parser.parse_args()
    with ExitStack() as stack:
        desk = stack.enter_context(fresh_desk())
        folder = desk.home.root.parent
        if options.postgresql:
            server = stack.enter_context(postgres.running(postgres.find_programs()))
            os.environ["SIGNALDESK_DATABASE_URL"] = f"{server}/postgres"
        plain = Plain(stack.enter_context(closing(sqlite3.connect(folder / "plain.db"))))
        measure(folder, [Ours(desk.app.db), plain], options.cmrc, options.documents)


if __name__ == "__main__":
    main()
