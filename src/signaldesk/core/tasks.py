"""Bounded concurrency."""

import asyncio
from collections.abc import AsyncIterable, Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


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
