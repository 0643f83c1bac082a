"""Every table, gathered from beside the code that owns it. A test holds the migrations to this."""

from signaldesk.chat import inbox, people, receipts
from signaldesk.chat.feishu import config as feishu_config
from signaldesk.chat.feishu import store as feishu
from signaldesk.core import executors, hands, jobs, lanes
from signaldesk.core.db import metadata
from signaldesk.digest.editions import store as editions
from signaldesk.digest.picks import picking
from signaldesk.digest.schedule import store as schedule
from signaldesk.knowledge import store as knowledge
from signaldesk.llm import store as llm
from signaldesk.notes.ima import bases
from signaldesk.notes.jobs import store as notes
from signaldesk.office import dispatches, notices, weekly
from signaldesk.office.signals import store as signals
from signaldesk.office.work import store as work
from signaldesk.office.work import trace
from signaldesk.office.world import store as world
from signaldesk.outbox import store as outbox
from signaldesk.reader import feedback, ledger
from signaldesk.reader.extraction import articles
from signaldesk.reader.reposts import store as reposts
from signaldesk.reader.runs import store as runs
from signaldesk.reader.sources import store as sources
from signaldesk.terms import store as terms

__all__ = [
    "articles",
    "bases",
    "dispatches",
    "editions",
    "executors",
    "feedback",
    "feishu",
    "feishu_config",
    "hands",
    "inbox",
    "jobs",
    "knowledge",
    "lanes",
    "ledger",
    "llm",
    "metadata",
    "notes",
    "notices",
    "outbox",
    "people",
    "picking",
    "receipts",
    "reposts",
    "runs",
    "schedule",
    "signals",
    "sources",
    "terms",
    "trace",
    "weekly",
    "work",
    "world",
]
