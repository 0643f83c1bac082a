"""From runs to an edition."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import count
from typing import Any

from sqlalchemy import Connection

from signaldesk.clients.addresses import without_addresses
from signaldesk.core.db import now
from signaldesk.core.home import Home
from signaldesk.core.jobs import inputs_of
from signaldesk.core.settings import Settings
from signaldesk.core.text import one_line
from signaldesk.digest.config import Config
from signaldesk.digest.editions import store
from signaldesk.digest.models import Coverage, Edition, FailingSource, RisingTerm, Section, Story
from signaldesk.llm import store as llm_store
from signaldesk.llm.usage import Usage
from signaldesk.reader import ranking
from signaldesk.reader.filtering import Criteria, drops_unread
from signaldesk.reader.models import Item, OtherReport
from signaldesk.reader.runs import store as runs
from signaldesk.reader.runs import views
from signaldesk.terms.rising import rising

# A home may hold months of runs from before its first edition, and an agent has delivered those.
_FIRST_REACH = 3 * 86_400
_MOST_COVERAGE = 20
_DELIVERED = runs.run_items.c.rank.is_not(None)


@dataclass(frozen=True)
class Draft:
    edition: Edition
    # Rows of `edition_items`. With none, there is nothing to publish.
    items: list[dict[str, object]]
    run_ids: list[str]
    too_old: list[str]


@dataclass(frozen=True)
class Composer:
    home: Home
    settings: Settings
    config: Config

    def next_edition(self, conn: Connection) -> Draft:
        """Of the consumed items that no edition has."""
        taken, too_old = waiting_runs(conn)
        rows = {row.item_id: row for run in taken for row in runs.items(conn, run.id, _DELIVERED)}
        for item_id in store.published(conn, list(rows)):  # a run that includes read items delivers them again
            del rows[item_id]
        date = self._now(conn).date().isoformat()
        edition = self._compose(conn, taken, list(rows.values()), date, max(store.numbered(conn, date), default=0) + 1)
        number = {story.item_id: story.number for story in (*edition.kept, *edition.review)}
        items: list[dict[str, object]] = [
            {"item_id": item_id, "number": number.get(item_id), "run_id": row.run_id, "position": row.position}
            for item_id, row in rows.items()
        ]
        return Draft(edition, items, [run.id for run in taken], [run.id for run in too_old])

    def preview(self, conn: Connection, run: Any) -> Edition:
        return self._compose(conn, [run], runs.items(conn, run.id, _DELIVERED), run.date, 1)

    def _now(self, conn: Connection) -> datetime:
        return datetime.fromtimestamp(now(conn), self.settings.timezone)

    def _compose(self, conn: Connection, taken: Sequence[Any], rows: Sequence[Any], date: str, first: int) -> Edition:
        language, copies, numbers = self.settings.signaldesk_language, _copies(conn, taken), count(first)
        candidates = [
            views.candidate(self.home, row, [OtherReport(**dict(copy)) for copy in copies[row.item_id]]) for row in rows
        ]
        ranked = ranking.stories(candidates, language)
        kept, zone = [one for one in ranked if one.lead.decision == "keep"], self.settings.timezone
        sections = [
            Section(key=key, stories=[story_of(one, next(numbers), copies, zone) for one in members])
            for key in self.config.section_order
            if (members := [one for one in kept if one.lead.section_hint == key])
        ]
        return Edition(
            id=None,
            date=date,
            language=language,
            created_at=self._now(conn),
            form="internal",
            sections=sections,
            review=[story_of(one, next(numbers), copies, zone) for one in ranked if one.lead.decision != "keep"],
            failing_sources=_failing_sources(conn, taken),
            rising_terms=[RisingTerm(term=term, count=n) for term, n in rising(conn, taken[-1].date)] if rows else [],
            usage=_usage(conn, taken),
        )


def waiting_runs(conn: Connection) -> tuple[list[Any], list[Any]]:
    """Those that the next edition takes, and those that are too old for it."""
    waiting = store.unpublished_runs(conn)
    start = waiting[-1].payload_at - _FIRST_REACH if waiting and not store.last_id(conn) else 0
    return [run for run in waiting if run.payload_at >= start], [run for run in waiting if run.payload_at < start]


def _copies(conn: Connection, taken: Sequence[Any]) -> defaultdict[str, list[Coverage]]:
    """By the item that stands for them, which may be of an earlier run. A source that the rules mute is not named."""
    found = defaultdict[str, dict[str, Coverage]](dict)
    for run in taken:
        if rows := runs.items(conn, run.id, runs.run_items.c.duplicate_of != runs.run_items.c.item_id):
            criteria = Criteria.model_validate(inputs_of(conn, run.id))
            for row in (row for row in rows if not drops_unread(criteria, Item.model_validate(row.item))):
                found[row.duplicate_of][row.item_id] = _coverage(row.item)
    return defaultdict(list, {original: list(copies.values()) for original, copies in found.items()})


def _coverage(item: dict[str, Any]) -> Coverage:
    return Coverage.model_validate(item | {"source_name": without_addresses(item["source_name"])})


def story_of(ranked: ranking.Ranked, number: int, copies: defaultdict[str, list[Coverage]], zone: tzinfo) -> Story:
    lead = ranked.lead
    reports = [_coverage(dict(other) | {"is_own_report": True}) for other in ranked.others]
    reposts = [copy for one in (lead, *ranked.others) for copy in copies[one.item_id]]
    own = {
        "number": number,
        "published_at": _local(lead.published_at, zone),
        "source_name": without_addresses(lead.source_name),
        # A separate report appears nowhere else, so none is left off.
        "also_reported_by": reports + reposts[:_MOST_COVERAGE],
    }
    return Story.model_validate(dict(lead) | own)


def _local(moment: datetime | None, zone: tzinfo) -> datetime | None:
    try:
        return moment and moment.astimezone(zone)
    except (OverflowError, OSError):  # a feed's year 1, or on Windows its 1969, must not hold up every edition
        return None


def _failing_sources(conn: Connection, taken: Sequence[Any]) -> list[FailingSource]:
    """Those that failed in the last of these runs to try them."""
    latest: dict[str, list[Any]] = {}
    for run in taken:
        reports = defaultdict(list)  # two addresses may read alike once their keys are hidden
        for source in runs.sources(conn, run.id):
            reports[source["url"]].append(source)
        latest |= reports
    return [
        FailingSource(name=without_addresses(source["name"]), error=one_line(without_addresses(source["error"]), 300))
        for sources in latest.values()
        for source in sources
        if source["error"]
    ]


def _usage(conn: Connection, taken: Sequence[Any]) -> Usage:
    total = Counter[str]()
    for run in taken:
        total.update(dict(llm_store.usage(conn, run.id, cached=runs.count(conn, run.id, runs.run_items.c.cached))))
    return Usage(**{name: total[name] for name in Usage.model_fields})
