"""What goes into the index, and what comes out."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

Kind = Literal["article", "note", "document"]
MAX_HITS = 100
EVERY_CHAT = "*"  # the operator's view


@dataclass(frozen=True)
class Document:
    key: str
    kind: Kind | Literal["chat"]
    title: str
    source: str  # a URL or an absolute path
    text: str
    tags: str = ""  # found like the text, but never shown
    chat: str | None = None  # the only one in which it may be found


class Hit(BaseModel):
    title: str
    source: str
    snippet: str
    score: float
    kind: Kind | Literal["chat"]


class Place(BaseModel):
    """Of a passage, for `reading.read`."""

    document_id: str
    id: int


class Passage(Hit, Place):
    text: str
    tags: str


class Hits(BaseModel):
    items: list[Hit]


class Changes(BaseModel):
    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: list[str] = []  # each names a file and its fault
