"""Text helpers that treat Chinese and English alike."""

import hashlib
import math
import re
import unicodedata
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BeforeValidator

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff"
_CJK_RUN = re.compile(f"[{CJK}]+")
_WORD = re.compile(r"\w+")
# PostgreSQL refuses NUL, UTF-8 has no lone surrogates, and terminals obey escape codes.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u200b\ufeff\u202a-\u202e]")
_SENTENCE_END = re.compile(
    r"""(?<=[。！？”’」』）.!?")])(?:"""  # what every choice needs, tested once
    r"""(?<=[。！？])(?![”’」』）。！？])|(?<=[。！？][”’」』）])"""
    r"""|(?:(?<=[.!?])|(?<=[.!?]["”’)]))(?<!\b[A-Z]\.)(?<!\b[DM][rs]\.)\s+(?=[^a-z]))"""
)
_BREAKS = [re.compile(kind) for kind in (r"\n\n", r"\n", r"[。！？][”’」』）]?|[.!?]\s", r"[，；、,;\s]")]
_HYPHENS = str.maketrans("‐‒–—−", "-----", "\xad")
_JOINT = re.compile(r"((?<=\d)[ -]++(?=\d))|(?<=[^ -])[ -]++(?=.)")
_CHARACTERS_PER_WORD = 1.7


def decode(data: bytes, expected: str = "utf-8", *, likely: str | None = "Chinese") -> str:
    """`likely` settles a text too short to tell. `expected` serves for one that fits no encoding, having been cut."""
    from turbohtml.detect import Detection, detect

    return data.decode(
        detect(data, Detection(threshold=0.01, language=likely)).codec or expected, "replace"
    ).removeprefix("\ufeff")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def one_line(text: str, limit: int) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def fold(text: str) -> str:
    """The form in which texts are compared: case, width and spacing do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def split_terms(value: object) -> Any:
    """A list of terms, also when it was typed as one string."""
    if isinstance(value, str):
        return [term for part in re.split("[,，、;；\n]", value) if (term := part.strip())]
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return [term.strip() for part in value for term in re.split("[，、]", part)]
    return [] if value is None else value


Terms = Annotated[list[str], BeforeValidator(split_terms)]


@lru_cache(maxsize=2**16)
def term_key(term: str) -> str:
    """Equal for spellings that differ only by case, width, spacing or hyphen. 3-8B is not 38B, nor C-- C."""
    folded = fold(printable(term)).translate(_HYPHENS)
    return _JOINT.sub(lambda joint: "-" if joint[1] else "", folded)


def has_cjk(text: str) -> bool:
    return _CJK_RUN.search(text) is not None


def word_count(text: str, most: int = 1000) -> int:
    """Length in words, Chinese characters converted. Counting stops at about `most`."""
    head = text[: most * 10]
    characters = sum(map(len, _CJK_RUN.findall(head)))
    return len(_WORD.findall(_CJK_RUN.sub(" ", head))) + round(characters / _CHARACTERS_PER_WORD)


def sentences(paragraph: str) -> list[str]:
    return [s for part in _SENTENCE_END.split(paragraph) if (s := part.strip())]


def chunks(text: str, size: int) -> list[str]:
    return [piece for part in cut(text, size) if (piece := part.strip())]


def cut(text: str, size: int) -> list[str]:
    """All of `text` in pieces of at most `size` characters and of like length, cut at the best break in reach."""
    pieces, start = [], 0
    while (left := len(text) - start) > size:
        even = math.ceil(left / math.ceil(left / size))
        low, high = start + even * 2 // 3, start + min(size, even * 4 // 3)
        ends = next(filter(None, ([m.end() for m in kind.finditer(text, low, high)] for kind in _BREAKS)), [])
        end = min(ends, key=lambda at: abs(at - start - even), default=start + even)
        pieces.append(text[start:end])
        start = end
    return [*pieces, text[start:]]


def fingerprint(*parts: object, length: int = 16) -> str:
    joined = "\x1f".join(map(str, parts))
    return hashlib.sha256(joined.encode("utf-8", "replace")).hexdigest()[:length]
