"""A home as a busy team leaves it after a year."""

import random
from dataclasses import dataclass

from benchmarks.year import office, reader


@dataclass(frozen=True)
class Sizes:
    days: int = 365
    feeds: int = 500
    articles: int = 100_000
    largest_run: int = 10_000
    signals: int = 10_000
    members: int = 200
    tasks: int = 5000


SMALL = Sizes(days=40, feeds=24, articles=1500, largest_run=150, signals=120, members=12, tasks=90)


def fill(desk, sizes, site):
    random.seed(1)
    desk.configure(SIGNALDESK_TIMEZONE="Asia/Shanghai", LLM_DAILY_TOKEN_BUDGET=3500 * sizes.articles // sizes.days)
    reader.fill(desk, sizes, site)
    office.fill(desk, sizes)
