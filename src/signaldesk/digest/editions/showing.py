"""An edition in the format asked for, whole or in pages that end between stories."""

from bisect import bisect_right
from collections.abc import Container
from itertools import count
from typing import TypeVar

from signaldesk.core.errors import InputError
from signaldesk.core.text import fingerprint
from signaldesk.digest import rendering
from signaldesk.digest.config import Config
from signaldesk.digest.models import Edition, Section
from signaldesk.digest.results import Format, Shown
from signaldesk.reader.runs import paging

T = TypeVar("T")

# Of indented JSON, which is the longest way that a client prints it.
_PAGE_CHARACTERS = 14_000


def whole(edition: Edition, format: Format, config: Config, notice: str | None) -> Shown:
    content = None
    if format == "atom":
        content = rendering.atom([edition], config).decode()
    elif format != "json":
        content = (rendering.html if format == "html" else rendering.markdown)(edition, config)
    return Shown(
        edition_id=edition.id,
        date=edition.date,
        notice=notice,
        form=edition.form,
        format=format,
        content=content,
        edition=edition if format == "json" else None,
        total=len(edition.kept) + len(edition.review),
        truncated=False,
        next_cursor=None,
    )


def page(edition: Edition, format: Format, config: Config, notice: str | None, cursor: str | None) -> Shown:
    """Its rows are the stories and then the failing sources, of which there may be hundreds."""
    stories = [*edition.kept, *edition.review]
    rows, mark = len(stories) + len(edition.failing_sources), fingerprint(*(one.item_id for one in stories), length=6)
    offset, _, given = (cursor or f"0-{mark}").partition("-")
    start = paging.offset(offset)
    if given != mark or start > rows:
        raise InputError("That cursor is not of this digest, which may have changed. Start again without a cursor.")

    def shown(part: Edition, end: int) -> Shown:
        more = {"total": len(stories), "truncated": end < rows, "next_cursor": f"{end}-{mark}" if end < rows else None}
        return whole(part, format, config, notice).model_copy(update=more)

    def size(end: int) -> int:
        return len(shown(_part(edition, range(start, end), end == rows), end).model_dump_json(indent=2))

    ends = range(start + 1, min(rows, start + paging.MOST_ROWS) + 1)
    end = min(rows, start + max(1, bisect_right(ends, _PAGE_CHARACTERS, key=size)))
    part = _part(edition, range(start, end), end == rows).model_copy(deep=True)
    # Only a story that is alone on its page can be too long, and only by its links.
    while len((result := shown(part, end)).model_dump_json(indent=2)) > _PAGE_CHARACTERS and (
        links := next((story.also_reported_by for story in (*part.kept, *part.review)), None)
    ):
        del links[len(links) // 2 :]
    return result


def _part(edition: Edition, rows: Container[int], is_last: bool) -> Edition:
    at = count()

    def taken(values: list[T]) -> list[T]:
        return [value for value in values if next(at) in rows]

    sections = [Section(key=one.key, stories=stories) for one in edition.sections if (stories := taken(one.stories))]
    lists = {"sections": sections, "review": taken(edition.review), "failing_sources": taken(edition.failing_sources)}
    return edition.model_copy(update=lists | ({} if is_last else {"rising_terms": [], "usage": None}))
