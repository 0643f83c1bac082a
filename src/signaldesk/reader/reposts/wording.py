"""Headlines and texts as they are compared: words, with figures and boilerplate told from the rest."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import NamedTuple

import Stemmer

from signaldesk.core.text import CJK, fold, has_cjk, sentences

Words = list[str]

# The first choice is the commonest case of the last, matched faster.
_WORD = re.compile(rf" ?+([a-z]++(?=[ ,.])|[{CJK}]|\d+|[^\W\d_{CJK}]+)")
_CJK_RUN = re.compile(f"[{CJK}]+")
_CHARACTER = 0.6  # a Chinese character, in words
_LIST_MARK = re.compile(r"^\d+[.。、)](?!\d)")  # dropping an item renumbers the rest
_STAMP = re.compile(r"\D{0,30}[\d\W年月日]+\d:\d\d\D{0,20}[\d\W]*")
_WORDS_A_CUE_COVERS = 40
_LINK_WORDS = 16
_TITLE_PARTS = re.compile(r" [-–—] |[|_丨【】\[\]]|^\w{1,10}[:!]")
_TITLE_FIGURE = re.compile(
    r"\d+(?:\.\d+)*|(?<=\()[上中下续](?=\))|[上中下续](?=[篇集]|$)"
    r"|(?<=part )[a-z]+|(?<=[周期])[日天]"
)


class Cues(NamedTuple):
    boilerplate: list[str]
    list_heads: list[str]
    label: re.Pattern[str]
    framing: list[str]
    figures: dict[str, str]


@cache
def _cues() -> Cues:
    data = tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))
    boilerplate, heads, framing = (
        [_spaced(_words(cue)) for cue in data[name].split(",")] for name in ("boilerplate", "list_heads", "framing")
    )
    labels = "|".join(label.strip() for label in data["labels"].split(","))
    figures = {word: str(value) for value, words in enumerate(data["digits"]) for word in words.split()}
    figures |= {word: word[:3] if len(word) > 3 else word for word in data["figures"].split()}
    return Cues(boilerplate + heads, heads, re.compile(rf"©|^\W*(?:{labels}) ?[:|丨/]"), framing, figures)


def _words(text: str) -> Words:
    return _WORD.findall(fold(text))


def _spaced(words: Words) -> str:
    return f" {' '.join(words)} "


def length(words: Words) -> float:
    """In English words, so that one threshold serves both languages."""
    return len(words) - (1 - _CHARACTER) * sum(map(len, _CJK_RUN.findall("".join(words))))


@lru_cache(2**14)
def figure(word: str) -> str:
    """Its value if the word is a number or a date's name, else nothing."""
    return word if word.isdigit() else _cues().figures.get(word, "")


def stems(words: Words) -> set[str]:
    return set(Stemmer.Stemmer("english", 0).stemWords(words))


def _terms(words: Words) -> set[str]:
    pairs = {f" {a} {b} " for a, b in pairwise(words) if has_cjk(a) and has_cjk(b)}
    return pairs | {f" {word} " for word in words if not (pairs and has_cjk(word))}


class Headline:
    def __init__(self, title: str) -> None:
        folded = fold(title)
        self.words = _words(folded)
        self.spaced = _spaced(self.words)
        # The longest part is the headline proper; a site's name or a tag may stand beside it.
        self.core = max(map(_words, _TITLE_PARTS.split(folded)), key=len)
        rest = _words(_TITLE_FIGURE.sub(" ", folded))
        self.figures = [*_TITLE_FIGURE.findall(folded), *filter(None, map(figure, rest))]
        self.shape = {word for word in rest if not figure(word)}

    @cached_property
    def terms(self) -> set[str]:
        """Its words and pairs of Chinese characters, spaced for looking up in `Text.spaced`."""
        return _terms(self.words)

    @cached_property
    def telling(self) -> set[str]:
        """Without the site's name, and the short words that any text has."""
        return {term for term in _terms(self.core) if len(term) > 5 or has_cjk(term)}

    @cached_property
    def framing(self) -> set[str]:
        return {cue for cue in _cues().framing if cue in self.spaced} | ({"re"} & set(self.words[:1]))


@dataclass(frozen=True)
class Line:
    start: int
    end: int
    spaced: str
    is_quoted: bool


class Text:
    """An article's words. The lists hold one value for each."""

    def __init__(self, text: str, headline: Headline) -> None:
        read = [
            (folded, words, raw.startswith("    "))
            for raw in text.splitlines()
            if (words := _WORD.findall(folded := _LIST_MARK.sub("", fold(raw))))
        ]
        self.words = [word for _, words, _ in read for word in words]
        self.spaced = _spaced(self.words)
        ends = accumulate(len(words) for _, words, _ in read)
        self.lines = [
            Line(end - len(words), end, _spaced(words), quoted)
            for end, (_, words, quoted) in zip(ends, read, strict=True)
        ]
        # A notice is a sentence with a cue. Boilerplate is that, and what stands with it.
        self.is_notice, self.is_boilerplate = bytearray(len(self.words)), bytearray(len(self.words))
        self._cues = [cue for cue in _cues().boilerplate if cue in self.spaced]
        in_list = False
        for line, (folded, words, _) in zip(self.lines, read, strict=True):
            if (line.start == 0 and words == headline.words) or (len(words) < 20 and _STAMP.fullmatch(folded)):
                self._mark(line.start, line.end, notice=True)
            elif cues := self._count(folded, line.spaced):
                self._mark_notices(line, folded)
                if length(words) <= cues * _WORDS_A_CUE_COVERS:
                    self._mark(line.start, line.end)
                in_list = line.spaced in _cues().list_heads
            # Short lines under one such as "Related articles" are its links.
            elif in_list := in_list and length(words) <= _LINK_WORDS and not folded.endswith((".", "。")):
                self._mark(line.start, line.end)

    def _count(self, folded: str, spaced: str) -> int:
        return sum(map(spaced.count, self._cues)) + bool(_cues().label.search(folded))

    def _mark_notices(self, line: Line, folded: str) -> None:
        start = line.start
        for sentence in (part for whole in sentences(folded) for part in re.split(r"(?<=[.!?;]) ", whole)):
            words = _WORD.findall(sentence)
            if length(words) <= self._count(sentence, _spaced(words)) * _WORDS_A_CUE_COVERS:
                self._mark(start, start + len(words), notice=True)
            start += len(words)

    def _mark(self, start: int, end: int, *, notice: bool = False) -> None:
        self.is_boilerplate[start:end] = ones = b"\1" * (end - start)
        if notice:
            self.is_notice[start:end] = ones

    @cached_property
    def without_notices(self) -> str:
        return _spaced([word for word, flag in zip(self.words, self.is_notice, strict=True) if not flag])

    def body(self, start: int, end: int) -> Words:
        """The words of a stretch, less its boilerplate."""
        return [
            word for word, flag in zip(self.words[start:end], self.is_boilerplate[start:end], strict=True) if not flag
        ]
