import itertools
import random

import pytest

from signaldesk.reader.reposts import grouping
from signaldesk.reader.reposts.comparison import compare
from signaldesk.reader.reposts.fingerprints import Fingerprint, fingerprint_of
from tests.support.articles import CHINESE, ENGLISH
from tests.support.reposting import Post, buried, framed


def group(posts):
    fingerprints = {at: fingerprint_of("", *post) for at, post in enumerate(posts)}
    return grouping.group(fingerprints, lambda at: posts[at].copy(str(at)), lambda at: True)


def test_stored_fingerprints_stay_valid():
    made = fingerprint_of("site.invalid/a", "标题", "Ｏne text, 两种文字：stable across processes.")
    assert made == Fingerprint(
        [17857191706771, 52540638035222, 99783631156364],
        [-139862257951932, -39094018675697, -12250897961602, 18810331790532],
    )


def test_the_fullest_stands_whatever_the_order_and_boilerplate_adds_nothing():
    whole = CHINESE[0]
    cut = buried(whole.with_lines(*whole.lines[:5]), None)
    assert len(cut.text) > len(whole.text)
    for posts in itertools.permutations([whole, cut, buried(whole, None)]):
        ((stands, copies),) = group(posts).items()
        assert (posts[stands], len(copies)) == (whole, 2)


def test_likeness_is_not_passed_along_a_chain():
    lines = [line for post in ENGLISH for line in post.lines]
    chain = [Post("Notes", "\n".join(lines[start : start + 10])) for start in (0, 1, 2, 3, 4, 5)]
    assert compare(chain[0].copy("1"), chain[1].copy("2")) and not compare(chain[0].copy("1"), chain[5].copy("2"))
    for stands, copies in group(chain).items():
        assert all(compare(chain[stands].copy("1"), chain[copy].copy("2")) for copy in copies)


def test_a_story_with_many_copies():
    assert len(group([framed(ENGLISH[0], random.Random(at)) for at in range(40)])) == 1


@pytest.mark.parametrize("slots", [1, 7])
def test_pages_of_one_template_cost_few_comparisons_and_their_copies_are_found(monkeypatch, slots):
    rng, compared = random.Random(0), []
    monkeypatch.setattr(grouping, "compare", lambda a, b: compared.append(1) or compare(a, b))

    def page(at):
        lines = (f"{line}{at}，{rng.randrange(300)}" if n < slots else line for n, line in enumerate(CHINESE[2].lines))
        return Post("今日行情", "\n".join(lines))

    pages = [page(at) for at in range(1000)]
    stories = group([*pages, pages[500]])
    assert (len(stories), stories[500]) == (1000, [1000])
    assert len(compared) < 500
