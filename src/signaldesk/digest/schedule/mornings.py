"""Taking each morning from its time to its last send.

Every step is one transaction under one lock, and starts from the rows alone. So any number of
workers may take steps, and any of them may be killed at any point.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.clients.addresses import without_addresses
from signaldesk.core import jobs
from signaldesk.core.db import Database, now
from signaldesk.core.errors import InputError, explain
from signaldesk.core.executors import reap
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.core.text import fingerprint, one_line
from signaldesk.core.words import Catalogue
from signaldesk.digest import config
from signaldesk.digest.destinations import configured
from signaldesk.digest.destinations.destination import Destination
from signaldesk.digest.editions import files, publishing
from signaldesk.digest.editions import store as editions
from signaldesk.digest.editions.composing import Composer
from signaldesk.digest.results import Published
from signaldesk.digest.schedule import store
from signaldesk.digest.schedule.options import load_options
from signaldesk.digest.schedule.timetable import Timetable
from signaldesk.outbox.models import UNFINISHED
from signaldesk.reader.runs import start
from signaldesk.reader.runs import store as runs

log = logging.getLogger(__name__)
# A send whose settings were removed never ends.
_WATCH_SECONDS = 7 * 86_400
_KINDS = {"quiet": "quiet", "awaiting": "awaiting_approval"}


class _Words(Catalogue):
    package = __package__


@dataclass(frozen=True)
class Outlets:
    composer: Composer
    destinations: Sequence[Destination]
    # Set if these are only the last that could be read. They then serve to tell of that, and not to publish.
    fault: str | None = None


def read_outlets(home: Home, settings: Settings, last: Outlets | None) -> Outlets:
    try:
        return Outlets(Composer(home, settings, config.load(home)), configured.destinations(home, settings))
    except InputError as error:
        if last is None:
            raise
        return replace(last, fault=str(error))


def fire(
    db: Database, home: Home, settings: Settings, timetable: Timetable, placement: jobs.Placement, error: str | None
) -> None:
    """Start a morning if one is due: one, however many were missed. With `error`, it will only tell of that."""
    inputs, waits = None, []
    try:
        if error is None:
            options = load_options(home, settings)
            inputs, waits = start.prepare(db, home, settings, options.for_run()), options.resume_after_seconds
    except Exception as failure:
        error = explain(failure)
    with db.writing(durable=True) as conn:
        store.lock(conn)
        at, due = now(conn), store.due_at(conn, timetable.key)
        if due is None or due > at or any(morning.step == "running" for morning in store.unfinished(conn)):
            return
        run_id = None
        try:
            with conn.begin_nested():
                run_id = inputs and start.add(conn, home, settings, inputs, placement)
        except OSError as failure:
            error = explain(failure)
        store.set_due(conn, timetable.key, timetable.after(at))
        store.stop_watching(conn, at - _WATCH_SECONDS)
        store.add(conn, started_at=at, run_id=run_id, waits=waits, error=error)


def fetch_now(db: Database, home: Home, settings: Settings, placement: jobs.Placement) -> None:
    """The operator asks for the run that a morning would make. It is not made while any node has one under way."""
    inputs = start.prepare(db, home, settings, load_options(home, settings).for_run())
    inputs.started_by = "operator"
    reap(db, home)
    with db.writing() as conn:
        store.lock(conn)
        if not any(run.mark_read for run in runs.latest(conn, "running", 20)):
            start.add(conn, home, settings, inputs, placement)


def advance(db: Database, outlets: Callable[[], Outlets], placement: jobs.Placement, *, overtaken: bool) -> bool:
    """Whether any morning had a step to take. `overtaken` says that the next morning is already due."""
    with db.reading() as conn:
        ready = [morning for morning in store.unfinished(conn) if _is_ready(conn, morning, overtaken)]
    if not ready:
        return False
    through = outlets()
    for seen in ready:
        # Before every step that follows publishing, so that a crash cannot leave an edition without its files.
        if seen.published and (edition_id := seen.published["edition_id"]):
            _write_files(db, through.composer, edition_id)
        with db.writing(durable=True) as conn:
            store.lock(conn)
            if seen in store.unfinished(conn) and _is_ready(conn, seen, overtaken):
                morning = _Morning(conn, seen, through)
                if seen.step == "sending":
                    morning.follow_sends()
                else:
                    morning.follow_run(placement, overtaken)
    return True


def _write_files(db: Database, composer: Composer, edition_id: int) -> None:
    try:
        _, faults = files.write(db, composer.home, composer.config, edition_id)
    except Exception as error:  # a morning that cannot end would hold up all later ones
        faults = [explain(error)]
    for fault in faults:
        log.warning("%s", fault)


def _is_ready(conn: Connection, morning: Any, overtaken: bool) -> bool:
    if morning.step == "sending":
        result = publishing.with_outcomes(conn, Published.model_validate(morning.published))
        return not result.deliveries or any(one.status not in UNFINISHED for one in result.deliveries)
    if morning.run_id is None:
        return True
    run = runs.get(conn, morning.run_id)
    if run.status == "running":
        return False
    if _is_to_publish(morning, run) or not _is_to_resume(morning, run, overtaken):
        return True
    ended_at = conn.scalar(sa.select(jobs.jobs.c.updated_at).filter_by(id=run.id))
    return bool(now(conn) >= ended_at + morning.waits[0])


def _is_to_publish(morning: Any, run: Any) -> bool:
    """A partial run's payload is final, so readers need not wait for its resumes."""
    return run.payload_at is not None and morning.published is None


