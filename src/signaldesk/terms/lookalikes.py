"""Terms that may be one. It only proposes, since a wrong merge hides a term."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from signaldesk.core.text import fold, has_cjk, term_key

Likeness = Literal["plural", "acronym", "gloss", "punctuation"]
_GLOSS = re.compile(r"(.+?) ?\((.+)\)")
# Names and words whose final s is no plural.
_NOT_PLURAL = re.compile(r"(?:ss|us|is|os|js|ics|ops|https|windows|news|rails|teams|pandas|canvas|sales|means|goods)$")


def pairs(terms: Mapping[str, str]) -> Iterator[tuple[str, str, Likeness]]:
    """Given spellings by key, pairs of keys and why they are alike."""
    by_initials = defaultdict(list)
    for key, term in terms.items():
        folded = fold(term)
        if key.endswith("s") and key[:-1] in terms and _is_plural(term):
            yield key, key[:-1], "plural"
        # A translation. 苹果（水果） says which of two things is meant.
        if (gloss := _GLOSS.fullmatch(folded)) and has_cjk(gloss[1]) != has_cjk(gloss[2]):
            yield from ((key, part, "gloss") for part in map(term_key, gloss.groups()) if part in terms)
        # Between letters only: .NET is not NET, nor 3.5 35.
        if (plain := re.sub(r"(?<=[^\W\d])[._/·]+(?=[^\W\d])", "", key)) != key and plain in terms:
            yield key, plain, "punctuation"
        if re.fullmatch(r"[a-z]+(?:[ -][a-z]+){2,}", folded):
            by_initials["".join(word[0] for word in re.split("[ -]", folded))].append(key)
    for initials, keys in by_initials.items():
        if len({key.removesuffix("s") for key in keys}) == 1 and terms.get(initials, "").isupper():
            yield from ((key, initials, "acronym") for key in keys)


def _is_plural(term: str) -> bool:
    if re.search("[A-Z]{3}s$", term):
        return True
    return re.search("[a-z]{3}s$", term) is not None and not _NOT_PLURAL.search(term.lower())
