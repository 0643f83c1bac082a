"""The terms by which one summary is compared with another."""

from functools import cache

from signaldesk.core.text import has_cjk
from signaldesk.knowledge.terms import pairs, tokens
from signaldesk.reader.summaries.lexicon import lexicon


def terms(text: str) -> list[str]:
    """Stemmed words, and pairs of Chinese characters."""
    found: list[str] = []
    for token in tokens(text):
        if not token.isascii() and has_cjk(token):
            found += pairs(token)
        else:
            found.append(token)
    return found


@cache
def empty_terms() -> set[str]:
    return set(terms(",".join(lexicon().stop_words)))
