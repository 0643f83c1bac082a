"""What a note's Markdown says."""

import re
from collections.abc import Iterable, Sequence

from signaldesk.core.markdown import escape, link
from signaldesk.core.settings import Language
from signaldesk.core.text import one_line
from signaldesk.core.words import Catalogue
from signaldesk.notes.models import Note
from signaldesk.reader.candidates import reason
from signaldesk.reader.models import MAX_TITLE, Item, Summary
from signaldesk.rules.models import FilterDecisionResult

_MOST_QUOTED = 20_000  # characters


class _Words(Catalogue):
    package = __package__


def title_of(item: Item) -> str:
    return one_line(item.title or item.url or item.item_id, MAX_TITLE)


def knowledge_note(item: Item, note: Note, language: Language, *, incomplete: bool) -> str:
    return _page(item, note.model_dump(), language, _Words(language)("incomplete") if incomplete else "")


def excerpt_note(item: Item, note: Note, text: str, language: Language, *, incomplete: bool) -> str:
    caveats = ["excerpts", "incomplete"] if incomplete else ["excerpts"]
    sections: dict[str, str | list[str]] = {
        "summary": note.conclusion,
        "sentences": note.details,
        "keywords": note.keywords,
    }
    head = _page(item, sections, language, " ".join(_Words(language)(name) for name in caveats))
    rest = _Words(language)("goes_on") if len(text) > _MOST_QUOTED else ""
    paragraphs = [f"## {_Words(language)('text')}", *map(escape, text[:_MOST_QUOTED].splitlines()), rest]
    return head + "\n" + "\n\n".join(filter(None, paragraphs)) + "\n"


def digest_note(item: Item, summary: Summary, verdict: FilterDecisionResult, language: Language) -> str:
    sections = summary.model_dump(include={"summary", "highlights"}) | {
        "reasons": verdict.reasons or [reason(verdict, language)]
    }
    return _page(item, sections, language)


def properties(item: Item, keywords: Sequence[str], topics: Sequence[str], **more: object) -> dict[str, object]:
    """For the front matter."""
    return {
        "title": title_of(item),
        "url": item.url,
        "source": item.source_name,
        "author": item.author,
        "published": item.published_at and item.published_at.date().isoformat(),
        "tags": _tags([*topics, *keywords]),
        "keywords": keywords,
        "topics": topics,
        **more,
        "item_id": item.item_id,
    }


def _page(item: Item, sections: dict[str, str | list[str]], language: Language, caveat: str = "") -> str:
    origin = [escape(item.source_name), item.url and link(_Words(language)("original"), item.url), caveat]
    blocks = [f"# {escape(title_of(item))}", " · ".join(filter(None, origin))]
    for name, content in sections.items():
        text = escape(content) if isinstance(content, str) else "\n".join(f"- {escape(point)}" for point in content)
        blocks += [f"## {_Words(language)(name)}", text or _Words(language)("nothing")]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _tags(terms: Iterable[str]) -> list[str]:
    """Obsidian's tags hold only letters, digits, - and _, and not digits alone."""
    spelt = (re.sub(r"(?<=\w)#", "sharp", term.replace("++", "pp")) for term in terms)
    tags = (re.sub(r"\W+", "-", term).strip("-") for term in spelt)
    return list({tag.casefold(): tag for tag in tags if tag and not tag.isdigit()}.values())
