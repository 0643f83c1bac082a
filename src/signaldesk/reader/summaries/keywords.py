"""Key phrases without a model: runs of content words, scored by use, rarity and place."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from signaldesk.core.text import CJK, has_cjk
from signaldesk.reader.summaries.lexicon import lexicon

_LATIN_WORD = rf"[^\W\d_{CJK}][^\W{CJK}]*(?:[-.'’][^\W_{CJK}]+)*(?:\+\+|#)?"
_TOKEN = re.compile(rf"([{CJK}]+)|({_LATIN_WORD})|\S|\n")
_NOUNS = ("n", "vn", "an", "j", "l")  # prefixes of jieba's tags
_MODIFIERS = ("v", "a", "b", "x", "s")  # may stand in a term, but seldom are one
_LONGEST = 4


class _Word(NamedTuple):
    text: str
    weight: float
    is_noun: bool


def keywords(title: str, text: str, most: int = 6) -> dict[str, float]:
    """The best phrases with their scores, best first."""
    uses: Counter[str] = Counter()
    whole_runs: Counter[str] = Counter()
    in_title: set[str] = set()
    spelling: dict[str, tuple[_Word, ...]] = {}
    for source in (text, title):  # the body's spelling wins, since titles capitalise everything
        for run in _runs(re.sub(r"https?://\S+", "\n", source)):
            for start in range(len(run)):
                for end in range(start + 1, min(start + _LONGEST, len(run)) + 1):
                    key = " ".join(word.text for word in run[start:end]).lower()
                    uses[key] += 1
                    whole_runs[key] += end - start == len(run)
                    if key not in spelling or (source is text and run[start].text.islower()):
                        spelling[key] = tuple(run[start:end])
                    if source is title:
                        in_title.add(key)
    scores = {key: _score(words, uses[key], whole_runs[key], key in in_title) for key, words in spelling.items()}
    best: dict[str, float] = {}
    taken: list[str] = []
    for key in sorted(scores, key=lambda key: -scores[key]):
        if len(best) == most or not scores[key]:
            break
        stem = f" {key.removesuffix('s')} "
        if not any(stem in other or other in stem for other in taken):
            taken.append(stem)
            best[_join(spelling[key])] = scores[key]
    return best


def _score(words: tuple[_Word, ...], uses: int, whole_runs: int, in_title: bool) -> float:
    if len(words) == 1 and len(words[0].text) == 1:
        return 0
    score = math.log2(1 + uses) * float(sum(word.weight for word in words) / len(words) ** 0.4)
    if len(words) > 1 and uses == 1:
        score *= 0.6 ** (len(words) - 1)  # neighbours by chance, most likely
    return score * (1.6 if in_title else 1) * (1 if words[-1].is_noun else 0.7) * (1 + 0.3 * whole_runs / uses)


def _join(words: tuple[_Word, ...]) -> str:
    return re.sub(f"(?<=[{CJK}]) | (?=[{CJK}])", "", " ".join(word.text for word in words))


def _runs(text: str) -> Iterator[list[_Word]]:
    run: list[_Word] = []
    for word in _words(text):
        if word:
            run.append(word)
        elif run:
            yield run
            run = []
    if run:
        yield run


def _words(text: str) -> Iterator[_Word | None]:
    """None stands for whatever no phrase may cross."""
    among_chinese = has_cjk(text)
    for chinese, latin in _TOKEN.findall(text):
        if chinese:
            import rjieba  # 25 MB, so only when there is Chinese

            yield from (_chinese_word(word, tag) for word, tag in rjieba.tag(chinese))
        else:
            yield _latin_word(latin, among_chinese) if latin else None


@lru_cache(maxsize=2**15)
def _chinese_word(word: str, tag: str) -> _Word | None:
    import rjieba

    is_noun = tag.startswith(_NOUNS)
    if word in lexicon().stop_words or not (is_noun or tag.startswith(_MODIFIERS)):
        return None
    # The segmenter's dictionary knows how common each word is, which stands in for a corpus.
    frequency = rjieba.suggest_freq(word)
    if not is_noun and frequency > (2000 if len(word) == 1 else 12_000):
        return None
    rarity = min(1.0, math.log(300_000 / (frequency + 100)) / 8)
    return _Word(word, max(rarity, 0.1) * (0.5 if len(word) == 1 else 1), is_noun)


@lru_cache(maxsize=2**15)
def _latin_word(word: str, among_chinese: bool) -> _Word | None:
    word = re.sub("['’]s$", "", word)
    lower = word.lower()
    if (
        (lower in lexicon().stop_words and not (word.isupper() and len(word) > 2))
        or re.search("['’]", word)
        or len(word) > 40
    ):
        return None
    if among_chinese or not word.islower():
        return _Word(word, 1.0, True)
    return _Word(word, min(0.9, 0.3 + len(word) / 16), not lower.endswith(("ly", "ed")))
