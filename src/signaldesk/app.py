"""The one place where things are wired together. Each part is built, and imported, on first use."""

import importlib
import logging
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

from signaldesk.core import settings
from signaldesk.core.errors import InputError, ServiceError
from signaldesk.core.home import Home

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from signaldesk.clients.feishu.api import Feishu
    from signaldesk.core.db import Database
    from signaldesk.core.hands import Help
    from signaldesk.core.jobs import Attempt, Kind
    from signaldesk.core.settings import Settings
    from signaldesk.digest.editions.queries import Digest
    from signaldesk.digest.picks.queries import Picks
    from signaldesk.llm.providers import Providers
    from signaldesk.notes.jobs.queries import NoteJobs
    from signaldesk.office.kernel import Kernel
    from signaldesk.outbox.channels import Channel
    from signaldesk.outbox.sender import Sender
    from signaldesk.reader.runs.queries import Runs
    from signaldesk.terms.review import Review


@dataclass(frozen=True)
class Binding:
    """The code behind a kind of job."""

    execute: "Callable[[Attempt], Awaitable[None]]"
    # Called with the job's id once an attempt has ended, whichever way, to bring its files up to date.
    ended: Callable[[str], object]
    help: "Callable[[Help], Awaitable[None]] | None" = None


class App:
    def __init__(self, home: Home | None = None, fixed_settings: settings.Settings | None = None) -> None:
        self.home = home or Home.locate()
        self._fixed_settings = fixed_settings
        self._db: Database | None = None
        self._opening = threading.Lock()
        self._log: logging.Handler | None = None
        self._feishu: dict[settings.FeishuApp, Feishu] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._db:
            self._db.close()
        if self._log:
            logging.getLogger("signaldesk").removeHandler(self._log)
            self._log.close()

    def settings(self) -> settings.Settings:
        """Read afresh, so that a long-lived process sees a mended `.env`."""
        return self._fixed_settings or settings.load(self.home)

    @property
    def db(self) -> "Database":
        with self._opening:
            if self._db is None:
                from signaldesk import migrations
                from signaldesk.core import jobs
                from signaldesk.core.db import Database

                self.home.create()
                self._start_log()
                url = self.settings().signaldesk_database_url
                db = Database(self.home, url.get_secret_value() if url else None)
                try:
                    migrations.upgrade(db, self.home)
                except BaseException:
                    db.close()
                    raise
                jobs.on_end(db, self._job_ended)
                self._db = db
            return self._db

    def check_schema(self) -> None:
        """For a process that stays: raises `NewerSchema` if a newer version has upgraded the database meanwhile."""
        if self._db:
            from signaldesk import migrations

            try:
                with self._db.reading() as conn:
                    migrations.version(conn)
            except migrations.NewerSchema:
                raise
            except ServiceError:  # an outage is for those to report whom it stops
                pass

    def prune_if_due(self) -> None:
        if self._db:
            from signaldesk.storage.daily import prune_if_due

            prune_if_due(self._db, self.home, self.settings)

    @cached_property
    def runs(self) -> "Runs":
        from signaldesk.reader.runs.queries import Runs

        return Runs(self.db, self.home)

    @cached_property
    def providers(self) -> "Providers":
        from signaldesk.llm.providers import Providers

        return Providers()

    @cached_property
    def note_jobs(self) -> "NoteJobs":
        from signaldesk.notes.jobs.queries import NoteJobs

        return NoteJobs(self.db, self.home)

    @property
    def digest(self) -> "Digest":
        from signaldesk.digest.editions.queries import Digest

        return Digest(self.db, self.home, self.settings())

    @cached_property
    def picks(self) -> "Picks":
        from signaldesk.digest.picks.queries import Picks

        return Picks(self.db, self.home, self.settings)

    @property
    def terms(self) -> "Review":
        from signaldesk.reader.feedback import leanings
        from signaldesk.terms.review import Review

        return Review(self.db, self.home, self.settings(), leanings)

    @cached_property
    def kernel(self) -> "Kernel":
        from signaldesk.office.kernel import Kernel

        return Kernel(self.db, self.home, self.settings)

    def feishu(self, current: "Settings") -> "Feishu | None":
        """The same client for as long as the login stays the same."""
        from signaldesk.chat.feishu import config

        with self.db.reading() as conn:
            if (login := config.load(conn, self.home, current)) is None:
                return None
        from signaldesk.clients.feishu.api import Feishu

        return self._feishu.get(login) or self._feishu.setdefault(login, Feishu(login))

    def sender(self, executor_id: str) -> "Sender":
        from signaldesk.outbox.sender import Sender

        return Sender(self.db, self.home, executor_id, self._channels)

    def _channels(self) -> "dict[str, Channel]":
        from signaldesk.chat.feishu import outgoing
        from signaldesk.chat.feishu.channel import FeishuChannel
        from signaldesk.digest.destinations import configured
        from signaldesk.notes.ima import channel as ima
        from signaldesk.office import dispatches

        settings = self.settings()
        channels = configured.channels(self.home, settings)
        if account := settings.ima():
            channels[ima.NAME] = ima.ImaChannel(account)
        if settings.openclaw_hook_token and (gateway := settings.gateway()):
            channels[dispatches.CHANNEL] = dispatches.OpenClawChannel(gateway)
        with suppress(InputError):  # the bot's status says so, and other channels go on
            if feishu := self.feishu(settings):
                channels[outgoing.CHANNEL] = FeishuChannel(feishu)
        return channels

    @cached_property
    def bindings(self) -> "dict[Kind, Binding]":
        from signaldesk.core.jobs import Kind

        return {
            Kind.DIGEST_RUN: Binding(self._run_digest, lambda run_id: self.runs.status(run_id), self._help_digest),
            Kind.NOTES: Binding(self._write_notes, lambda job_id: self.note_jobs.status(job_id)),
        }

    def warm_up(self) -> None:
        """Load now what the first run would otherwise wait for."""
        for name in ("reader.runs.pipeline", "office.signals.articles"):
            importlib.import_module(f"signaldesk.{name}")

    async def _run_digest(self, attempt: "Attempt") -> None:
        from signaldesk.reader.runs import pipeline

        await pipeline.execute(attempt, self.home, self.settings(), self.providers, self._consumed)

    async def _help_digest(self, offer: "Help") -> None:
        from signaldesk.reader.runs import pipeline

        await pipeline.help_with(offer, self.home, self.settings(), self.providers, self._consumed)

    def _consumed(self, run_id: str) -> None:
        from signaldesk.office.signals.articles import match_run

        match_run(self.db, run_id)

    async def _write_notes(self, attempt: "Attempt") -> None:
        from signaldesk.notes.jobs import work

        await work.execute(attempt, self.home, self.settings(), self.providers, self.sender(attempt.executor_id))

    def _job_ended(self, conn: "Connection", job_id: str, kind: "Kind") -> None:
        from signaldesk.core.jobs import Kind

        if kind is Kind.NOTES:
            from signaldesk.digest.picks import picking

            picking.report(conn, self.home, job_id, lambda *outcome: self.kernel.picked(*outcome))

    def _start_log(self) -> None:
        if self._log is None:
            from signaldesk.core.logfile import LogFile

            self._log = LogFile(self.home)
            logger = logging.getLogger("signaldesk")
            logger.addHandler(self._log)
            logger.setLevel(logging.INFO)
            logger.propagate = False
