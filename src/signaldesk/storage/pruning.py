"""Letting old history go, by the policy of docs/data.md. It may stop after any transaction, and go on later."""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.chat.feishu import outgoing
from signaldesk.core.db import Database, batches, lock, now, upsert
from signaldesk.core.home import Home
from signaldesk.core.jobs import State, inputs_of, jobs
from signaldesk.digest.editions.store import edition_items, edition_runs
from signaldesk.llm.store import llm_cache, llm_calls, llm_pruned
from signaldesk.office.work.trace import ai_processing_logs
from signaldesk.outbox.store import outbox
from signaldesk.reader.extraction.articles import pages
from signaldesk.reader.ledger import ledger
from signaldesk.reader.runs.store import positions, run_items, run_texts, runs
from signaldesk.reader.sources.store import feed_entries
from signaldesk.storage import derived

log = logging.getLogger(__name__)
_AT_A_TIME = 50  # rows in a transaction, which a chat message may have to wait for
_SHOWN_INPUTS = ("options", "uses_model", "started_by")
# Of the bot's sends only a digest's cards are large. This much is read when one is quoted or published again.
_NO_CARD = {"text": "", "reply_to": None}
_Step = Iterator[int]


class Pruned(BaseModel):
    keep_days: int
    dry_run: bool
    counts: dict[str, int] = {}
    is_complete: bool = True


def prune(db: Database, home: Home, days: int, *, dry_run: bool = False, seconds: float = math.inf) -> Pruned:
    """After `seconds` it stops, though never before it has got a step further."""
    result, deadline = Pruned(keep_days=days, dry_run=dry_run), time.monotonic() + seconds
    if not days:
        return result
    with db.reading() as conn:
        pruner = _Pruner(db, home, now(conn) - days * 86_400, dry_run)
    counts = Counter[str]()
    for name, count in ((name, count) for name, step in pruner.steps() for count in step):
        counts[name] += count
        if time.monotonic() > deadline:
            result.is_complete = False
            break
    result.counts = dict(counts)
    if counts and not dry_run:
        log.info("Pruned: %s", result.counts)
    return result


