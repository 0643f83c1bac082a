"""How well a passage answers a query, and which part of it to show."""

import math
import re

from signaldesk.core.text import has_cjk, one_line
from signaldesk.knowledge import terms

_K1, _B, _USUAL_LENGTH = 2.0, 0.5, 500
_TITLE = 0.25
_SNIPPET, _LEAD = 200, 40
# Question words, and pairs that straddle a particle (的定, 义是), are rare in documents and yet say little.
_ASKING = re.compile("[么谁啥吗呢怎]|哪(?!吒)|.什|^(?:多少|如何|请问|what|which|who|how)$")
_PARTICLE = re.compile("[的了是在有和与被把为于由从个些这那又也都还就叫]")


def weight(term: str, share: float, total: int) -> float:
    """BM25's inverse document frequency."""
    rarity = math.log((total + 1) / (share * total + 0.5))
    return rarity * (0.1 if _ASKING.search(term) else 0.35 if _PARTICLE.search(term) else 1)


def _spaced(tokens: list[str]) -> str:
    return f" {'  '.join(tokens)} "


def _needle(tokens: list[str]) -> str:
    """What to look for in a `_spaced` text. A word must match whole; Chinese matches anywhere."""
    return _spaced(tokens)[has_cjk(tokens[0]) : -1 if has_cjk(tokens[-1]) else None]


class Ranker:
    def __init__(self, query: str, weights: dict[str, float]) -> None:
        self._weights = weights
        self._needles = [(_needle([term]), weight) for term, weight in weights.items()]
        self._phrase = _needle(terms.tokens(query))

    def score(self, title: str, tags: str, text: str) -> float:
        """BM25, with more for a title, the more of it the query names, and double for the query as a phrase."""
        heading, body = _spaced(terms.tokens(f"{title} {tags}")), _spaced(terms.tokens(text))
        named = [term in self._weights for term in terms.of_query(title)]
        bonus = _TITLE + sum(named) / (len(named) or 1)
        damping = _K1 * (1 - _B + _B * len(text) / _USUAL_LENGTH)
        score = 0.0
        for needle, weight in self._needles:
            titled = needle in heading
            if count := body.count(needle) + titled:
                score += weight * (count * (_K1 + 1) / (count + damping) + titled * bonus)
        return score * (2 if self._phrase in heading or self._phrase in body else 1)

    def snippet(self, text: str) -> str:
        """The stretch of `text` that holds the most of the query."""
        text = one_line(text, len(text))
        found = []
        for match in terms.TOKEN.finditer(text):
            token, at = match[0], match.start()
            if has_cjk(token):
                found += [(at + token.index(term), term) for term in self._weights if term in token]
            else:
                found += [(at, term) for term in terms.tokens(token) if term in self._weights]

        def worth(start: int) -> float:
            within = {term for at, term in found if start <= at < start + _SNIPPET - 2 * _LEAD}
            return math.fsum(self._weights[term] for term in within)

        first = max(sorted(at for at, _ in found), key=worth, default=0)
        start = max(0, min(first - _LEAD, len(text) - _SNIPPET))
        if start and (gap := re.search(r"[\s。！？；，]", text[start:first])):
            start += gap.end()
        return ("…" if start else "") + one_line(text[start:], _SNIPPET)
