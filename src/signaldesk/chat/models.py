"""A message and its answer, whatever carried them."""

import secrets
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from signaldesk.core.text import printable

MAX_TEXT = 10_000
# A click that is answered this soon is sure to get its answer as a toast.
TOAST_SECONDS = 1.3
MAX_FEISHU_TEXT = 150_000  # all that Feishu lets a message hold
# `operator` is the token holder acting as themselves, not on a sender's behalf.
Channel = Literal["http", "mcp", "cli", "feishu", "operator"]
OPERATOR = "operator:operator"
# The kind of a message that comes from a proposal's own form, and so can mean nothing but a change to it.
REVISION = "revision"


def _plain_id(given: str) -> str:
    if not given.isprintable() or not given.strip():
        raise ValueError("must be printable, and not empty")
    return given.strip()


Id = Annotated[str, Field(max_length=200), AfterValidator(_plain_id)]
Text = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(printable)]


class Attachment(BaseModel):
    kind: Literal["image", "file", "audio", "video", "sticker"]
    # What its channel knows it by.
    key: Id
    name: Text | None = None
    seconds: float | None = None


class Mention(BaseModel):
    """Of somebody other than us. The text has it as `@name`."""

    id: Id
    name: Text


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    channel: Channel
    chat_id: Id
    sender_id: Id
    text: Annotated[str, AfterValidator(printable)]
    message_id: Id = Field(default_factory=lambda: secrets.token_hex(8))
    addressed: bool = True
    # Only the sender sees the reply.
    private: bool = True
    # The id of an earlier message of this chat.
    reply_to: Id | None = None
    # Its channel's name for it. A `click` is a button's text, said by whoever pressed it on the card `reply_to`.
    kind: Id = "text"
    attachments: list[Attachment] = []
    mentions: list[Mention] = []
    thread_id: Id | None = None
    # By our clock, if its channel tells. It may reach us long after.
    sent_at: float | None = None
    # Of the `Offer` that it quotes or was pressed on.
    about: Id | None = None

    @model_validator(mode="after")
    def _not_too_long(self) -> Self:
        if len(self.text) > (most := MAX_FEISHU_TEXT if self.channel == "feishu" else MAX_TEXT):
            raise ValueError(f"text: should have at most {most} characters")
        return self

    @property
    def chat(self) -> str:
        """With its channel, as is `sender`, so that no caller can pose as another channel's."""
        return f"{self.channel}:{self.chat_id}"

    @property
    def sender(self) -> str:
        return f"{self.channel}:{self.sender_id}"

    def key_of(self, message_id: str) -> str:
        """Callers choose their own ids, so those are unique only within a chat. Feishu's are unique."""
        return message_id if self.channel == "feishu" else f"{len(self.chat_id)}:{self.chat_id}:{message_id}"

    @property
    def key(self) -> str:
        return self.key_of(self.message_id)


def from_operator(text: str) -> Message:
    return Message(channel="operator", chat_id="operator", sender_id="operator", text=text)


@dataclass(frozen=True)
class Button:
    label: str
    says: str
    is_main: bool = False


@dataclass(frozen=True)
class Offer:
    """A text as a card, where a channel has those."""

    about: str
    title: str
    body: str
    hint: str  # it goes with the buttons
    buttons: list[Button]


@dataclass(frozen=True)
class Event:
    id: int
    trace_id: str
    received_at: float  # or when it was sent, if that is known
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
