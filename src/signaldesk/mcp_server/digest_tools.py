"""The tools that show and publish the digest, and pick from it."""

import asyncio
import datetime
import time
from functools import partial
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from signaldesk.app import App
from signaldesk.core.errors import InputError, validated
from signaldesk.digest.models import Form
from signaldesk.digest.results import EditionId, Format, Judged, Picked, Published, Shown, Which
from signaldesk.mcp_server.common import READS, REPEATS, Wait, dispatch, tool_errors

Numbers = Annotated[list[int | str] | str | int, Field(description='The edition\'s numbers: [1, 3], "1 3" or "2-4".')]
Edition = Annotated[EditionId | None, Field(description="Default: the latest edition.")]
Day = Annotated[datetime.date | None, Field(description="That day's latest edition, as 2026-03-25.")]
_MOST_NUMBERS = 12  # more could make a result too long for an agent


def register(server: MCPServer, app: App) -> None:
    @server.tool(annotations=READS)
    def get_digest(
        run_id: Annotated[str | None, Field(description="The digest of this run, which may be a preview.")] = None,
        edition_id: Edition = None,
        date: Day = None,
        next: Annotated[bool, Field(description="What publish_digest would freeze now.")] = False,
        form: Annotated[Form, Field(description="public has no review queue, reasons or costs.")] = "internal",
        format: Format = "markdown",
        cursor: Annotated[str | None, Field(description="The previous page's next_cursor.")] = None,
    ) -> Shown:
        """The written digest with its numbered stories. It comes in pages: follow next_cursor."""
        with tool_errors():
            which = validated(Which, {"edition_id": edition_id, "date": date, "next": next, "run_id": run_id})
            return app.digest.page(which, form, format, cursor)

    @server.tool(annotations=REPEATS)
    async def publish_digest(
        approve: Annotated[
            bool, Field(description="Also post where a person must agree first. Only if the user has said so.")
        ] = False,
        edition_id: Annotated[EditionId | None, Field(description="Only finish or approve this edition.")] = None,
        wait_seconds: Wait = 30,
    ) -> Published:
        """Freeze the consumed stories as an edition and send it to the user's destinations, each only once."""
        deadline = time.monotonic() + wait_seconds
        from signaldesk.worker.dispatch import ensure_worker, wait_for_sends

        with tool_errors():
            digest = await asyncio.to_thread(lambda: app.digest)
            queued = await asyncio.to_thread(digest.publish, approve=approve, edition_id=edition_id)
            if any(delivery.status != "sent" for delivery in queued.deliveries):
                await asyncio.to_thread(ensure_worker, app, for_sends=True)
                await wait_for_sends(app, queued.send_ids, deadline - time.monotonic())
            return await asyncio.to_thread(digest.with_outcomes, queued)

    @server.tool(annotations=REPEATS)
    async def pick_articles(
        numbers: Numbers, edition_id: Edition = None, date: Day = None, wait_seconds: Wait = 45
    ) -> Picked:
        """The user's picks from an edition: writes knowledge notes and uploads them to IMA, if it is configured.

        If it answers `running`, poll get_article_summary_job_status with the job_id.
        """
        with tool_errors():
            chosen = _few(numbers)
            start = await asyncio.to_thread(lambda: partial(app.picks.start, chosen, edition_id, date))
            return await asyncio.to_thread(app.picks.outcome, await dispatch(app, start, wait_seconds))

    @server.tool(annotations=REPEATS.model_copy(update={"open_world_hint": False}))
    def dismiss_articles(
        numbers: Numbers,
        edition_id: Edition = None,
        date: Day = None,
        undo: Annotated[bool, Field(description="Forget the dismissal, or the pick.")] = False,
    ) -> Judged:
        """Stories that the user wants less of. Their like ranks lower from now on."""
        with tool_errors():
            return app.picks.dismiss(_few(numbers), edition_id, date, undo=undo)


def _few(typed: list[int | str] | str | int) -> list[int]:
    from signaldesk.digest.picks.numbers import parse

    if len(numbers := parse(typed if isinstance(typed, list) else str(typed))) > _MOST_NUMBERS:
        raise InputError(f"Name at most {_MOST_NUMBERS} stories in one call, and call again for the rest.")
    return numbers
