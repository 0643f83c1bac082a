"""The tools that start and follow a digest run."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from signaldesk.app import App
from signaldesk.mcp_server.common import READS, REPEATS, STARTS, Context, Wait, dispatch, tool_errors
from signaldesk.reader.runs.models import (
    ArtifactList,
    Limit,
    MaxRetries,
    RunList,
    RunOptions,
    RunStatus,
    Status,
    Timeout,
)
from signaldesk.reader.runs.paging import PayloadPage, ReportPage

if TYPE_CHECKING:
    from signaldesk.core.jobs import Placement

Cursor = Annotated[str | int | None, Field(description="The previous page's next_cursor.")]


def register(server: MCPServer, app: App) -> None:
    async def status_after(queue: "Callable[[Placement], str]", wait_seconds: float) -> RunStatus:
        with tool_errors():
            run_id = await dispatch(app, queue, wait_seconds, lambda run_id: app.runs.copy_ahead(run_id))
            return await asyncio.to_thread(app.runs.status, run_id)

    @server.tool(annotations=STARTS)
    async def run_freshrss_openclaw_pipeline(
        limit: Limit = 100,
        mark_read: Annotated[bool, Field(description="Consume the items. False makes a preview.")] = True,
        include_read: Annotated[bool, Field(description="Also take items that were read or delivered.")] = False,
        debug_artifacts: bool = False,
        timeout_seconds: Timeout = 60,
        max_retries: MaxRetries = 2,
        context: Context = None,
        since: Annotated[str | None, Field(description="Only items this recent: 24h, 3d or 2026-03-25.")] = None,
        folder: Annotated[str | None, Field(description="Only the feeds of this folder.")] = None,
        wait_seconds: Wait = 45,
    ) -> RunStatus:
        """Start a daily digest run: fetch unread items, summarise, filter, rank. Each call starts a new run."""
        options = RunOptions(
            limit=limit,
            mark_read=mark_read,
            include_read=include_read,
            debug_artifacts=debug_artifacts,
            timeout_seconds=timeout_seconds,
            max_retries=max_retries,
            since=since,
            folder=folder,
        )

        def queue(placement: "Placement") -> str:
            from signaldesk.reader.runs import start

            settings = app.settings()
            inputs = start.prepare(app.db, app.home, settings, options, context=context)
            return start.create(app.db, app.home, settings, inputs, placement)

        return await status_after(queue, wait_seconds)

    @server.tool(annotations=REPEATS)
    async def resume_run(run_id: str, wait_seconds: Wait = 45) -> RunStatus:
        """Finish a failed or partial run under the same id, from any stage. Finished work is not paid for again."""
        return await status_after(lambda placement: app.runs.resume(run_id, placement), wait_seconds)

    @server.tool(annotations=READS)
    def get_run_status(run_id: str) -> RunStatus:
        """A run's status (running, success, partial or failed), its progress, and how to recover it."""
        with tool_errors():
            return app.runs.status(run_id)

    @server.tool(annotations=READS)
    def list_runs(status: Status | None = None, limit: Annotated[int, Field(ge=1, le=1000)] = 10) -> RunList:
        """The latest runs, newest first."""
        with tool_errors():
            return app.runs.latest(status, limit)

    @server.tool(annotations=READS)
    def list_run_artifacts(run_id: str, cursor: Cursor = None) -> ArtifactList:
        """The files of a run, digest-brief.json among the first. Past 1,000, follow next_cursor."""
        with tool_errors():
            return app.runs.artifacts(run_id, cursor)

    @server.tool(annotations=READS)
    def get_delivery_payload(run_id: str, cursor: Cursor = None) -> PayloadPage:
        """The digest's candidates, keep and review, best first. It comes in pages: follow next_cursor."""
        with tool_errors():
            return app.runs.payload_page(run_id, cursor)

    @server.tool(annotations=READS)
    def get_run_report(run_id: str, cursor: Cursor = None) -> ReportPage:
        """What became of every source and item, and the tokens spent. It comes in pages: follow next_cursor."""
        with tool_errors():
            return app.runs.report_page(run_id, cursor)
