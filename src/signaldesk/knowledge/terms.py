"""Text as terms: stemmed words, and every Chinese character and pair of neighbouring characters.

The index holds these terms, so a change here needs a migration that builds it again.
"""

import re
from collections import Counter
from operator import add

import Stemmer

from signaldesk.core.text import CJK, fold, has_cjk

_ALPHANUMERIC = rf"[^\W_{CJK}]"
TOKEN = re.compile(
    rf"[{CJK}]+"
    r"|[^\W\d_](?:[+＋]{2}|[#＃])"  # C, C++ and C# differ
    rf"|[a-z]{{2,40}}+(?=\d++(?!{_ALPHANUMERIC}))"  # GPT4 is GPT-4
    rf"|{_ALPHANUMERIC}{{1,40}}"
)
KIND, TITLED, REPEATED = "=", "^", "~"
_WRAPPED = re.compile(rf"\n(?<=[{CJK}]\n)(?=[{CJK}])")
_WIDE_PUNCTUATION = "，：；！？（）…\u3000"


def tokens(text: str) -> list[str]:
    """Stemmed words and runs of Chinese, in order."""
    for mark in _WIDE_PUNCTUATION:  # without them, most texts need no normalising, which is the slowest step
        text = text.replace(mark, " ")
    # A stemmer is cheap to make, and threads may not share one.
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords(TOKEN.findall(fold(_WRAPPED.sub("", text))))
    return stems


def _pairs(run: str) -> list[str]:
    return list(map(add, run, run[1:]))


def of_text(text: str) -> list[str]:
    found: list[str] = []
    for token in tokens(text):
        found += [*token, *_pairs(token)] if has_cjk(token) else [token]
    return found


def of_query(text: str) -> list[str]:
    """A character is looked up only where it stands alone: 飞书 is not a search for 飞机."""
    return list(dict.fromkeys(term for token in tokens(text) for term in (has_cjk(token) and _pairs(token)) or [token]))


def of_passage(kind: str, heading: str, text: str) -> str:
    """What the index is given. It keeps no counts or fields, so marked terms stand in for them."""
    counts, titled = Counter(of_text(text)), of_text(heading)
    repeated = [REPEATED + term for term, count in counts.items() if count > 2]
    return " ".join([KIND + kind, *titled, *(TITLED + term for term in titled), *counts, *repeated])
