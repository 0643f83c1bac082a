"""The order of a digest."""

from signaldesk.reader.filtering import Context
from signaldesk.reader.models import Item, Summary
from signaldesk.rules.models import FilterDecisionResult
from signaldesk.rules.operators import mentions


def merit(item: Item, summary: Summary | None, verdict: FilterDecisionResult, context: Context) -> tuple[float, ...]:
    """Higher is better. Each element decides only among items that are equal in those before it."""
    about = [summary.title, *summary.keywords, *summary.topics] if summary else [item.title]
    return (
        verdict.decision == "keep",
        verdict.priority,
        sum(mentions(about, term) for term in {*context.interest_topics, *context.interest_keywords}),
        bool(summary and summary.worth_keeping),
        item.published_at.timestamp() if item.published_at else 0,
    )
