"""What the outbox tells people about a send."""

from typing import Any, Literal

from pydantic import BaseModel

# `unknown`: it may have arrived, nothing can tell, and a repeat might double it. A person decides.
Status = Literal["pending", "sending", "retrying", "sent", "failed", "unknown"]
UNFINISHED: tuple[Status, ...] = ("pending", "sending", "retrying")


class Send(BaseModel):
    id: int
    channel: str
    subject: str
    status: Status
    attempts: int
    last_error: str | None
    # What the service calls the thing sent.
    receipt: dict[str, Any] | None


class Sends(BaseModel):
    items: list[Send]
