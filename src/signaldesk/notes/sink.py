"""The Markdown sink: an article's summary and decision as a note in a vault."""

from pathlib import Path

from pydantic import BaseModel

from signaldesk.core.db import Database
from signaldesk.core.settings import Language
from signaldesk.knowledge import files as knowledge_files
from signaldesk.knowledge import store as knowledge
from signaldesk.notes import files, pages
from signaldesk.reader.models import Item, Summary
from signaldesk.rules.models import Decision, FilterDecisionResult


class Sunk(BaseModel):
    path: str
    decision: Decision


def write(
    db: Database, vault: Path, item: Item, summary: Summary, verdict: FilterDecisionResult, language: Language
) -> Sunk:
    """What the rules dropped is set apart, and stays out of search."""
    dropped = verdict.decision == "drop"
    properties = pages.properties(
        item,
        summary.keywords,
        summary.topics,
        category=summary.category,
        decision=verdict.decision,
        labels=verdict.labels,
    )
    body = pages.digest_note(item, summary, verdict, language)
    path = files.write(vault / "dropped" if dropped else vault, item, "digest", properties, body)
    if not dropped:
        document = knowledge_files.read(path, "note")
        with db.writing() as conn:
            knowledge.put(conn, [document])
    return Sunk(path=str(path), decision=verdict.decision)
