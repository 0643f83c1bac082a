"""What a process that stays does now and then."""

import asyncio

from signaldesk.app import App

_SCHEMA_SECONDS, _PRUNING_SECONDS = 1, 60


async def watch_schema(app: App) -> None:
    """Until cancelled, or until a newer version has upgraded the database, which this one could then damage."""
    while True:
        await asyncio.sleep(_SCHEMA_SECONDS)
        await asyncio.to_thread(app.check_schema)


async def keep_pruning(app: App) -> None:
    while True:
        await asyncio.to_thread(app.prune_if_due)
        await asyncio.sleep(_PRUNING_SECONDS)
