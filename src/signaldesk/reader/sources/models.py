"""What both kinds of source hand to a run."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel


class FeedAddress(BaseModel):
    url: str
    title: str = ""
    folder: str = ""
    # The operator gave it, so it may be private.
    trusted: bool = True


class SourceReport(BaseModel):
    name: str
    url: str
    kind: Literal["feed", "server"] = "feed"
    status: Literal["ok", "unchanged", "failed", "backing_off"] = "ok"
    error: str | None = None
    unreadable_entries: int = 0


class Onboarded(BaseModel):
    title: str
    url: str
    entries: int
    where: Literal["freshrss", "direct"]
    is_new: bool


@dataclass(frozen=True, slots=True)
class Waiting:
    """An unconsumed item, as far as choosing among them needs to know it."""

    item_id: str
    feed: str
    at: float