def _is_to_resume(morning: Any, run: Any, overtaken: bool) -> bool:
    """The next morning's run will take the same items, so it ends the tries, though never before the second."""
    return run.error not in (None, jobs.CANCELLED) and bool(morning.waits) and not (overtaken and run.attempt > 1)


@dataclass(frozen=True)
class _Morning:
    conn: Connection
    row: Any
    outlets: Outlets

    def follow_run(self, placement: jobs.Placement, overtaken: bool) -> None:
        if self.row.run_id is None:
            self._fail("not_started", self.row.error)
            self._save(step="done")
            return
        run = runs.get(self.conn, self.row.run_id)
        if _is_to_publish(self.row, run):
            self._publish(run)
        elif _is_to_resume(self.row, run, overtaken):
            jobs.resume(self.conn, run.id, placement)
            self._save(waits=self.row.waits[1:])
        else:
            if run.error:
                self._fail(run.status, run.error, run_id=run.id, tries=run.attempt)
            elif self.row.error is None:
                self._tell_of_no_news(run)
            self._save(step="sending" if self.row.published else "done")

    def follow_sends(self) -> None:
        result = publishing.with_outcomes(self.conn, Published.model_validate(self.row.published))
        for one in result.deliveries:
            if one.status in ("failed", "unknown"):
                self._fail(f"send_{one.status}", one.error or "", edition=one.edition_id, destination=one.destination)
        result.deliveries = [one for one in result.deliveries if one.status in UNFINISHED]
        self._save(published=result, step="sending" if result.deliveries else "done")

    def _publish(self, run: Any) -> None:
        try:
            if self.outlets.fault:
                raise InputError(self.outlets.fault)
            with self.conn.begin_nested():
                result = publishing.publish(self.conn, self.outlets.composer, self.outlets.destinations)
        except sa.exc.OperationalError:
            raise  # the database: this step is taken again
        except Exception as failure:
            self._fail("not_published", explain(failure))
            result = Published()
        if result.is_new and result.edition_id in result.awaiting_approval:
            self._tell("awaiting", edition=result.edition_id, destinations=", ".join(result.needs_approval))
        self._save(published=result)

    def _tell_of_no_news(self, run: Any) -> None:
        result = Published.model_validate(self.row.published)
        if editions.edition_of_run(self.conn, run.id):  # be it ours, or that of somebody who published first
            return
        if result.sources_failed:
            sources = "\n".join(f"- {source.name}: {source.error}" for source in result.failing_sources)
            self._tell("sources_failed", count=result.sources_failed, sources=sources)
        else:
            self._tell("quiet", fetched=run.stats["fetched"])

    def _fail(self, what: str, cause: str, **values: object) -> None:
        cause = one_line(without_addresses(cause), 1000)
        self._save(error=cause)
        self._tell(what, cause=cause, **values)

    def _tell(self, what: str, **values: object) -> None:
        settings = self.outlets.composer.settings
        date = datetime.fromtimestamp(self.row.started_at, settings.timezone).date()
        text = _Words(settings.signaldesk_language)(what, date=date, **values)
        log.warning("%s", text)
        key = f"{_KINDS.get(what, 'failed')}:{fingerprint(self.row.id, self.row.started_at, text)}"
        for destination in self.outlets.destinations:
            if destination.form == "internal":
                destination.announce(self.conn, key, text)

    def _save(self, **values: object) -> None:
        store.update(self.conn, self.row.id, **values)
