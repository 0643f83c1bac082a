"""Every table, gathered from beside the code that owns it. A test holds the migrations to this."""

from signaldesk.core import executors, jobs, lanes
from signaldesk.core.db import metadata
from signaldesk.knowledge import store as knowledge
from signaldesk.llm import store as llm
from signaldesk.notes.ima import bases
from signaldesk.notes.jobs import store as notes
from signaldesk.office.world import store as world
from signaldesk.outbox import store as outbox
from signaldesk.reader import ledger
from signaldesk.reader.extraction import articles
from signaldesk.reader.runs import store as runs
from signaldesk.reader.sources import store as sources
from signaldesk.terms import store as terms

__all__ = [
    "articles",
    "bases",
    "executors",
    "jobs",
    "knowledge",
    "lanes",
    "ledger",
    "llm",
    "metadata",
    "notes",
    "outbox",
    "runs",
    "sources",
    "terms",
    "world",
]
