"""Whether two wordings speak of one thing. Chinese is compared by pairs of characters, English by stems."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from signaldesk.core.text import has_cjk
from signaldesk.knowledge import terms

T = TypeVar("T")

_GRAMMAR = re.compile(
    "为什么|什么时候|怎么样|是不是|有没有|能不能|可不可以|怎么|什么|如何|哪些|哪个|哪里|多少|多久|是否|来着|一下|一个|这个|那个|这些|那些|我们|咱们|你们|他们|大家"
    "|现在|目前|当前|最近|已经|还是|还有|就是|但是|然后|可以|需要|应该|帮我|帮忙|麻烦|请问|关于|相关|全是|总是|一直|直接|好像|真的|非常|特别|有点|到底|具体"
    "|[的了吗呢吧呀啊啦哈嘛么是在有和与及把被给让我你他她它这那又也都还就很太再请啥谁哪咋个些得着过里]"
    r"|(?<![a-z])(?:an?|the|of|on|in|at|to|for|by|with|from|about|and|or|is|are|was|were|be|been|do|does|did|has|have|had|it"
    r"|this|that|i|we|you|me|my|our|us|what|who|when|where|which|why|how|can|could|should|would|will|please|pls|any|there"
    r"|again|still|just|now|so|very|really|all|as|'s|'re|'ve)(?![a-z])",
    re.I,
)
_WORD = 2  # an English word weighs as much as two characters


@dataclass(frozen=True)
class Wording:
    """What a text says, less its grammar."""

    tokens: tuple[str, ...]
    terms: frozenset[str]

    @property
    def size(self) -> int:
        return sum(len(token) if has_cjk(token) else _WORD for token in self.tokens)

    def gaps(self, other: "Wording") -> list[int]:
        """The size of each stretch that `other` does not have."""
        found: list[int] = []
        for token in self.tokens:
            if not has_cjk(token) or len(token) == 1:
                found += [] if token in other.terms else [1 if has_cjk(token) else _WORD]
                continue
            pairs = [token[at : at + 2] in other.terms for at in range(len(token) - 1)]
            marks = "".join(
                "+" if before or after else "-" for before, after in zip([False, *pairs], [*pairs, False], strict=True)
            )
            found += map(len, re.findall("-+", marks))
        return found

    def share_in(self, other: "Wording") -> float:
        return 1 - sum(self.gaps(other)) / self.size if self.tokens else 0

    def is_in(self, other: "Wording") -> bool:
        """No word is missing. A stray character may be, since grammar is not all known."""
        gaps = self.gaps(other)
        return max(gaps, default=0) < _WORD <= self.size - sum(gaps) and sum(gaps) <= self.size / 4


@lru_cache(maxsize=2**14)
def wording(text: str) -> Wording:
    content = _GRAMMAR.sub(" ", text)
    return Wording(tuple(terms.tokens(content)), frozenset(terms.of_text(content) + terms.of_text(text)))


def sharing(text: str, things: Iterable[T], name: Callable[[T], str]) -> list[T]:
    """A quick first cut: those whose name may have a word in common with the text."""
    pieces = {term[: max(len(term) - 1, 3)] for term in terms.of_query(_GRAMMAR.sub(" ", text[:300]))}
    pattern = re.compile("|".join(map(re.escape, pieces)) or "(?!)", re.I)
    return [thing for thing in things if pattern.search(name(thing))]


def named_in(text: str, things: Iterable[T], name: Callable[[T], str]) -> list[T]:
    """Those that the text names most fully: 会员积分 will do for 会员积分商城, unless another is called just that."""
    said, scores = wording(text), []
    for thing in sharing(text, things, name):
        own = wording(re.sub(r"(?i)项目$| project$", "", name(thing)))
        share = own.share_in(said)
        if share == 1 or (share > 0.6 and share * own.size > 3):
            scores.append(((share, own.size if share == 1 else 0), thing))
    best = max((score for score, _ in scores), default=None)
    return [thing for score, thing in scores if score == best]
