"""The digest: showing, publishing and picking."""

import asyncio
import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from signaldesk.app import App
from signaldesk.digest.models import Form
from signaldesk.digest.results import EditionId, Format, Judged, Picked, Published, Shown, Which
from signaldesk.worker.dispatch import in_background, wait_for, wait_for_sends
from signaldesk.worker.reception import Reception

Wait = Annotated[float, Field(ge=0, le=3600)]


class _Strict(BaseModel):
    """A misspelt `edition_id` must not act on the latest edition."""

    model_config = ConfigDict(extra="forbid")


class Showing(Which, _Strict):
    form: Form = "internal"
    format: Format = "json"


class Publishing(_Strict):
    approve: bool = False
    edition_id: EditionId | None = None
    wait_seconds: Wait = 30


class _Naming(_Strict):
    numbers: list[int | str] | str
    edition_id: EditionId | None = None
    date: datetime.date | None = None


class Picking(_Naming):
    wait_seconds: Wait = 45


class Dismissing(_Naming):
    undo: bool = False


def router(app: App, reception: Reception) -> APIRouter:
    routes = APIRouter(prefix="/digest")

    @routes.get("")
    def show_digest(asked: Annotated[Showing, Query()]) -> Shown:
        return app.digest.show(asked, asked.form, asked.format)

    @routes.post("/publish")
    async def publish_digest(asked: Publishing | None = None) -> Published:
        asked, digest = asked or Publishing(), await asyncio.to_thread(lambda: app.digest)
        queued = await asyncio.to_thread(digest.publish, approve=asked.approve, edition_id=asked.edition_id)
        _, sender = await reception.open()
        sender.wake()
        await wait_for_sends(app, queued.send_ids, asked.wait_seconds)
        return await asyncio.to_thread(digest.with_outcomes, queued)

    @routes.post("/picks")
    async def pick_articles(asked: Picking) -> Picked:
        job_id = await asyncio.to_thread(
            lambda: app.picks.start(asked.numbers, asked.edition_id, asked.date, in_background(app))
        )
        await wait_for(app, job_id, asked.wait_seconds)
        return await asyncio.to_thread(app.picks.outcome, job_id)

    @routes.get("/picks/{job_id}")
    def get_pick(job_id: str) -> Picked:
        return app.picks.outcome(job_id)

    @routes.post("/dismissals")
    def dismiss_articles(asked: Dismissing) -> Judged:
        return app.picks.dismiss(asked.numbers, asked.edition_id, asked.date, undo=asked.undo)

    return routes
