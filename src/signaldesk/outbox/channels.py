"""What a feature provides to send through the outbox."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Protocol

from sqlalchemy import Connection

from signaldesk.core.lanes import Lane


@dataclass(frozen=True)
class Message:
    destination: str
    key: str
    payload: dict[str, Any]
    attempt: int  # from 1, and from 1 again once the send is revived
    # As the last `save` left it, in this try or an earlier one. Once `save` returns, it survives a power cut.
    checkpoint: dict[str, Any]
    save: Callable[[object], Awaitable[None]]
    lane: Lane
    # When the first try began that may have arrived without our knowing.
    in_doubt_since: float | None


@dataclass(frozen=True)
class Sent:
    receipt: dict[str, Any] | None = None
    # Runs in the transaction that marks it sent, and is given the row's id.
    record: Callable[[Connection, int], None] | None = None


@dataclass(frozen=True)
class Retry:
    error: str
    # The least wait, in seconds. The outbox's own back-off may be longer.
    after: float = 0
    in_doubt: bool = False  # this try may have arrived
    # The cause is sure to pass, so the send is never given up.
    patient: bool = False


@dataclass(frozen=True)
class Failed:
    error: str


@dataclass(frozen=True)
class Unknown:
    error: str


Outcome = Sent | Retry | Failed | Unknown


class Channel(Protocol):
    # Seconds between two sends to one destination.
    interval: float
    # Whether a try that was cut short may be repeated: the service takes a key, or `send` looks the effect up.
    repeatable: bool

    async def send(self, message: Message) -> Outcome: ...
