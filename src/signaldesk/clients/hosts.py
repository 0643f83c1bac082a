"""How many requests one host is sent at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

USUAL = 6  # as browsers do
_WIDEST = 100  # as browsers do over HTTP/2


class Host:
    """It starts at the usual width. Once narrowed, it never again grows past that."""

    def __init__(self) -> None:
        self.timeouts_in_a_row = 0
        self.quiet_until = 0.0
        self._slots = asyncio.Semaphore(USUAL)
        self._width, self._ceiling, self._crowd = USUAL, _WIDEST, 0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[int]:
        """Gives the number of requests under way, this one included."""
        await self._slots.acquire()
        self._crowd += 1
        try:
            yield self._crowd
        finally:
            self._crowd -= 1
            if self._width > self._ceiling:
                self._width -= 1
            else:
                self._slots.release()

    def widen(self) -> None:
        if self._width < self._ceiling:
            self._width += 1
            self._slots.release()

    def narrow(self, crowd: int) -> None:
        """`crowd` requests at once were too many."""
        self._ceiling = max(USUAL, min(self._ceiling, crowd // 2))
