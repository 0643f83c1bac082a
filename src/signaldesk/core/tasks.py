"""Bounded concurrency."""

import asyncio
from collections.abc import AsyncIterable, Awaitable, Callable
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


async def for_each(values: AsyncIterable[T], work: Callable[[T], Awaitable[None]], *, at_once: int) -> None:
    """Work through `values`, holding no more than `at_once` of them in memory.

    After a failure nothing new starts, but what has started may finish before the failure is
    raised: a model call that is under way has been paid for.
    """
    room = asyncio.Semaphore(at_once)
    failures: list[Exception] = []

    async def one(value: T) -> None:
        try:
            await work(value)
        except Exception as error:
            failures.append(error)
        finally:
            room.release()

    async with asyncio.TaskGroup() as group:
        try:
            async for value in values:
                await room.acquire()
                if failures:
                    break
                group.create_task(one(value))
        except Exception as error:
            failures.append(error)
    if failures:
        raise failures[0]


async def to_the_end(*works: Awaitable[object]) -> None:
    """At once. The first failure is raised only when all have ended."""
    for outcome in await asyncio.gather(*works, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome


class Together(Generic[T, R]):
    """Values that arrive while `work` is busy make up its next call, so a crowd costs one transaction and not one each.

    Nobody waits for a batch to fill, and a value that was handed over is worked on even if its caller is cancelled.
    """

    def __init__(self, work: Callable[[list[T]], Awaitable[R]]) -> None:
        self._work = work
        self._turn = asyncio.Lock()
        self._next: tuple[list[T], asyncio.Task[R]] | None = None

    async def __call__(self, value: T) -> R:
        if self._next is None:
            values: list[T] = []
            self._next = values, asyncio.create_task(self._in_turn(values))
            self._next[1].add_done_callback(lambda task: task.cancelled() or task.exception())  # all may have left
        self._next[0].append(value)
        return await asyncio.shield(self._next[1])

    async def _in_turn(self, values: list[T]) -> R:
        async with self._turn:
            self._next = None
            return await self._work(values)
