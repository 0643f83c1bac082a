"""Candidates made to order."""

import itertools
from pathlib import Path

from signaldesk.reader.models import OpenClawCandidateInput

_IDS = itertools.count()
_REPORTS = Path(__file__).with_name("reports.txt")


def candidate(title="A title", **fields):
    number = next(_IDS)
    defaults = {
        "item_id": f"{number:06}",
        "url": f"https://{number}.invalid/",
        "source_name": f"Source {number}",
        "summary": "",
        "reason": "",
        "category": "资讯",
        "section_hint": "news",
        "worth_keeping": False,
        "rank": 1,
        "decision": "keep",
        "priority": 70,
        "summarizer": "test",
        "extracted_path": "",
        **dict.fromkeys(("highlights", "keywords", "topics", "reasons", "labels", "also_reported_by"), ()),
        **dict.fromkeys(("published_at", "cut", "error")),
    }
    return OpenClawCandidateInput(title=title, **defaults | fields)


def reports(path=_REPORTS):
    """Pairs of an event's name and a report of it."""
    found = []
    for line in path.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            event, title, summary, highlights, keywords = line.split(" | ")
            one = candidate(title, summary=summary, highlights=highlights.split(";"), keywords=keywords.split(","))
            found.append((one.item_id if event == "-" else event, one))
    return found
