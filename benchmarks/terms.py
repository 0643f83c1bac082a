"""Times keyword counts and reviews over a year of data, beside the same commands in a home with one day.

    python -m benchmarks.terms

The year is 365 days of 200 articles with 6 keywords each, drawn by Zipf's law from 200,000.
"""

import itertools
import random
import statistics
from datetime import date, timedelta

from benchmarks.timing import command, fresh_desk, seconds
from signaldesk.terms.index import Index
from signaldesk.terms.store import Keywords
from signaldesk.terms.vocabulary import Vocabulary
from tests.fakes.greader import FakeGReader
from tests.fakes.model import SUMMARY, FakeModel, completion

ARTICLES = 200
TERMS = [f"术语{number}" if number % 2 else f"Term {number}" for number in range(200_000)]
SUMS = list(itertools.accumulate(1 / rank for rank in range(1, len(TERMS) + 1)))
IDS = itertools.count()


def keywords():
    return random.choices(TERMS, cum_weights=SUMS, k=6)


def measure(days):
    with fresh_desk() as desk, FakeGReader() as server, FakeModel() as model:
        index = Index(desk.app.db, desk.home, Vocabulary())
        desk.configure(server, model, SIGNALDESK_TIMEZONE="UTC")
        model.script = lambda text, body: completion(SUMMARY | {"keywords": keywords()})

        def add(day):
            articles = [Keywords(str(next(IDS)), "一篇文章的标题", keywords()) for _ in range(ARTICLES)]
            return seconds(index.add, day.isoformat(), articles)

        def run():
            server.fill(ARTICLES, prefix=f"{next(IDS)}-")
            return command("run", "--mark-read", "--limit", ARTICLES)

        def alias():
            return command("terms", "apply", "--accept-alias", f"{TERMS[next(IDS) % 100 + 1]}={TERMS[0]}")

        today = date.fromisoformat(desk.run().payload.date)
        for back in range(days, 0, -1):
            add(today - timedelta(days=back))
        cases = {
            "`terms bundle`": lambda: command("terms", "bundle"),
            "`terms bundle --days 365`": lambda: command("terms", "bundle", "--days", 365),
            "`terms suggest`": lambda: command("terms", "suggest"),
            "Counting a run's keywords, files included": lambda: add(today),
            f"A whole `run` of {ARTICLES} articles, instant model": run,
            "`terms apply` of an alias, which recounts everything": alias,
        }
        return {name: statistics.median(case() for _ in range(5)) for name, case in cases.items()}


def main():
    day, year = measure(1), measure(365)
    print("| Case | A year | A day | Ratio |\n|---|--:|--:|--:|")
    for name in year:
        print(f"| {name} | {year[name]:.2f} s | {day[name]:.2f} s | {year[name] / day[name]:.1f} |")


if __name__ == "__main__":
    main()
