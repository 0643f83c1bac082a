"""What publishing asks of a place."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from sqlalchemy import Connection

from signaldesk.digest.config import Config
from signaldesk.digest.models import Edition, Form


@dataclass(frozen=True)
class Destination(ABC):
    """Both methods only write outbox rows, in the caller's transaction, and return their ids."""

    # For people, and its key in digest.json.
    name: ClassVar[str]
    config: Config

    @property
    def form(self) -> Form:
        return self.config.form(self.name)

    @property
    def needs_approval(self) -> bool:
        return self.config.needs_approval(self.name)

    @abstractmethod
    def send(self, conn: Connection, edition: Edition, earlier: Sequence[Edition]) -> list[int]:
        """`earlier` are that day's editions which it was sent before. All come in its own form.

        The rows' keys depend on the edition alone, so that asking again sends nothing twice.
        """

    @abstractmethod
    def announce(self, conn: Connection, key: str, text: str) -> list[int]:
        """Word from the schedule. Only an internal destination is asked.

        `key` begins with what it is about, and a colon: failed, quiet or awaiting_approval.
        """
