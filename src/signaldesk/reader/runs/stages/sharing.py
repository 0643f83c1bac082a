"""The stages that wait on the outside, extraction and summaries, are shared item by item among workers."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core import hands
from signaldesk.core.errors import InputError
from signaldesk.core.text import fingerprint
from signaldesk.reader.runs import store
from signaldesk.reader.runs.models import Stage
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.runs.store import run_items

# With fewer items than these, the owner is about done by the time that help arrives.
_WORTH_SHARING: dict[Stage, int] = {"extract_articles": 200, "generate_summaries": 50}
_POLL_SECONDS = 0.05

_Values = dict[int, dict[str, Any]]


def _call_for_help(run: Run, stage: Stage) -> str:
    """It names the settings that decide a result, so that no article goes to a model that the owner did not choose."""
    settings = run.settings
    model = settings.model() if stage == "generate_summaries" and run.inputs.uses_model else None
    paid = (model.url, model.name, settings.llm_daily_token_budget) if model else None
    return fingerprint(stage, paid, settings.signaldesk_allow_hosts)


def stage_asked_for(run: Run, wanted: str) -> Stage:
    for stage in _WORTH_SHARING:
        if _call_for_help(run, stage) == wanted:
            return stage
    raise InputError("Its model, LLM_DAILY_TOKEN_BUDGET or SIGNALDESK_ALLOW_HOSTS is not the same as here.")


class Share:
    """One executor's part in a stage."""

    def __init__(self, run: Run, stage: Stage) -> None:
        self._run, self._stage, self._hand = run, stage, run.attempt.hand
        self._is_owner = not isinstance(run.attempt, hands.Help)
        # On one machine's database, LLM_MAX_CONCURRENCY is meant for the whole run.
        self.is_open = not run.db.is_sqlite
        self._not_ours = store.TO_DO[stage] & run_items.c.hand.is_distinct_from(self._hand)

    async def batches(self, size: int) -> AsyncIterator[list[Any]]:
        """Rows with their texts, taken as they are asked for. The owner's end only when no other hand holds any."""
        run = self._run
        asks = self._is_owner and self.is_open and await self._left() > _WORTH_SHARING[self._stage]
        if asks:
            await self._ask_for_help(_call_for_help(run, self._stage))
        while True:
            after = 0
            while rows := await run.attempt.commit(partial(self._take, after=after, most=size)):
                yield rows
                after = rows[-1].position
            if asks:
                asks = False
                await self._ask_for_help(None)
            if not self._is_owner or not await self._left():
                return
            await asyncio.sleep(_POLL_SECONDS)

    async def save(self, items: _Values, texts: _Values | None = None) -> None:
        def save(conn: Connection) -> None:
            store.save(conn, store.run_texts, self._run.id, texts or {})
            store.advance(conn, self._run.id, {at: values | {"hand": None} for at, values in items.items()})

        await self._run.attempt.commit(save)

    def _take(self, conn: Connection, after: int, most: int) -> list[Any]:
        c, run_id = run_items.c, self._run.id
        free = (
            sa.select(c.position)
            .where(c.run_id == run_id, c.position > after, self._not_ours)
            .where(c.hand.is_(None) | c.hand.not_in(hands.PRESENT))
            .order_by(c.position)
            .limit(most)
        )
        if not (taken := conn.scalars(free.with_for_update(skip_locked=True, key_share=True)).all()):
            return []
        conn.execute(run_items.update().where(c.run_id == run_id, c.position.in_(taken)).values(hand=self._hand))
        return store.with_texts(conn, run_id, c.position.in_(taken), after=taken[0] - 1, most=most)

    async def _left(self) -> int:
        return await self._run.db.read(lambda conn: store.count(conn, self._run.id, self._not_ours))

    async def _ask_for_help(self, wanted: str | None) -> None:
        await self._run.attempt.commit(lambda conn: hands.ask_for_help(conn, self._run.id, wanted))
