"""The order of a digest."""

from signaldesk.reader.filtering import Criteria
from signaldesk.reader.models import Item, Summary
from signaldesk.rules.models import FilterDecisionResult
from signaldesk.rules.operators import mentions


def merit(item: Item, summary: Summary | None, verdict: FilterDecisionResult, criteria: Criteria) -> tuple[float, ...]:
    """Higher is better. Each element decides only among items that are equal in those before it."""
    summary, context = criteria.tidy(summary), criteria.context
    interests = (*context.interest_topics, *context.interest_keywords)
    about = [summary.title, *summary.keywords, *summary.topics] if summary else [item.title]
    return (
        verdict.decision == "keep",
        verdict.priority,
        len({criteria.vocabulary.key(term) for term in interests if mentions(about, term)}),
        bool(summary and summary.worth_keeping),
        item.published_at.timestamp() if item.published_at else 0,
    )
