"""Text as terms: stemmed words, and every Chinese character and pair of neighbouring characters.

The index holds these terms, so a change here needs a migration that builds it again.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from operator import add

import Stemmer

from signaldesk.core.text import CJK, fingerprint, has_cjk
from signaldesk.knowledge.models import EVERY_CHAT

_ALPHANUMERIC = rf"[^\W_{CJK}]"
TOKEN = re.compile(
    r"[a-z]{1,40}+(?=[ ,.])"  # the commonest case of the last line, matched faster
    rf"|[{CJK}]+"
    r"|[^\W\d_](?:[+＋]{2}|[#＃])"  # C, C++ and C# differ
    rf"|[a-z]{{2,40}}+(?=\d)"  # GPT4o is GPT-4o
    rf"|{_ALPHANUMERIC}{{1,40}}"
)
KIND, TITLED, REPEATED = "=", "^", "~"
_JOINED = re.compile(r"(?<![a-z])([a-z]{1,20}+)[.-]([a-z]{1,20}+)(?![a-z])")  # Node.js is also nodejs
_GRAMMAR = re.compile("为?什么|怎[么样]办?|如何|哪[个些里]?|多少|请问|意思|[啥谁吗呢的是叫有和与]")
_WRAPPED = re.compile(rf"\n(?<=[{CJK}]\n)(?=[{CJK}])")
_WIDE_PUNCTUATION = "，：；！？（）…\u3000"


def tokens(text: str) -> list[str]:
    """Stemmed words and runs of Chinese, in order."""
    for mark in _WIDE_PUNCTUATION:  # without them, most texts need no normalising, which is the slowest step
        text = text.replace(mark, " ")
    text = _WRAPPED.sub("", text)
    if not unicodedata.is_normalized("NFKC", text):  # piece by piece, so that one odd sign does not slow it all
        text = " ".join([unicodedata.normalize("NFKC", piece) for piece in text.split(" ")])
    text = text.casefold()
    words = TOKEN.findall(text) + (list(map("".join, _JOINED.findall(text))) if "." in text or "-" in text else [])
    return [_stem(word) if word[-1] <= "z" else word for word in words]


@lru_cache(2**14)
def _stem(word: str) -> str:
    # A stemmer is cheap to make, and threads may not share one.
    stem: str = Stemmer.Stemmer("english", 0).stemWord(word)
    return stem


def pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


def of_text(text: str) -> list[str]:
    found: list[str] = []
    for token in tokens(text):
        if not token.isascii() and has_cjk(token):
            found += token
            found += pairs(token)
        else:
            found.append(token)
    return found


def of_query(text: str) -> list[str]:
    """A character is looked up only where it stands alone, as in 什么是熵. 飞书 is not a search for 飞机."""
    found: list[str] = []
    for token in tokens(text):
        if not has_cjk(token) or len(token) == 1:
            found.append(token)
        else:
            found += pairs(token) + [part for part in _GRAMMAR.split(token) if len(part) == 1 and len(token) > 2]
    return list(dict.fromkeys(found))


def prefix(chat: str | None) -> str:
    """A chat's terms are its own, so no search elsewhere can meet them or be slowed by them."""
    return f"{fingerprint(chat, length=10)}=" if chat else ""


def of_passages(kind: str, heading: str, texts: Iterable[str], chat: str | None) -> list[str]:
    """What the index is given for each. It keeps no counts or fields, so marked terms stand in for them."""
    titled = of_text(heading)
    common = [KIND + kind, *titled, *(TITLED + term for term in titled)]

    def one(text: str) -> str:
        counts = Counter(of_text(text))
        found = [*common, *counts, *[REPEATED + term for term, count in counts.items() if count > 2]]
        return " ".join([own + term for own in map(prefix, (chat, EVERY_CHAT)) for term in found] if chat else found)

    return [one(text) for text in texts]