@dataclass(frozen=True)
class _Pruner:
    db: Database
    home: Home
    before: float
    dry_run: bool

    def steps(self) -> Iterator[tuple[str, _Step]]:
        yield "runs", self._runs()
        yield "files", self._files()
        calls, trace, entries, sends = llm_calls.c, ai_processing_logs.c, feed_entries.c, outbox.c
        is_in_use = sa.exists().where(jobs.c.id == calls.job_id, ~self._is_old_job)
        yield "model_calls", self._each(calls.id, (calls.started_at < self.before) & ~is_in_use, _fold_calls)
        yield "cached_replies", self._each(llm_cache.c.key, llm_cache.c.created_at < self.before)
        yield "cached_pages", self._each(pages.c.key, pages.c.fetched_at < self.before)
        # The console's chat shows what an answer cited.
        yield "trace_steps", self._each(trace.id, (trace.at < self.before) & (trace.step != "cited"))
        # An entry's row stays, since its feed may list it for years.
        consumed = sa.exists().where(ledger.c.item_id == entries.item_id, ledger.c.consumed_at < self.before)
        has_body = consumed & (entries.content_html != "")
        yield "feed_bodies", self._each(entries.item_id, has_body, _blank(feed_entries, content_html=""))
        # A send's row stays, since its key is what stops a second one.
        arrived, is_bots = (sends.status == "sent") & (sends.due_at < self.before), sends.channel == outgoing.CHANNEL
        is_whole = ~is_bots & (sa.cast(sends.payload, sa.Text) != "{}")
        yield "sent_bodies", self._each(sends.id, arrived & is_whole, _blank(outbox, payload={}))
        is_card = is_bots & sends.key.startswith("edition/") & (sends.payload["text"].as_string() != "")
        yield "sent_bodies", self._each(sends.id, arrived & is_card, _blank(outbox, payload=_NO_CARD))

    def _each(
        self, key: sa.Column[Any], condition: Any, change: Callable[[Connection, Any], object] | None = None
    ) -> _Step:
        """Deletes the rows, unless `change` is given. They are looked for outside any write transaction."""
        for keys in self._keys(key, condition):
            if not self.dry_run:
                with self.db.writing() as conn:
                    lock(conn, "pruning")
                    these = condition & key.in_(keys)
                    change(conn, these) if change else conn.execute(key.table.delete().where(these))
            yield len(keys)

    def _keys(self, key: sa.Column[Any], condition: Any) -> Iterator[Sequence[Any]]:
        query = rest = sa.select(key).where(condition).order_by(key).limit(100 * _AT_A_TIME)
        while True:
            with self.db.reading() as conn:
                if not (keys := conn.scalars(rest).all()):
                    return
            yield from batches(keys, _AT_A_TIME)
            rest = query.where(key > keys[-1])

    @property
    def _is_old_job(self) -> sa.ColumnElement[bool]:
        """A job that is done never runs again."""
        return (jobs.c.state == State.DONE) & (jobs.c.updated_at < self.before)

    def _runs(self) -> _Step:
        is_due = runs.c.pruned.is_distinct_from("done") & sa.exists().where(jobs.c.id == runs.c.id, self._is_old_job)
        for run_id in (run_id for ids in self._keys(runs.c.id, is_due) for run_id in ids):
            if not self.dry_run:
                yield from (0 for _ in self._run(run_id))
            yield 1

    def _run(self, run_id: str) -> _Step:
        """Marked first, so that nobody takes what is left for the whole. An edition's stories can still be picked."""
        this = runs.update().where(runs.c.id == run_id)
        with self.db.writing() as conn:
            lock(conn, "editions")
            conn.execute(this.values(pruned="begun", sources=None))
            if conn.scalar(sa.select(runs.c.mark_read).filter_by(id=run_id)):  # too old for the next edition
                conn.execute(upsert(conn, edition_runs).values(run_id=run_id).on_conflict_do_nothing())
            inputs = inputs_of(conn, run_id)
            conn.execute(jobs.update().filter_by(id=run_id).values(inputs={k: inputs.get(k) for k in _SHOWN_INPUTS}))
        with self.db.reading() as conn:
            at, c = edition_items.c, run_items.c
            is_numbered = sa.exists().where(at.item_id == c.item_id, at.run_id == run_id, at.number > 0)
            kept = positions(conn, run_id, is_numbered)
        is_story = sa.bindparam("kept", list(kept), expanding=True, literal_execute=True, type_=sa.Integer)
        for table in (run_texts, run_items):
            yield from self._each(table.c.position, (table.c.run_id == run_id) & table.c.position.not_in(is_story))
        is_whole = (run_texts.c.run_id == run_id) & (sa.cast(run_texts.c.raw, sa.Text) != "{}")
        yield from self._each(run_texts.c.position, is_whole, _keep_plain_text)
        with self.db.writing() as conn:
            conn.execute(this.values(pruned="done"))

    def _files(self) -> _Step:
        """This node's. A folder that no run of this database goes by is not ours."""
        found = sorted(folder.name for folder in self.home.run_folder("").glob("*") if folder.name.isascii())
        # Another node, or another setting, may have pruned more.
        is_old = runs.c.pruned.is_not(None) | self._is_old_job
        for names in batches(found):
            with self.db.reading() as conn:
                old = conn.scalars(sa.select(runs.c.id).join(jobs).where(runs.c.id.in_(names), is_old)).all()
            yield from filter(None, (self._empty(self.home.run_folder(run_id)) for run_id in old))

    def _empty(self, folder: Path) -> int:
        count = 0
        ours = [path for path in (*folder.glob("*/*"), *folder.glob("*")) if derived.is_derived(self.home, path)]
        if self.dry_run:
            return len(ours)
        for path in ours:
            with suppress(OSError):  # on Windows, one that is open
                path.unlink()
                count += 1
        for emptied in (*{path.parent for path in ours}, folder):
            with suppress(OSError):  # it holds something else
                emptied.rmdir()
        return count


def _blank(table: sa.Table, **values: object) -> Callable[[Connection, Any], object]:
    return lambda conn, these: conn.execute(table.update().where(these).values(**values))


def _keep_plain_text(conn: Connection, these: Any) -> None:
    """All that a note is written from."""
    for row in conn.execute(sa.select(*run_texts.c["run_id", "position", "article"]).where(these)).all():
        one = run_texts.update().filter_by(run_id=row.run_id, position=row.position)
        conn.execute(
            one.values(raw={}, content_html="", sketch=None, article=row.article and row.article | {"markdown": ""})
        )


def _fold_calls(conn: Connection, these: Any) -> None:
    """Into totals, since Prometheus takes a counter that falls for one that has started again."""
    c, total = llm_calls.c, llm_pruned.c
    gone = conn.execute(llm_calls.delete().where(these).returning(c.function, c.prompt_tokens + c.completion_tokens))
    insert = upsert(conn, llm_pruned)
    added = {"calls": total.calls + 1, "tokens": total.tokens + insert.excluded.tokens}
    for function, tokens in gone.all():
        conn.execute(
            insert.on_conflict_do_update(index_elements=["function"], set_=added),
            {"function": function, "calls": 1, "tokens": tokens},
        )
