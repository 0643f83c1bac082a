"""Keeping under a limit of so many calls in any period."""

import asyncio


class Window:
    """A call keeps its place until a period after its answer, so no delay on the way can bunch calls together."""

    def __init__(self, calls: int, seconds: float) -> None:
        self._places, self._seconds = asyncio.Semaphore(calls), seconds

    async def __aenter__(self) -> None:
        await self._places.acquire()

    async def __aexit__(self, *_: object) -> None:
        asyncio.get_running_loop().call_later(self._seconds, self._places.release)
