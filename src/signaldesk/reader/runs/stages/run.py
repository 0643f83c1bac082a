"""What a stage has to work with."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement

from signaldesk.clients.fetcher import Fetcher, fetcher_for
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.core.jobs import Attempt
from signaldesk.core.settings import ServerAccount, Settings
from signaldesk.llm.providers import Providers
from signaldesk.reader.runs import store
from signaldesk.reader.runs.inputs import RunInputs


@dataclass(frozen=True)
class Run:
    attempt: Attempt
    inputs: RunInputs
    home: Home
    settings: Settings
    providers: Providers
    # Told the id of each run that has consumed its items, at least once.
    on_consumed: Callable[[str], None]
    # By position, the columns of the items that this attempt judged and indexed while it waited for the model.
    ahead: dict[int, dict[str, Any]] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.attempt.job_id

    @property
    def db(self) -> Database:
        return self.attempt.db

    def fetcher(self) -> Fetcher:
        return fetcher_for(self.settings, self.inputs.options.timeout_seconds)

    def account(self) -> ServerAccount:
        if (account := self.settings.server()) is None:
            raise InputError(
                f"This run reads FreshRSS, but its settings are missing here. Put them in {self.home.env}."
            )
        return account

    async def batches(self, which: ColumnElement[bool], size: int) -> AsyncIterator[list[Any]]:
        """Rows with their texts, a batch in memory at a time."""
        after = 0
        while rows := await self.db.read(partial(_batch, run_id=self.id, which=which, after=after, most=size)):
            yield rows
            after = rows[-1].position


def _batch(conn: Any, run_id: str, which: ColumnElement[bool], after: int, most: int) -> list[Any]:
    return store.with_texts(conn, run_id, which, after=after, most=most)
