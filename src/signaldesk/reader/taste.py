"""What picks and dismissals have in common that other articles lack, and how much of it an article has."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, Protocol

from signaldesk.reader.wording import empty_terms, terms
from signaldesk.terms.vocabulary import Vocabulary

Kind = Literal["pick", "dismiss"]
# By trait, from -1 (dismissed) to 1 (picked).
Taste = dict[str, float]

HALF_LIFE_DAYS = 30
_DOUBT = 2  # fresh opinions that it takes to be half sure of a trait
_FAINT = 0.02
_MOST_TRAITS = 3000
_NOTICEABLE = 0.05
_SOURCE, _PART = "\n", "\t"  # which no term begins with


class About(Protocol):
    source_name: str
    keywords: list[str]
    topics: list[str]


class Opinion(NamedTuple):
    kind: Kind
    age_days: float
    article: About


def learn(opinions: Sequence[Opinion], passed_over: Sequence[About], words: Vocabulary, *, parts: bool = True) -> Taste:
    """`passed_over` are articles that were delivered and drew no opinion. They show what is merely common.

    Without `parts` only whole terms are learnt, to the same strengths and in a fraction of the time.
    """

    def traits_of(article: About) -> Collection[str]:
        return _traits(article, words) if parts else words.tidy([*article.keywords, *article.topics])

    judged = [(one.kind, 0.5 ** (one.age_days / HALF_LIFE_DAYS), traits_of(one.article)) for one in opinions]
    usual = Counter(trait for article in passed_over for trait in traits_of(article))
    taste: Taste = {}
    for kind, sign in (("pick", 1), ("dismiss", -1)):
        own = [(weight, traits) for its_kind, weight, traits in judged if its_kind == kind]
        others = usual + Counter(trait for its_kind, _, traits in judged if its_kind != kind for trait in traits)
        seen: Taste = {}
        for weight, traits in own:
            for trait in traits:
                seen[trait] = seen.get(trait, 0) + weight
        total, squares = sum(weight for weight, _ in own), sum(weight**2 for weight, _ in own)
        for trait, count in seen.items():
            share = others[trait] / max(1, len(passed_over) + len(judged) - len(own))
            # What choosing blindly would give, and a standard deviation more.
            chance = total * share + math.sqrt(squares * share * (1 - share))
            taste[trait] = taste.get(trait, 0) + sign * max(0, count - chance) / (count + _DOUBT)
    strongest = sorted(taste, key=lambda trait: (-abs(taste[trait]), trait))[:_MOST_TRAITS]
    return {trait: round(taste[trait], 3) for trait in strongest if abs(taste[trait]) >= _FAINT}


def affinity(article: About, taste: Taste, words: Vocabulary) -> tuple[float, list[str]]:
    """From -1 to 1, and the article's own terms that did most for it."""
    by_name: Taste = {}
    for trait, (name, share) in _traits(article, words).items() if taste else ():
        by_name[name] = by_name.get(name, 0) + share * taste.get(trait, 0)
    strength = round(math.tanh(sum(by_name.values())), 2)
    if abs(strength) < _NOTICEABLE:
        return 0, []
    behind = [name for name in by_name if by_name[name] * strength > 0]
    return strength, sorted(behind, key=lambda name: -abs(by_name[name]))[:3]


def _traits(article: About, words: Vocabulary) -> dict[str, tuple[str, float]]:
    """Each with the name by which the article has it, and how much it counts."""
    traits = {_SOURCE + article.source_name: (article.source_name, 0.5)} if article.source_name else {}
    for key, name in words.tidy([*article.keywords, *article.topics]).items():
        traits[key] = name, 0.5
        # Two summaries seldom word a keyword alike: 蚁群算法 has something of 遗传算法.
        parts = _parts(name)
        for part in parts:
            traits.setdefault(_PART + part, (name, 0.5 / math.sqrt(len(parts))))
    return traits


@lru_cache(maxsize=2**14)
def _parts(name: str) -> list[str]:
    return [part for part in terms(name) if part not in empty_terms() and not part.isdigit()]
