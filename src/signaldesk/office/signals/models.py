"""A signal, and what can be done with one."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from signaldesk.office.world.models import Level

SignalType = Literal["bug", "request", "idea", "risk", "feedback", "source", "article", "other"]
SignalStatus = Literal["open", "snoozed", "accepted", "declined", "merged", "converted"]


class Noticed(BaseModel):
    title: str
    type: SignalType
    priority: Level
    confidence: float


class Report(BaseModel):
    """One message or article that told of it."""

    work_item_id: int | None
    url: str | None
    text: str


class Decision(BaseModel):
    id: int
    outcome: SignalStatus
    decided_by: str
    decided_at: datetime
    undone_by: str | None


class Signal(Noticed):
    id: int
    status: SignalStatus
    chat: str | None
    projects: list[str]
    reports: list[Report]
    decisions: list[Decision]
    merged_into: int | None
    snoozed_until: datetime | None
    created_at: datetime
