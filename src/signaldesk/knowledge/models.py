"""What goes into the index, and what comes out."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

Kind = Literal["article", "note", "document"]
MAX_HITS = 100


@dataclass(frozen=True)
class Document:
    key: str
    kind: Kind
    title: str
    source: str  # a URL or an absolute path
    text: str
    tags: str = ""  # found like the text, but never shown


class Hit(BaseModel):
    title: str
    source: str
    snippet: str
    score: float
    kind: Kind


class Hits(BaseModel):
    items: list[Hit]


class Changes(BaseModel):
    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: list[str] = []  # each names a file and its fault
