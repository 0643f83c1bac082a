"""Copies that only their text gives away. They are set aside after extraction, before any is paid for."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cache, lru_cache, partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core.db import batches
from signaldesk.reader.filtering import judge, needs_summary
from signaldesk.reader.ledger import ledger
from signaldesk.reader.models import Article, Item, Summarized
from signaldesk.reader.reposts import store as memory
from signaldesk.reader.reposts.comparison import Copy, adds_much, compare
from signaldesk.reader.reposts.fingerprints import Fingerprint, fingerprint_of
from signaldesk.reader.reposts.grouping import group
from signaldesk.reader.runs import layout, store
from signaldesk.reader.runs.models import DELIVERED
from signaldesk.reader.runs.stages import duplicates
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.runs.store import run_items
from signaldesk.reader.sources.items import address

_COPY = {
    "zh": "与{source}《{title}》（条目 {item}）是同一篇文章。",
    "en": "A copy of “{title}” ({source}, item {item}).",
}
_DELIVERED = {"zh": "运行 {run} 已送出该文。", "en": " Run {run} delivered it."}

_Marks = dict[int, dict[str, str]]


class _Articles:
    """Any run's articles, read when they are first compared. Only the latest stay in memory."""

    def __init__(self, connect: Callable[[], AbstractContextManager[Connection]]) -> None:
        self.connect = connect
        # Not methods: a cycle would keep the texts until the collector's rare full pass.
        self.row = lru_cache(64)(partial(_row, connect))
        self.copy = lru_cache(32)(partial(_copy, self.row))


def _row(connect: Callable[[], AbstractContextManager[Connection]], run_id: str, position: int) -> Any:
    with connect() as conn:
        return store.with_texts(conn, run_id, after=position - 1, most=1)[0]


def _copy(read: Callable[[str, int], Any], run_id: str, position: int) -> Copy:
    row = read(run_id, position)
    article = Article.model_validate(row.article)
    return Copy(store.item_of(row), row.feed, row.story, article.text, article.quality_flags)


async def set_aside(run: Run) -> None:
    """Repeating it changes nothing, unless another run has delivered a story meanwhile."""
    texts = store.run_texts
    # A run that was extracted before an upgrade has no sketches.
    async for rows in run.batches(store.IS_ORIGINAL & texts.c.sketch.is_(None), 50):
        late = {row.position: {"sketch": sketch(store.item_of(row), Article(**row.article))} for row in rows}
        await run.attempt.commit(partial(store.save, table=texts, run_id=run.id, by_position=late))
    made, partial_texts = await run.db.read(lambda conn: _longest_first(conn, run.id))
    marks = await asyncio.to_thread(_find, run, made)

    def save(conn: Connection) -> None:
        duplicates.mark(conn, run.id, marks)
        if run.inputs.options.mark_read:
            memory.hold(conn, run.id, {at: one for at, one in made.items() if at not in marks}, partial_texts)

    await run.attempt.commit(save)


def sketch(item: Item, article: Article) -> tuple[Fingerprint, int, bool]:
    """All that `set_aside` needs of most articles. It is made with the text at hand, by whichever worker has it."""
    return (
        fingerprint_of(address(item), item.title, article.text),
        len(article.text),
        article.quality_flags.is_truncated,
    )


def _longest_first(conn: Connection, run_id: str) -> tuple[dict[int, Fingerprint], set[int]]:
    """The originals' fingerprints, and which of their texts are partial."""
    c, originals = store.run_texts.c, set(store.positions(conn, run_id, store.IS_ORIGINAL))
    rows = conn.execute(sa.select(c.position, c.sketch).where(c.run_id == run_id).order_by(c.position))
    sketches = sorted(((at, *one) for at, one in rows if at in originals), key=lambda one: -one[2])
    return {at: Fingerprint(*keys) for at, keys, _, _ in sketches}, {at for at, _, _, is_cut in sketches if is_cut}


def _find(run: Run, made: dict[int, Fingerprint]) -> _Marks:
    articles = _Articles(run.db.reading)

    @cache
    def may_stand(position: int) -> bool:
        row = articles.row(run.id, position)
        return needs_summary(run.inputs, store.item_of(row), Article.model_validate(row.article))

    marks = _delivered_before(run, articles, made)
    new = {position: fingerprint for position, fingerprint in made.items() if position not in marks}
    for position, copies in group(new, partial(articles.copy, run.id), may_stand).items():
        if copies:
            marks |= dict.fromkeys(copies, _copy_of(run, articles.row(run.id, position)))
    return marks


