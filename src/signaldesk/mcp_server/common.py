"""What the tools share: their annotations, arguments and errors, and handing a job to a worker."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from signaldesk.app import App
from signaldesk.core.errors import explain

if TYPE_CHECKING:
    from signaldesk.core.jobs import Placement

READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
FETCHES = ToolAnnotations(read_only_hint=True, open_world_hint=True)
STARTS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=True)
REPEATS = STARTS.model_copy(update={"idempotent_hint": True})

Wait = Annotated[float, Field(ge=0, le=3600, description="How long to wait before answering. The work goes on.")]
Context = Annotated[
    dict[str, Any] | None,
    Field(description="interest_topics, interest_keywords, source_tags. Default: the user's saved interests."),
]


@contextmanager
def tool_errors() -> Iterator[None]:
    """Failures reach the agent as tool errors in our own words."""
    try:
        yield
    except Exception as error:
        raise ToolError(explain(error)) from None


async def dispatch(
    app: App,
    queue: "Callable[[Placement], str]",
    wait_seconds: float,
    meanwhile: Callable[[str], Awaitable[None]] | None = None,
) -> str:
    """A tool only queues a job: this process may be killed as soon as it has answered.

    `meanwhile` gets the job's id, and may fail or be cut short.
    """
    deadline = time.monotonic() + wait_seconds
    from signaldesk.worker.dispatch import ensure_worker, in_background, wait_for

    def hand_over() -> str:
        job_id = queue(in_background(app))
        ensure_worker(app)
        return job_id

    job_id = await asyncio.to_thread(hand_over)
    aside = asyncio.gather(*([meanwhile(job_id)] if meanwhile else []), return_exceptions=True)
    try:
        await wait_for(app, job_id, deadline - time.monotonic())
    finally:
        aside.cancel()
        await asyncio.wait([aside])
    return job_id
