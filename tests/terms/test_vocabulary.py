from graphlib import CycleError, TopologicalSorter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from signaldesk.core.text import term_key
from signaldesk.terms.vocabulary import AliasFault, Vocabulary

WORDS = st.lists(st.sampled_from(["ai", "gpt", "c++", "c#", "c", "4", "3", "8b", "模型"]), min_size=1, max_size=3)
JOINTS = st.sampled_from([" ", "-", "\u3000", " - ", "–", "\t", "－"])


@st.composite
def spelling(draw, words):
    def letter(plain):
        wide = chr(ord(plain) + 0xFEE0) if plain.isascii() else plain
        return draw(st.sampled_from([plain, plain.upper(), wide, wide.upper(), f"{plain}\u200b"]))

    first, *others = ("".join(map(letter, word)) for word in words)
    return first + "".join(draw(JOINTS) + word for word in others)


@given(WORDS, WORDS, st.data())
def test_keys_are_equal_for_spellings_of_one_term_and_only_for_those(one, other, data):
    def said(words):  # a gap counts only between digits
        return "".join(f"-{b}" if a[-1:].isdigit() and b[0].isdigit() else b for a, b in zip(["", *words], words))  # noqa: B905

    key = term_key(data.draw(spelling(one)))
    for words in (one, ["".join(one)], other):
        assert (term_key(data.draw(spelling(words))) == key) == (said(words) == said(one))


@given(st.dictionaries(st.sampled_from("abcde"), st.sampled_from("abcdef")), st.lists(st.sampled_from("abcdefABg")))
def test_a_term_goes_by_the_end_of_its_aliases_unless_they_form_a_cycle(aliases, terms):
    aliases = {alias: name for alias, name in aliases.items() if alias != name}
    vocabulary = Vocabulary(aliases=list(aliases.items()), stopwords=["B"])
    try:
        order = list(TopologicalSorter({alias: [name] for alias, name in aliases.items()}).static_order())
    except CycleError:
        with pytest.raises(AliasFault, match="cycle"):
            vocabulary.checked()
        return
    ends = {}
    for term in order:
        ends[term] = ends[aliases[term]] if term in aliases else term
    kept = [end for term in map(str.lower, terms) if "b" not in (term, end := ends.get(term, term))]
    tidied = vocabulary.tidy(terms)
    assert list(tidied) == list(dict.fromkeys(kept))
    assert list(vocabulary.tidy(tidied.values())) == list(tidied)
