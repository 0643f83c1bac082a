"""What publishing asks of a place."""

from collections.abc import Sequence
from typing import Protocol

from sqlalchemy import Connection

from signaldesk.digest.models import Edition, Form


class Destination(Protocol):
    """Both methods only write outbox rows, in the caller's transaction, and return their ids."""

    @property
    def name(self) -> str:
        """For people: hugo, email, webhook, feishu or feishu_webhook."""

    @property
    def form(self) -> Form: ...

    @property
    def needs_approval(self) -> bool: ...

    def send(self, conn: Connection, edition: Edition, earlier: Sequence[Edition]) -> list[int]:
        """`earlier` are that day's editions which it was sent before. All come in its own form.

        The rows' keys depend on the edition alone, so that asking again sends nothing twice.
        """

    def announce(self, conn: Connection, key: str, text: str) -> list[int]:
        """Word from the schedule. Only an internal destination is asked.

        `key` begins with what it is about, and a colon: failed, quiet or awaiting_approval.
        """
