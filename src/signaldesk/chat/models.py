"""A message and its answer, whatever carried them."""

import secrets
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from signaldesk.core.text import printable

MAX_TEXT = 10_000
# `operator` is the token holder acting as themselves, not on a sender's behalf.
Channel = Literal["http", "mcp", "cli", "operator"]


def _plain_id(given: str) -> str:
    if not given.isprintable() or not given.strip():
        raise ValueError("must be printable, and not empty")
    return given.strip()


Id = Annotated[str, Field(max_length=200), AfterValidator(_plain_id)]
Text = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(printable)]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    channel: Channel
    chat_id: Id
    sender_id: Id
    text: Text
    message_id: Id = Field(default_factory=lambda: secrets.token_hex(8))
    addressed: bool = True
    # Only the sender sees the reply.
    private: bool = True
    # The id of an earlier message of this chat.
    reply_to: Id | None = None

    @property
    def chat(self) -> str:
        """With its channel, as is `sender`, so that no caller can pose as another channel's."""
        return f"{self.channel}:{self.chat_id}"

    @property
    def sender(self) -> str:
        return f"{self.channel}:{self.sender_id}"

    def key_of(self, message_id: str) -> str:
        """Callers choose their own ids, so those are unique only within a chat."""
        return f"{len(self.chat_id)}:{self.chat_id}:{message_id}"

    @property
    def key(self) -> str:
        return self.key_of(self.message_id)


@dataclass(frozen=True)
class Event:
    id: int
    trace_id: str
    received_at: float
    attempts: int
    message: Message


class Answer(BaseModel):
    work_item_id: int
    intent: str
    status: str
    reply: Annotated[str, Field(description="Empty when there is nothing to say.")]
    message_id: str
    trace_id: str
    notices: Annotated[list[str], Field(description="News for this chat since its last message, each given once.")] = []
