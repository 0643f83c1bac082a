"""The use cases of editions, for every face."""

import datetime

from sqlalchemy import Connection

from signaldesk.chat.feishu import config as feishu
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError
from signaldesk.core.executors import reap
from signaldesk.core.home import Home
from signaldesk.core.paging import Page, Paging
from signaldesk.core.settings import Settings
from signaldesk.digest import config
from signaldesk.digest.editions import days, files, pending, publishing, showing, store
from signaldesk.digest.editions.composing import Composer
from signaldesk.digest.editions.days import Day, Listed, Queue, Stories
from signaldesk.digest.editions.pending import Pending
from signaldesk.digest.models import Edition, Form
from signaldesk.digest.results import Format, Published, Shown, Which
from signaldesk.reader.runs import store as runs


class Digest:
    """It lives for one request, since it holds the settings and the config."""

    def __init__(self, db: Database, home: Home, settings: Settings) -> None:
        self._db, self._home, self._settings = db, home, settings
        self._config = config.load(home)
        self._composer = Composer(home, settings, self._config)

    def show(self, which: Which, form: Form, format: Format) -> Shown:
        edition, notice = self._chosen(which, form)
        return showing.whole(edition, format, self._config, notice)

    def page(self, which: Which, form: Form, format: Format, cursor: str | None) -> Shown:
        edition, notice = self._chosen(which, form)
        return showing.page(edition, format, self._config, notice, cursor)

    def day(self, date: datetime.date | None, queue: Queue, paging: Paging) -> Day | None:
        """By default the latest. None while there is no edition."""
        with self._db.reading() as conn:
            if not (date or store.last_id(conn)):
                return None
        return days.day(self._db, self._config, date, queue, paging)

    def all_days(self, paging: Paging) -> Page[Listed]:
        with self._db.reading() as conn:
            return days.listed(conn, paging)

    def unpublished(self, queue: Queue, paging: Paging) -> Stories:
        with self._db.reading() as conn:
            return pending.stories(conn, self._composer, queue, paging)

    def outstanding(self) -> Pending:
        from signaldesk.digest.destinations import configured

        reap(self._db, self._home)
        with self._db.reading() as conn:
            return pending.pending(conn, self._home, configured.destinations(self._home, self._settings))

    def publish(self, *, approve: bool = False, edition_id: int | None = None) -> Published:
        """It writes the files, and only queues the sends."""
        from signaldesk.digest.destinations import configured

        destinations = configured.destinations(self._home, self._settings)
        with self._db.writing(durable=True) as conn:
            result = publishing.publish(conn, self._composer, destinations, approve=approve, edition_id=edition_id)
            lacks_bot = self._settings.feishu_digest_chat_id and not feishu.source(conn, self._settings)
        if result.edition_id:
            result.files, result.warnings = files.write(self._db, self._home, self._config, result.edition_id)
        result.warnings += [feishu.NO_BOT] if lacks_bot else []
        return result

    def copy_files(self, known: int) -> int:
        """For a node that did not publish. Returns the latest edition's id, which is the next call's `known`."""
        with self._db.reading() as conn:
            latest = store.last_id(conn)
        if latest != known:
            files.write(self._db, self._home, self._config, latest)
        return latest

    def with_outcomes(self, result: Published) -> Published:
        with self._db.reading() as conn:
            return publishing.with_outcomes(conn, result)

    def _chosen(self, which: Which, form: Form) -> tuple[Edition, str | None]:
        with self._db.reading() as conn:
            edition = self._of_run(conn, which.run_id) if which.run_id else self._named(conn, which)
            notice = _notice(conn, edition)
        return edition.public() if form == "public" else edition, notice

    def _named(self, conn: Connection, which: Which) -> Edition:
        if which.next or not (which.edition_id or which.date or store.last_id(conn)):
            return self._composer.next_edition(conn).edition
        return store.get(conn, store.find(conn, which.edition_id, which.date).id)

    def _of_run(self, conn: Connection, run_id: str) -> Edition:
        """A consumed run is shown within its edition, so that the numbers seen are those that a pick means."""
        run = runs.get(conn, run_id)
        if run.payload_at is None:
            raise InputError(
                f"Run {run.id} ({run.status}) has no digest yet. {run.error or 'Wait until it has ended.'}"
            )
        if edition_id := store.edition_of_run(conn, run.id):
            return store.get(conn, edition_id)
        if run.mark_read and run.id in (draft := self._composer.next_edition(conn)).run_ids:
            return draft.edition
        return self._composer.preview(conn, runs.whole(run))


def _notice(conn: Connection, edition: Edition) -> str | None:
    if edition.id is None:
        return "This is not a published edition, so its numbers cannot be picked."
    others = [one for one in store.ids(conn, store.editions.c.date == edition.date) if one != edition.id]
    notices = [f"That day's other editions: {', '.join(map(str, others[-20:]))}."] if others else []
    if any(run.stats.get("keep") or run.stats.get("review") for run in store.unpublished_runs(conn)):
        notices.append("Newer stories wait for the next edition.")
    return " ".join(notices) or None
