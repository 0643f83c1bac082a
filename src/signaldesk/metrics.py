"""Counts for Prometheus. They are read from the database, so every node gives the same."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from signaldesk.chat.inbox import ingest_events
from signaldesk.core.db import Database, now
from signaldesk.core.jobs import jobs
from signaldesk.llm.store import llm_calls, llm_pruned
from signaldesk.office.signals.store import signals
from signaldesk.office.work.store import work_items
from signaldesk.outbox.store import outbox

MEDIA_TYPE = CONTENT_TYPE_PLAIN_0_0_4
_COUNTED: dict[str, list[sa.Column[str]]] = {
    "jobs": [jobs.c.kind, jobs.c.state],
    "work_items": [work_items.c.status],
    "signals": [signals.c.status],
    "sends": [outbox.c.channel, outbox.c.status],
}


@dataclass(frozen=True)
class _Counts:
    db: Database

    def collect(self) -> Iterator[Metric]:
        with self.db.reading() as conn:
            for name, columns in _COUNTED.items():
                gauge = GaugeMetricFamily(
                    f"signaldesk_{name}", f"How many {name} there are.", labels=[c.name for c in columns]
                )
                for *labels, count in conn.execute(sa.select(*columns, sa.func.count()).group_by(*columns)):
                    gauge.add_metric(labels, count)
                yield gauge
            oldest = conn.scalar(
                sa.select(sa.func.min(ingest_events.c.received_at)).where(ingest_events.c.waiting == sa.true())
            )
            yield GaugeMetricFamily(
                "signaldesk_inbox_wait_seconds",
                "Of the oldest unanswered message.",
                now(conn) - oldest if oldest else 0,
            )
            c = llm_calls.c
            for name, total in (
                ("calls", sa.func.count()),
                ("tokens", sa.func.sum(c.prompt_tokens + c.completion_tokens)),
            ):
                counter = CounterMetricFamily(f"signaldesk_model_{name}", f"Model {name}.", labels=["function"])
                values = Counter(dict(conn.execute(sa.select(c.function, total).group_by(c.function)).all()))
                values.update(dict(conn.execute(sa.select(*llm_pruned.c["function", name])).all()))
                for function, value in values.items():
                    counter.add_metric([function], value)
                yield counter


def render(db: Database) -> bytes:
    return generate_latest(_Counts(db))
