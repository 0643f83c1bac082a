"""From a whole article to its note. A long one is read in parts, whose notes are then merged."""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Annotated

from pydantic import Field

from signaldesk.clients.chat_completions import Fault
from signaldesk.core.db import batches
from signaldesk.core.home import Home
from signaldesk.core.settings import Language
from signaldesk.core.text import chunks
from signaldesk.llm import prompts
from signaldesk.llm.fields import HAS_WORDS, Term, clip, clip_list
from signaldesk.llm.gateway import AskFailed, Gateway
from signaldesk.notes.models import Note
from signaldesk.reader.models import Article

MAX_CHARS = 1_000_000
_PART_CHARS = 12_000
_SMALLEST_PART = 1000
_MERGED_AT_ONCE = 6
_REPLY_TOKENS = 4096
_FORMAT = (
    'Reply with one json object: {"conclusion":"the core conclusion, 2-4 sentences",'
    '"arguments":["the main arguments"],"methods":["key methods or mechanisms"],'
    '"details":["important details and figures"],"takeaways":["lessons that can be reused"],'
    '"keywords":["3-10 specific terms"],"topics":["1-4 broad subjects"]}. At most 12 entries a list.'
)
_MERGE = (
    "The article was too long to read at once, so you are given notes on its consecutive parts. Merge them into "
    "one note on the whole, keeping what matters from every part and saying nothing twice."
)

_Points = Annotated[list[Annotated[str, clip(1000)]], clip_list(30, terms=False)]


class _Reply(Note):
    conclusion: Annotated[str, Field(min_length=1), clip(2000), HAS_WORDS]
    arguments: _Points
    methods: _Points
    details: _Points
    takeaways: _Points
    keywords: Annotated[list[Term], clip_list(15, terms=True)]
    topics: Annotated[list[Term], clip_list(8, terms=True)]


def default_prompt() -> str:
    return files(__package__).joinpath("prompt.txt").read_text("utf-8")


def load_instructions(home: Home, language: Language) -> str:
    return prompts.load(home.note_prompt, default_prompt(), language, _FORMAT)


def excerpts(article: Article, language: Language) -> tuple[Note, str]:
    """What can be had without a model, and the name of its summariser."""
    from signaldesk.reader.summaries import extractive

    found = extractive.summarize(article, language).summary
    assert found  # only a model can fail to give one
    note = Note(
        conclusion=found.summary,
        arguments=[],
        methods=[],
        details=found.highlights,
        takeaways=[],
        keywords=found.keywords,
        topics=found.topics,
    )
    return note, extractive.NAME


@dataclass
class Writer:
    """Writes one article's note. Every call is cached, so a second try pays only for the parts that are left."""

    gateway: Gateway
    instructions: str
    article: Article
    cached_calls: int = 0

    async def write(self) -> Note:
        parts = chunks(self.article.text, _PART_CHARS)
        labels = [f"\n[Part {n} of {len(parts)}]" if len(parts) > 1 else "" for n in range(1, len(parts) + 1)]
        return await self._merge(await _all(map(self._read, labels, parts)), _MERGED_AT_ONCE)

    async def _read(self, label: str, text: str) -> Note:
        try:
            return await self._ask("write_note", self.instructions, f"{self.article.title}{label}\n\n{text}")
        except AskFailed as error:
            if error.fault is not Fault.TOO_LONG or len(text) < 2 * _SMALLEST_PART:
                raise
        halves = chunks(text, len(text) * 2 // 3)
        return await self._merge(await _all(self._read(label or "\n[A part]", half) for half in halves), 2)

    async def _merge(self, notes: Sequence[Note], at_once: int) -> Note:
        if len(notes) == 1:
            return notes[0]
        if len(notes) > at_once:
            groups = await _all(self._merge(group, at_once) for group in batches(notes, at_once))
            return await self._merge(groups, at_once)
        text = "\n\n".join([self.article.title, *(note.model_dump_json() for note in notes)])
        try:
            return await self._ask("merge_notes", f"{self.instructions}\n{_MERGE}", text)
        except AskFailed as error:
            if error.fault is not Fault.TOO_LONG or len(notes) == 2:
                raise
        return await self._merge(notes, 2)

    async def _ask(self, function: str, instructions: str, text: str) -> Note:
        answer = await self.gateway.ask(function, instructions, text, _Reply, least_tokens=_REPLY_TOKENS)
        self.cached_calls += answer.cached
        return answer.value


async def _all(work: Iterable[Awaitable[Note]]) -> list[Note]:
    """A failure is raised only when the other calls have ended, since those are paid for."""
    notes = []
    for result in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        notes.append(result)
    return notes
