"""Large results in pages, because agents cut a tool's result at 16,000 characters without saying so."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from signaldesk.core.errors import InputError
from signaldesk.reader.runs.models import Paged, Payload, Report

# Of compact JSON. The margin is for clients that print it with spaces and indentation.
_PAGE_CHARACTERS = 11_500
MOST_ROWS = 120  # more than any page can hold


class PayloadPage(Paged):
    payload: Payload


class ReportPage(Paged):
    report: Report


def offset(cursor: str | int | None) -> int:
    if cursor and not re.fullmatch("[0-9]{1,8}", str(cursor)):
        raise InputError(
            "That cursor is not one of ours. Pass the last page's `next_cursor`, or none for the first page."
        )
    return int(cursor or 0)


def payload_page(payload: Payload, after: int) -> PayloadPage:
    rows, payload.candidates = payload.candidates, []
    count = _fitting(payload, rows)
    payload.candidates = rows[:count]
    total = payload.stats.keep + payload.stats.review
    more = count < len(rows)
    return PayloadPage(payload=payload, total=total, truncated=more, next_cursor=str(after + count) if more else None)


def report_page(report: Report, after: int) -> ReportPage:
    sources, items = report.sources, report.items
    report.sources, report.items = [], []
    count = _fitting(report, [*sources, *items])
    report.sources, report.items = sources[:count], items[: max(0, count - len(sources))]
    more = count < len(sources) + len(items)
    return ReportPage(
        report=report, total=report.stats.fetched, truncated=more, next_cursor=str(after + count) if more else None
    )


def _fitting(envelope: BaseModel, rows: Sequence[BaseModel]) -> int:
    """At least one row, so that paging always advances."""
    size = len(envelope.model_dump_json())
    for count, row in enumerate(rows):
        size += len(row.model_dump_json()) + 1
        if count and size > _PAGE_CHARACTERS:
            return count
    return len(rows)
