"""How many calls a provider gets at once."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

START = 16


class AdaptiveLimit:
    """Congestion control, as TCP does it.

    The limit grows by one with each success, so it doubles every round of calls. A refusal
    sets it to the number of calls that the provider is still working on, which is the best
    evidence of what it allows. From there it grows by one a round.
    """

    def __init__(self, ceiling: int) -> None:
        # A ceiling this far below the default was chosen for this provider, so there is nothing to feel out.
        self.limit = float(ceiling if ceiling <= 2 * START else START)
        self._ceiling = ceiling
        self._careful_from = float(ceiling)
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._paused_until = 0.0
        self._fastest = math.inf
        self._slow_in_a_row = 0

    @asynccontextmanager
    async def slot(self, *, first: bool = False) -> AsyncIterator[None]:
        """`first` jumps the queue, so that a retry is not held back by all the work that came after it."""
        turn = asyncio.get_running_loop().create_future()
        (self._waiting.appendleft if first else self._waiting.append)(turn)
        self._admit()
        try:
            await turn
            if (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            yield
        finally:
            self._in_flight -= not turn.cancelled()
            self._admit()

    # The rest is reported from inside a slot.

    def succeeded(self, seconds: float, timeout: float) -> None:
        self._fastest = min(self._fastest, seconds)
        self._slow_in_a_row = self._slow_in_a_row + 1 if seconds > max(timeout / 5, 2.5 * self._fastest) else 0
        if self._slow_in_a_row >= 3:
            # Steadily slower than it can be: calls are queueing there. Allow as many as it serves in half a timeout.
            self.limit = self._careful_from = max(1, min(self.limit, timeout / 2 / max(self._fastest, 0.001)))
        else:
            self.limit = min(self._ceiling, self.limit + (1 if self.limit < self._careful_from else 1 / self.limit))
        self._admit()

    def refused(self, wait: float) -> None:
        if others := self._in_flight - 1:
            self.limit = self._careful_from = min(self.limit, others)
        else:
            # Refused with nothing else under way: the cap is on calls per minute, so everyone waits.
            self._paused_until = time.monotonic() + wait
            self.limit, self._careful_from = 1, START

    def timed_out(self) -> None:
        """A local server does not refuse; it queues until our deadline passes."""
        self.limit = self._careful_from = max(1, min(self.limit, self._in_flight / 2))

    def failed(self) -> None:
        self.limit = max(1, self.limit - 1)

    def _admit(self) -> None:
        while self._waiting and self._in_flight < int(self.limit):
            turn = self._waiting.popleft()
            if not turn.cancelled():
                self._in_flight += 1
                turn.set_result(None)