def _delivered_before(run: Run, articles: _Articles, made: Mapping[int, Fingerprint], since: float = 0) -> _Marks:
    marks: _Marks = {}
    if run.inputs.options.include_read:
        return marks
    with articles.connect() as conn:
        index = memory.recall(conn, made.values(), run.id, since=since)
    for position, fingerprint in made.items():
        for place in index.candidates(fingerprint):
            new, old = articles.copy(run.id, position), articles.copy(*place)
            if new.item.item_id != old.item.item_id and (alike := compare(new, old)) and not adds_much(new, old, alike):
                marks[position] = _copy_of(run, articles.row(*place))
                break
    return marks


def _copy_of(run: Run, original: Any) -> dict[str, str]:
    language = run.inputs.language
    words = _COPY[language] + (_DELIVERED[language] if original.run_id != run.id else "")
    item = original.item
    reason = words.format(title=item["title"], source=item["source_name"], item=original.item_id, run=original.run_id)
    return duplicates.copy_of(original.item_id, reason)


async def rescue(run: Run) -> None:
    """Where the rules would drop a story's fullest copy but not another, that one takes its place and its summary."""
    copies = defaultdict(list)
    c = run_items.c
    ours = sa.select(c.position, c.duplicate_of).where(c.run_id == run.id, ~store.IS_ORIGINAL, store.IS_OURS)
    for row in await run.db.read(lambda conn: conn.execute(ours.order_by(c.position)).all()):
        copies[row.duplicate_of].append(row.position)
    # Not a subquery: PostgreSQL, with no statistics of a new run's rows, would repeat it for each.
    for originals in batches(list(copies), 100):
        async for rows in run.batches(store.TO_DO["apply_filters"] & c.item_id.in_(originals), 50):
            await run.attempt.commit(partial(_rescue, run=run, stories=[(row, copies[row.item_id]) for row in rows]))


def _rescue(conn: Connection, run: Run, stories: list[tuple[Any, list[int]]]) -> None:
    articles, marks = _Articles(lambda: nullcontext(conn)), {}
    for fullest, copies in stories:
        result, read = Summarized.model_validate(fullest.summarized), Article.model_validate(fullest.article)
        if not result.summary or judge(run.inputs, store.item_of(fullest), read, result).decision != "drop":
            continue
        for row in (articles.row(run.id, position) for position in copies):
            item = store.item_of(row)
            names = {"title": item.title, "url": item.url}
            is_whole = row.extracted and not row.article["quality_flags"]["is_truncated"]
            # The story was read in full, so a teaser is not judged as one.
            article = Article.model_validate(row.article) if is_whole else read.model_copy(update=names)
            its = result.model_copy(update={"summary": result.summary.model_copy(update=names)})
            if judge(run.inputs, item, article, its).decision != "drop":
                stands = {"duplicate_of": None, "outcome": None, "reason": None, "extracted": True, "summarized": its}
                store.save(conn, run_items, run.id, {row.position: stands})
                store.save(conn, store.run_texts, run.id, {row.position: {"article": article}})
                # An earlier attempt may have written the teaser.
                (run.home.run_folder(run.id) / layout.extracted(row.position)).unlink(missing_ok=True)
                marks[fullest.position] = _copy_of(run, row)
                break
    duplicates.mark(conn, run.id, marks)


def remember(conn: Connection, run: Run) -> None:
    """In the payload's transaction. A story that another run has delivered since this one began is left to it."""
    c = run_items.c
    rows = conn.execute(sa.select(c.position, c.item_id, c.duplicate_of, c.outcome).where(c.run_id == run.id)).all()
    delivered = {row.item_id: row.position for row in rows if row.outcome in DELIVERED}
    # A rescued story is known by its fullest copy's text.
    stands_at = {row.position: delivered[by] for row in rows if (by := row.duplicate_of or row.item_id) in delivered}
    made = {position: one for position, one in memory.held(conn, run.id).items() if position in stands_at}
    late = _delivered_before(run, _Articles(lambda: nullcontext(conn)), made, store.get(conn, run.id).created_at)
    duplicates.mark(conn, run.id, {stands_at[position]: mark for position, mark in late.items()})
    # A story that went out with an error has yet to be summarised, so neither its text nor its address hides a copy.
    has_error = c.summarized["error"].as_string().is_not(None)
    failed = dict(conn.execute(sa.select(c.position, c.item_id).where(c.run_id == run.id, has_error)).all())
    memory.remember(conn, run.id, {at for at in made.keys() - late.keys() if stands_at[at] not in failed})
    for batch in batches(list(failed.values())):
        conn.execute(ledger.update().where(ledger.c.run_id == run.id, ledger.c.item_id.in_(batch)).values(story=None))
