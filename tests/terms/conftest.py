import itertools
import json

import pytest

from signaldesk.terms.apply import Accepted


class Keeper:
    """A home's keywords, from counting to applying."""

    def __init__(self, desk):
        self.desk, self.home, self._ids = desk, desk.home, itertools.count()

    def count(self, day, *articles):
        """An article is its keywords, separated by |."""
        candidates = [{"item_id": next(self._ids), "title": a, "keywords": a.split("|")} for a in articles]
        self.desk.write(
            path := self.home.root / "payload.json", {"date": f"2026-03-{day:02}", "candidates": candidates}
        )
        return self.desk.app.terms.index(path, None)

    def _counts(self, name):
        return {t["term"]: t["count"] for t in json.loads((self.home.term_index / name).read_bytes())["terms"]}

    def daily(self, day):
        return self._counts(f"daily/2026-03-{day:02}.json")

    def totals(self):
        return self._counts("term_stats.json")

    def bundle(self, days=7):
        return self.desk.app.terms.bundle(days, 50, None)

    def suggest(self, emit_markdown=False):
        self.bundle()
        return self.desk.app.terms.suggest(None, None, emit_markdown=emit_markdown)

    def apply(self, dry_run=False, **accepted):
        return self.desk.app.terms.apply(None, Accepted(**accepted), dry_run=dry_run)

    def configs(self):
        return {path.name: path.read_bytes() for path in self.home.aliases.parent.glob("*") if path.name != ".lock"}


@pytest.fixture
def keeper(desk):
    return Keeper(desk)
