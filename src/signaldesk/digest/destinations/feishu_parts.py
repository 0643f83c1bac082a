"""An edition in messages that fit Feishu's limits. They end between stories, and nothing is left out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from signaldesk.clients.feishu.api import dumps
from signaldesk.core.text import cut
from signaldesk.core.words import dotted
from signaldesk.digest.rendering.outline import Entry, Link, Outline

# With these, any one block fits a message by itself.
_MOST_CHARACTERS, _MOST_LINKS = 2000, 4
_MOST_BLOCKS = 28  # a card holds 200 elements


@dataclass(frozen=True)
class Block:
    """A story, a piece of an unusually long one, or a remark."""

    text: str = ""
    heading: str = ""
    title: Link | None = None
    links: tuple[Link, ...] = ()
    number: int | None = None  # on a story's last block


def parts(digest: Outline, render: Callable[[list[Block]], object], most_bytes: int) -> list[list[Block]]:
    def fits(blocks: list[Block]) -> bool:
        return len(blocks) <= _MOST_BLOCKS and len(dumps(render(blocks)).encode()) <= most_bytes

    found: list[list[Block]] = [[]]
    for group in _groups(digest):
        for unit in [group] if fits(group) else [[block] for block in group]:
            if found[-1] and not fits(found[-1] + unit):
                found.append([])
            found[-1] += unit
    return found


def titled(digest: Outline, number: int, count: int) -> str:
    return dotted(digest.heading, count > 1 and f"{number}/{count}")


def _groups(digest: Outline) -> Iterator[list[Block]]:
    yield [Block("\n".join(filter(None, [dotted(digest.tally, *digest.marks), digest.empty])))]
    for section in digest.sections:
        for place, story in enumerate(section.stories):
            first, *others = _story(story)
            yield [first if place else replace(first, heading=section.title), *others]
    for note in digest.footer:
        first, *others = map(Block, cut("\n".join(note.lines), _MOST_CHARACTERS))
        yield [replace(first, heading=note.title), *others]


def _story(story: Entry) -> list[Block]:
    lines = [story.byline, story.summary, *(f"• {line}" for line in story.highlights), *story.remarks]
    blocks = list(map(Block, cut("\n".join(filter(None, lines)), _MOST_CHARACTERS)))
    blocks[0] = replace(blocks[0], title=Link(f"{story.number}. {story.title}", story.url))
    blocks += [Block(links=tuple(story.also[at : at + _MOST_LINKS])) for at in range(0, len(story.also), _MOST_LINKS)]
    return [*blocks[:-1], replace(blocks[-1], number=story.number)]
