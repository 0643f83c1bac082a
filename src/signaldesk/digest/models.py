"""An edition, as every destination and face receives it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from signaldesk.core.settings import Language
from signaldesk.llm.usage import Usage
from signaldesk.reader.models import Category

# The public form holds kept stories only. The internal one adds all that is marked so below.
Form = Literal["public", "internal"]


class Coverage(BaseModel):
    """A repost of a story, or a separate report of its event."""

    item_id: str
    title: str
    url: str
    source_name: str
    is_own_report: bool = False


class Story(BaseModel):
    # What people pick it by. Numbers run on through a day's editions, so that one day never has a number twice.
    number: int
    item_id: str
    title: str
    url: str
    source_name: str
    published_at: datetime | None
    summary: str
    highlights: list[str]
    keywords: list[str]
    category: Category
    also_reported_by: list[Coverage]
    # Internal: the rules that put it here, and why it stands this high.
    reasons: list[str] = []
    why: list[str] = []

    def public(self) -> "Story":
        return self.model_copy(update={"reasons": [], "why": []})


class Section(BaseModel):
    # One of `reader.models.SECTIONS`' values.
    key: str
    stories: list[Story]


class FailingSource(BaseModel):
    name: str
    error: str


class RisingTerm(BaseModel):
    term: str
    count: int


class Edition(BaseModel):
    id: int | None  # null for a preview, which is not frozen
    date: str
    language: Language
    created_at: datetime
    form: Form
    sections: list[Section]
    # Internal.
    review: list[Story] = []
    failing_sources: list[FailingSource] = []
    rising_terms: list[RisingTerm] = []
    usage: Usage | None = None

    @property
    def kept(self) -> list[Story]:
        return [story for section in self.sections for story in section.stories]

    def public(self) -> "Edition":
        sections = [
            Section(key=section.key, stories=[story.public() for story in section.stories]) for section in self.sections
        ]
        shared = self.model_dump(include={"id", "date", "language", "created_at"})
        return Edition(**shared, form="public", sections=sections)
