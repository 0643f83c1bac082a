"""A summary without a model: the article's own best sentences, with keywords, topics and a category."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from signaldesk.core.settings import Language
from signaldesk.core.text import CJK, fold, has_cjk, one_line, sentences, word_count
from signaldesk.reader.models import Article, Category, Summarized, Summary
from signaldesk.reader.summaries.excerpt import GAP, excerpt
from signaldesk.reader.summaries.keywords import keywords
from signaldesk.reader.summaries.lexicon import lexicon

NAME = "extractive"
_BUDGET = 12_000  # characters; more adds time but changes little
_SUMMARY_WORDS = 80
_SUBSTANTIAL_WORDS = 110
_LASTING: tuple[Category, ...] = ("方法论", "工具实践", "技术解析")
_COMPLETE = re.compile(r"[。！？.!?][”’\"」）)]?$")
_LEANS_BACK = re.compile(
    r"(?i)(?:但|而|这|那|它|他|她|所以|因此|于是|不过)|(?:but|and|so|this|that|it|he|she|they|these|then)\b"
)
_SUMS_UP = re.compile(r"(?i)总之|总的来说|结论|结果|关键|in short|the result|we found|the key|the lesson")
_APPEAL = re.compile(
    r"(?i)点击.{0,6}(?:蓝字|关注|原文)|关注(?:我们|公众号)|设为星标|扫码(?:加|关注)|长按.{0,6}二维码|点个?在看|转载请"
    r"|版权(?:所有|声明)|责任编辑|appeared first on"
    r"|all rights reserved|follow us on|share this|(?:sign up for|subscribe to) (?:our|the|my) "
)
_REASONS: dict[Language, dict[str, str]] = {
    "zh": {
        "lasting": "篇幅充实，讲的是方法或技术。",
        "promotion": "像是推广内容。",
        "short": "篇幅很短。",
        "passing": "偏时效或观点。",
    },
    "en": {
        "lasting": "A substantial piece on a method or a technique.",
        "promotion": "It reads like advertising.",
        "short": "It is very short.",
        "passing": "It is news or opinion, which dates quickly.",
    },
}


class _Cues:
    """Counts cue words, whole, in a title and a text."""

    def __init__(self, title: str, text: str) -> None:
        self._title, self._text = _spaced(title), _spaced(text)

    def weight(self, cues: Iterable[str]) -> float:
        """A cue in the title counts triple; one repeated in the text, less and less."""
        return sum(3 * (cue in self._title) + math.log2(1 + self._text.count(cue)) for cue in map(_as_cue, cues))


def _spaced(text: str) -> str:
    return " " + " ".join(re.findall(rf"[{CJK}]+|[^\W_{CJK}]+[+#]*", fold(text))) + " "


@lru_cache(maxsize=4096)  # the same few hundred cues serve every article
def _as_cue(term: str) -> str:
    return _spaced(term).strip() or "\0" if has_cjk(term) else _spaced(term)


def summarize(article: Article, language: Language, interest_topics: Sequence[str] = ()) -> Summarized:
    whole = excerpt(article.text, article.markdown, _BUDGET).replace(GAP, "")
    text = _prose(whole, article.markdown) or whole
    terms, cues = keywords(article.title, text, most=12), _Cues(article.title, text)
    category = _category(cues)
    if cues.weight(lexicon().promotion) >= 3:
        why = "promotion"
    elif word_count(text) < _SUBSTANTIAL_WORDS:
        why = "short"
    else:
        why = "lasting" if category in _LASTING else "passing"
    lead, highlights = _best_sentences(text, article.title, terms)
    summary = Summary(
        title=article.title,
        url=article.url,
        summary=one_line(re.sub("(?<=[。！？”]) ", "", " ".join(lead)), 600),
        highlights=[one_line(sentence, 240) for sentence in highlights],
        keywords=[one_line(term, 60) for term in terms][:6],
        topics=_topics(cues, language, interest_topics) or [one_line(term, 60) for term in terms][:1],
        category="其他" if why == "promotion" else category,
        worth_keeping=why == "lasting",
        reason=_REASONS[language][why],
    )
    return Summarized(summary=summary, summarizer=NAME)


def _prose(text: str, markdown: str) -> str:
    """Without code, and without the lines that ask the reader to follow, share or subscribe."""
    code = {line.strip() for block in markdown.split("```")[1::2] for line in block.splitlines()}
    lines = (line.strip() for line in text.splitlines())
    return "\n".join(line for line in lines if line not in code and not (len(line) < 200 and _APPEAL.search(line)))


def _category(cues: _Cues) -> Category:
    weights = {name: cues.weight(words) for name, words in lexicon().categories.items()}
    best = max(weights, key=lambda name: weights[name])
    # A few stray cues must not pass an article off as lasting, since rules keep those.
    return best if weights[best] >= (5 if best in _LASTING else 2) else "其他"


def _topics(cues: _Cues, language: Language, interests: Sequence[str]) -> list[str]:
    """The user's own topics come first, and under the user's names, so that rules can match them."""
    own = [one_line(topic, 60) for topic in interests if cues.weight([topic]) >= 1.5]
    weighted = sorted(((cues.weight(topic.cues), topic) for topic in lexicon().topics), key=lambda pair: -pair[0])
    wanted = {fold(topic) for topic in interests}
    general = [
        next((name for name in topic.names.values() if fold(name) in wanted), topic.names[language])
        for weight, topic in weighted[:3]
        if weight >= max(3.5, weighted[0][0] / 2)
    ]
    return list({fold(name): name for name in own + general}.values())[:5]


def _best_sentences(text: str, title: str, terms: dict[str, float]) -> tuple[list[str], list[str]]:
    """Sentences for the summary and for the highlights, each in the article's order."""
    every = dict.fromkeys(
        s for line in text.splitlines() for s in sentences(line.strip().removeprefix("- ")) if s != title
    )
    usable = [s for s in every if _COMPLETE.search(s) and 6 <= word_count(s) <= 70][:400] or list(every)[:3] or [title]
    unsaid = {term.lower(): score / max(terms.values()) for term, score in terms.items()}
    covers = [[term for term in unsaid if term in sentence.lower()] for sentence in usable]
    standing = [
        (1 + 1.5 / (1 + n))
        * (0.6 if _LEANS_BACK.match(s) else 1)
        * (1.3 if _SUMS_UP.search(s) else 1)
        * (0.5 if s.endswith(("?", "？")) else 1)
        / math.log(10 + word_count(s))
        for n, s in enumerate(usable)
    ]
    picked: list[int] = []
    while left := [n for n in range(len(usable)) if n not in picked] if len(picked) < 6 else []:
        picked.append(max(left, key=lambda n: standing[n] * (0.3 + sum(unsaid[term] for term in covers[n]))))
        for term in covers[picked[-1]]:
            unsaid[term] /= 2  # so that the next sentence says something else
    count = 1
    while count < min(3, len(picked)) and sum(word_count(usable[n]) for n in picked[: count + 1]) <= _SUMMARY_WORDS:
        count += 1
    return [usable[n] for n in sorted(picked[:count])], [
        usable[n] for n in sorted(picked[count : count + 3] or picked[:1])
    ]
