"""An edition in words: what every format shows, and in which order. Its texts are plain, and not yet escaped."""

import re
import uuid
from dataclasses import dataclass
from datetime import date
from urllib.parse import urlsplit

from signaldesk.core.markdown import web_address
from signaldesk.core.text import one_line
from signaldesk.core.words import dotted
from signaldesk.digest.config import Config
from signaldesk.digest.models import Coverage, Edition, Story
from signaldesk.digest.rendering.words import Words

_NAMESPACE = uuid.UUID("6f0f5f0e-6a0b-4d0c-9c55-1f6f3b7d2a41")
_LONGEST = 10_000


@dataclass(frozen=True)
class Link:
    text: str
    url: str  # http(s) and percent-encoded, or empty


@dataclass(frozen=True)
class Entry:
    number: int
    title: str
    url: str  # as a link's
    source: str
    # The source and the day.
    byline: str
    summary: str
    highlights: list[str]
    keywords: list[str]
    also: list[Link]
    # Internal: the rules and the ranking, a labelled line each.
    remarks: list[str]


@dataclass(frozen=True)
class Part:
    key: str  # a section's, or "review"
    title: str
    stories: list[Entry]


@dataclass(frozen=True)
class Note:
    key: str
    title: str
    lines: list[str]


@dataclass(frozen=True)
class Outline:
    language: str
    title: str
    date: str
    # The date in words.
    day: str
    # Internal, preview.
    marks: list[str]
    # How many stories, how many to review, how many failing sources.
    tally: str
    # What is said in place of stories, if none was kept.
    empty: str
    sections: list[Part]
    # What stands before a story's `also`.
    also_label: str
    footer: list[Note]

    @property
    def heading(self) -> str:
        return dotted(self.title, self.date)


def outline(edition: Edition, config: Config | None = None) -> Outline:
    config, say, day = config or Config(), Words(edition.language), date.fromisoformat(edition.date)
    if edition.form == "public":  # whatever it still carries
        edition = edition.public()
    parts = [*((section.key, section.stories) for section in edition.sections), ("review", edition.review)]
    return Outline(
        language="zh-CN" if edition.language == "zh" else edition.language,
        title=_plain(config.title or say("title")),
        date=edition.date,
        day=say.day(day),
        marks=[say("internal")] * (edition.form == "internal") + [say("preview")] * (edition.id is None),
        tally=dotted(
            say.count(len(edition.kept), "one_story", "stories"),
            say.count(len(edition.review), "to_review", "to_review"),
            say.count(len(edition.failing_sources), "one_failing", "failing"),
        ),
        empty="" if edition.kept else say("empty"),
        sections=[
            Part(key, _plain(config.sections.get(key) or say(key)), [_entry(story, say, day) for story in stories])
            for key, stories in parts
            if stories
        ],
        also_label=say("labelled", label=say("also"), text=""),
        footer=_footer(edition, say),
    )


def identity(edition: Edition) -> uuid.UUID:
    """The same whenever the edition is shown or sent, and unlike that of another home's edition of the same id."""
    return uuid.uuid5(_NAMESPACE, f"{edition.id} {edition.date} {edition.created_at.timestamp():.3f}")


def _plain(text: str) -> str:
    """XML has no place for the last two characters."""
    return one_line(text.replace("\ufffe", "").replace("\uffff", ""), _LONGEST)


def _all_plain(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_plain, texts))))


def _address(url: str) -> str:
    """Without a login, and well-formed: a theme that parses links fails the whole site on one that is not."""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return ""
    if not re.fullmatch(r"[\w.-]+", host):
        return ""
    address = web_address(parts._replace(netloc=f"{host}:{port}" if port else host).geturl())
    return re.sub(r"%(?![\dA-Fa-f]{2})", "%25", address)


def _source(name: str, url: str) -> str:
    return _plain(name) or urlsplit(_address(url)).hostname or ""


def _link(other: Coverage) -> Link:
    """A separate report shows its headline, so that grouping it wrongly cannot hide what it says."""
    source = _source(other.source_name, other.url)
    return Link(dotted(source, (other.is_own_report or not source) and _plain(other.title)), _address(other.url))


def _entry(story: Story, say: Words, today: date) -> Entry:
    source, summary = _source(story.source_name, story.url), _plain(story.summary)
    day = story.published_at.date() if story.published_at else None
    remarks = {"reasons": _all_plain(story.reasons), "why": _all_plain(story.why)}
    return Entry(
        number=story.number,
        title=_plain(story.title) or say("untitled"),
        url=_address(story.url),
        source=source,
        byline=dotted(source, day and say.day(day, "short_day" if day.year == today.year else "short_day_of_year")),
        summary=summary,
        # An extractive summary's highlights can be its own sentences.
        highlights=[line for line in _all_plain(story.highlights) if line not in summary],
        keywords=_all_plain(story.keywords),
        also=[link for link in dict.fromkeys(map(_link, story.also_reported_by)) if link.text],
        remarks=[
            dotted(say(key), say("semicolon").join(line.rstrip("。.") for line in lines))
            for key, lines in remarks.items()
            if lines
        ],
    )


def _footer(edition: Edition, say: Words) -> list[Note]:
    notes = {
        "failing_sources": [say("labelled", label=it.name, text=it.error) for it in edition.failing_sources],
        "rising_terms": [say.listing(say("term", **it.model_dump()) for it in edition.rising_terms)],
    }
    if edition.usage and any((usage := edition.usage.model_dump()).values()):
        total = edition.usage.prompt_tokens + edition.usage.completion_tokens
        notes["usage"] = [say("tokens", total=total, **usage), say("calls", **usage)]
    return [Note(key, say(key), lines) for key, given in notes.items() if (lines := _all_plain(given))]
