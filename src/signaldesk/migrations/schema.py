"""Every table, gathered from beside the code that owns it. A test holds the migrations to this."""

from signaldesk.core import executors, jobs
from signaldesk.core.db import metadata
from signaldesk.llm import store as llm
from signaldesk.reader import ledger
from signaldesk.reader.extraction import articles
from signaldesk.reader.runs import store as runs
from signaldesk.reader.sources import store as sources

__all__ = ["articles", "executors", "jobs", "ledger", "llm", "metadata", "runs", "sources"]
