"""What callers ask and are told when they show, publish and pick."""

import datetime
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from signaldesk.digest.models import Edition, FailingSource, Form
from signaldesk.notes.models import Status as JobStatus
from signaldesk.outbox.models import Send, Status

Format = Literal["markdown", "html", "atom", "json"]
_WORST_FIRST: tuple[Status, ...] = ("failed", "unknown", "retrying", "pending", "sending", "sent")
EditionId = Annotated[int, Field(ge=1, lt=2**31)]


class Which(BaseModel):
    """With nothing given, the latest edition; or while there is none, the next."""

    edition_id: EditionId | None = None
    date: datetime.date | None = None
    next: bool = False
    run_id: str | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(map(bool, (self.edition_id or self.date, self.next, self.run_id))) > 1:
            raise ValueError("Ask for only one of: an edition or a date, the next edition, a run.")
        return self


class Delivery(BaseModel):
    """One edition's way to one destination. It stands as the worst of its sends does."""

    destination: str
    edition_id: int
    status: Status = "sent"
    error: str | None = None
    send_ids: list[int]

    def given(self, sends: Sequence[Send]) -> "Delivery":
        worst = min(sends, key=lambda send: _WORST_FIRST.index(send.status), default=None)
        return self.model_copy(update={"status": worst.status, "error": worst.last_error}) if worst else self


class Published(BaseModel):
    edition_id: int | None = Field(default=None, description="Null if there has never been anything to publish.")
    date: str | None = None
    is_new: bool = Field(default=False, description="False if this call only finished an earlier edition's sends.")
    kept: int = 0
    review: int = 0
    deliveries: list[Delivery] = []
    needs_approval: list[str] = Field(default=[], description="The destinations that get only approved editions.")
    awaiting_approval: list[int] = Field(default=[], description="The latest editions that they have not been sent.")
    unsent: list[int] = Field(default=[], description="Earlier editions that a destination has not got.")
    sources_failed: int = 0
    failing_sources: list[FailingSource] = Field(default=[], description="The first ten.")
    runs_left_out: int = Field(default=0, description="Runs that were too old for the home's first edition.")
    files: list[str] = []
    warnings: list[str] = []

    @property
    def send_ids(self) -> list[int]:
        return [send_id for delivery in self.deliveries for send_id in delivery.send_ids]


class Shown(BaseModel):
    edition_id: int | None = Field(description="Null for what is not published, whose numbers cannot be picked.")
    date: str
    notice: str | None = Field(description="What else there is to see.")
    form: Form
    format: Format
    content: str | None = Field(description="Null if the format is json.")
    edition: Edition | None = Field(description="Only if the format is json.")
    total: int = Field(description="How many stories there are in all pages together.")
    truncated: bool = Field(description="True when more pages follow.")
    next_cursor: str | None = Field(description="Pass it as `cursor`, with the same arguments, for the next page.")


class Numbered(BaseModel):
    number: int
    item_id: str
    title: str


class PickedStory(Numbered):
    note_path: str | None
    # The model that wrote the note, or `extractive`.
    model: str | None
    # Null if IMA is not configured, or there is no note.
    upload: Send | None
    # Why there is no note.
    error: str | None


class Picked(BaseModel):
    job_id: str
    status: JobStatus
    edition_id: int
    date: str
    stories: list[PickedStory]
    warnings: list[str]


class Judged(BaseModel):
    date: str
    stories: list[Numbered]
