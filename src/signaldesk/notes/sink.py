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
    folder, other = (vault / "dropped", vault) if dropped else (vault, vault / "dropped")
    path = files.write(folder, item, "digest", properties, body)
    outdated = [knowledge.id_of(knowledge_files.key(old.resolve())) for old in files.withdraw(other, item, "digest")]
    documents = [] if dropped else [knowledge_files.read(path, "note")]
    with db.writing() as conn:
        knowledge.remove(conn, outdated)
        knowledge.put(conn, documents)
    return Sunk(path=str(path), decision=verdict.decision)
