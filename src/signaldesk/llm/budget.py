"""The daily cap on tokens."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from signaldesk.core.db import Database
from signaldesk.core.errors import ServiceError
from signaldesk.llm import store


def estimate_tokens(text: str) -> int:
    """About three UTF-8 bytes a token: one Chinese character, or most of an English word."""
    return math.ceil(len(text.encode("utf-8", "replace")) / 3)


class Budget:
    """Calls under way count at their estimate, so concurrency overshoots the cap by one call, not by sixty."""

    def __init__(self, db: Database, tokens: int | None, today: Callable[[], str]) -> None:
        self._db, self._tokens, self._today = db, tokens, today
        self._reserved = 0
        self._changed = asyncio.Condition()

    @asynccontextmanager
    async def allowance(self, prompt: str, max_tokens: int) -> AsyncIterator[None]:
        if self._tokens is None:
            yield
            return
        estimate = estimate_tokens(prompt) + max_tokens
        async with self._changed:
            while (
                spent := await self._db.read(lambda conn: store.spent(conn, self._today()))
            ) + self._reserved >= self._tokens:
                if not self._reserved:
                    raise ServiceError(
                        f"Today's token budget is spent ({spent} of {self._tokens}). "
                        "Raise LLM_DAILY_TOKEN_BUDGET, or go on tomorrow."
                    )
                await self._changed.wait()
            self._reserved += estimate
        try:
            yield
        finally:
            async with self._changed:
                self._reserved -= estimate
                self._changed.notify_all()
