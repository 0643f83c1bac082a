"""A run's progress bar, on standard error."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from signaldesk.app import App
from signaldesk.reader.runs.models import Stage

_DOING: dict[Stage, str] = {
    "fetch_feed": "Fetching",
    "extract_articles": "Extracting",
    "generate_summaries": "Summarising",
    "apply_filters": "Filtering",
    "build_delivery_payload": "Ranking",
    "write_run_report": "Finishing",
}


@asynccontextmanager
async def bar(app: App, run_id: str, *, shown: bool) -> AsyncIterator[None]:
    if not shown:
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description:<12}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True)) as progress:
        task = progress.add_task(_DOING["fetch_feed"], total=None)

        async def update() -> None:
            status = await asyncio.to_thread(app.runs.status, run_id)
            doing = _DOING[status.current_stage] if status.status == "running" else status.status.capitalize()
            progress.update(
                task, description=doing, completed=status.progress.done, total=status.progress.total or None
            )

        async def follow() -> None:
            while True:
                await update()
                await asyncio.sleep(0.1)

        following = asyncio.create_task(follow())
        try:
            yield
        finally:
            following.cancel()
            await update()
