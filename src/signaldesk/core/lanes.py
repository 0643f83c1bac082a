"""Lanes: queues, such as one destination's sends, that one executor at a time works through in order.

A lane is held for as long as its executor's lease, so it needs no heartbeat of its own.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection

from signaldesk.core import executors
from signaldesk.core.db import Database, metadata, now, patiently, upsert
from signaldesk.core.errors import ServiceError
from signaldesk.core.home import Home

T = TypeVar("T")

lanes = sa.Table(
    "lanes",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("executor_id", sa.Text),
    sa.Column("rests_until", sa.Double, nullable=False),
)

# The tasks of one executor share its id, so the table cannot tell them apart.
_held_here: set[tuple[str, str]] = set()
_releasing: dict[tuple[str, str], asyncio.Task[None]] = {}


class TakenOver(Exception):
    """This process froze, and another has the lane. It ends the `hold` block."""


@dataclass(frozen=True)
class Lane:
    db: Database
    name: str
    executor_id: str

    @property
    def _is_ours(self) -> sa.ColumnElement[bool]:
        return (lanes.c.name == self.name) & (lanes.c.executor_id == self.executor_id)

    async def commit(self, fn: Callable[[Connection], T], *, durable: bool = False) -> T:
        def fenced(conn: Connection) -> T:
            if conn.scalar(sa.select(lanes.c.name).where(self._is_ours).with_for_update()) is None:
                raise TakenOver
            return fn(conn)

        return await self.db.write(fenced, durable=durable)

    def rest(self, conn: Connection, seconds: float) -> None:
        """The pace is stored, so that it holds whoever has the lane next."""
        conn.execute(lanes.update().where(self._is_ours).values(rests_until=now(conn) + seconds))

    async def rested(self) -> None:
        until = sa.select(lanes.c.rests_until).where(lanes.c.name == self.name)
        await asyncio.sleep(await self.db.read(lambda conn: conn.execute(until).scalar_one() - now(conn)))

    def _claim(self, conn: Connection, home: Home) -> bool:
        conn.execute(upsert(conn, lanes).values(name=self.name, rests_until=0).on_conflict_do_nothing())
        this = lanes.c.name == self.name
        holder = conn.scalar(sa.select(lanes.c.executor_id).where(this).with_for_update())
        if holder and holder != self.executor_id and executors.is_alive(conn, home, holder):
            return False
        conn.execute(lanes.update().where(this).values(executor_id=self.executor_id))
        return True

    def _release(self, conn: Connection) -> None:
        conn.execute(lanes.update().where(self._is_ours).values(executor_id=None))


@asynccontextmanager
async def hold(db: Database, home: Home, name: str, executor_id: str) -> AsyncIterator[Lane | None]:
    """None if somebody else is working through the lane."""
    lane, mark = Lane(db, name, executor_id), (name, executor_id)
    if mark in _held_here or mark in _releasing:
        yield None
        return
    _held_here.add(mark)
    try:
        with suppress(TakenOver):
            yield lane if await db.write(lambda conn: lane._claim(conn, home)) else None
    finally:
        try:
            await db.write(lane._release)
        except ServiceError:
            # Or it would be ours for as long as we live, and nobody else could work through it.
            _releasing[mark] = asyncio.create_task(patiently(lambda: db.write(lane._release), math.inf, ServiceError))
            _releasing[mark].add_done_callback(lambda _: _releasing.pop(mark))
            raise
        finally:
            _held_here.discard(mark)
