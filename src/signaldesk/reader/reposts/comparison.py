"""Whether two articles are one. A wrong merge hides news, so any sign of a difference keeps them apart.

Sizes are in words, without boilerplate.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from signaldesk.reader.models import Item, QualityFlags
from signaldesk.reader.reposts.overlap import Overlap, Side, figures_differ, overlap
from signaldesk.reader.reposts.wording import Headline, Text, figure, length
from signaldesk.reader.sources.items import address

_LEAST_IF_NAMED = 10  # by both headlines, or by one that the text bears out
_LEAST = 20
_PHRASE = 5
_SENTENCE = 15
_SHORT_ARTICLE = 100
_LONGEST_BOILERPLATE = 300


@dataclass
class Copy:
    item: Item
    feed: str
    story: str | None
    content: str
    flags: QualityFlags

    @cached_property
    def headline(self) -> Headline:
        return Headline(self.item.title)

    @cached_property
    def text(self) -> Text:
        return Text(self.content, self.headline)

    @cached_property
    def address(self) -> str:
        return address(self.item) if not self.item.self_contained else ""

    @cached_property
    def source(self) -> tuple[str, str]:
        return self.feed, address(self.item).partition("/")[0]

    @property
    def is_partial(self) -> bool:
        return self.flags.is_truncated


@dataclass(frozen=True)
class Likeness:
    shared: float
    surplus: float  # how much more the first has than the second; negative if less

    @property
    def is_even(self) -> bool:
        return abs(self.surplus) <= _PHRASE


def compare(a: Copy, b: Copy) -> Likeness | None:
    """None unless they are copies of one article."""
    is_known = a.story is not None and a.story == b.story and a.feed != b.feed
    if not is_known and _numbered_apart(a.headline, b.headline):
        return None
    both = overlap(a.text, b.text)
    if not is_known and why_apart(a, b, both):
        return None
    return Likeness(both.shared, both.sides[0].own - both.sides[1].own)


def adds_much(new: Copy, old: Copy, likeness: Likeness) -> bool:
    """Whether a reader who was given `old` has yet to see the article."""
    if old.is_partial and not new.is_partial:
        return likeness.surplus > max(_SENTENCE, likeness.shared / 4)
    return likeness.surplus > max(_SHORT_ARTICLE, likeness.shared)


def _numbered_apart(a: Headline, b: Headline) -> bool:
    """Issue 12 and issue 13, 2.0 and 2.0.1, the first part and the second."""
    here, there = Counter(a.figures), Counter(b.figures)
    return bool(here - there and there - here) and _are_of_a_pattern(a, b)


def _are_of_a_pattern(a: Headline, b: Headline) -> bool:
    return len(a.shape & b.shape) >= 0.6 * min(len(a.shape), len(b.shape))


def why_apart(a: Copy, b: Copy, both: Overlap) -> str | None:
    """The first sign that they are two articles, if there is one."""
    # Much boilerplate in common gives one site away, whichever feeds brought them.
    one_source = a.source == b.source or both.shared_boilerplate > both.shared / 2
    one_name = _have_one_name(a, b)
    shared, changed = both.shared, sum(min(map(length, pair)) for pair in both.reworded)
    (part, parts), (whole, its) = sorted(zip((a, b), both.sides, strict=True), key=lambda pair: pair[1].own)
    is_named = one_name or (not changed and max(_support(a, b), _support(b, a)) > 1 / 2)
    if shared < (_LEAST_IF_NAMED if is_named else _LEAST):
        return "too little is shared"
    if figures_differ(both, strict=one_source):
        return "their figures differ"
    if changed > shared / 10 or any(min(map(length, pair)) > max(_SENTENCE, shared / 20) for pair in both.replaced):
        return "too much is reworded"
    # A site surrounds all its articles alike, so there what differs is the article.
    if parts.own > shared / 4 or (one_source and max(parts.own, both.displaced) > _PHRASE):
        return "each has text of its own"
    if _fill_a_template(a, b, both) or (_names_its_own(a, b, one_source) and _names_its_own(b, a, one_source)):
        return "each headline names what the other lacks"
    if one_source and _recurs(a.headline, b.headline, both, changed):
        return "they are editions of a recurring post"
    if one_name:
        return None
    if _share_only_a_frame(a, b, both):
        return "they share only their site's text"
    if all(length(side.lead) > _SENTENCE for side in both.sides):
        return "each opens with news of its own"
    if parts.own > _SENTENCE and its.own > shared / 2:
        return "one discusses an excerpt of the other"
    return "one quotes the other" if _quotes(whole, its, part, parts) else None


def _have_one_name(a: Copy, b: Copy) -> bool:
    same_headline = a.headline.core == b.headline.core and a.headline.framing == b.headline.framing
    return same_headline or (bool(a.address) and a.address == b.address)


def _recurs(a: Headline, b: Headline, both: Overlap, changed: float) -> bool:
    """Under like headlines, one has a dated or numbered entry on top, or is reworded beyond a slip of the pen."""
    is_topped = any(figure(word) for side in both.sides for word in side.lead)
    slips = 0 if a.shape - b.shape and b.shape - a.shape else max(0, both.shared - _SHORT_ARTICLE) / 50
    return _are_of_a_pattern(a, b) and (is_topped or changed > slips)


def _fill_a_template(a: Copy, b: Copy, both: Overlap) -> bool:
    """The texts differ in the very words in which the headlines do."""
    here, there = set(a.headline.words) - set(b.headline.words), set(b.headline.words) - set(a.headline.words)
    return any(x and y and here.issuperset(x) and there.issuperset(y) for x, y in both.reworded)


def _names_its_own(one: Copy, other: Copy, in_notices: bool) -> bool:
    absent = (term for term in one.headline.terms - other.headline.terms if term not in other.text.spaced)
    return any(term in (one.text.spaced if in_notices else one.text.without_notices) for term in absent)


def _support(one: Copy, by: Copy) -> float:
    """The share of one's headline that a text has."""
    return sum(term in by.text.spaced for term in one.headline.telling) / max(1, len(one.headline.telling))


def _is_about_its_own(one: Copy, other: Copy) -> bool:
    """Its headline is borne out by what the other lacks. One that is merely its first words tells nothing."""
    opening = one.headline.words[:-1]
    is_its_opening = len(opening) >= _PHRASE and one.text.words[: len(opening)] == opening
    return not is_its_opening and _support(one, one) > 2 * _support(one, other) + 0.1


def _share_only_a_frame(a: Copy, b: Copy, both: Overlap) -> bool:
    """A consent or error page, or the blurb under every episode: neither headline is about the shared text."""
    support = max(_support(a, b), _support(b, a))
    is_wall = a.flags.is_paywalled and b.flags.is_paywalled
    if support <= 1 / 2 and (is_wall or both.shared_boilerplate > both.shared / 2):
        return True
    if support >= 1 / 4 or min(len(a.headline.telling), len(b.headline.telling)) < 3:
        return False
    each_has_more = all(side.gaps for side in both.sides)
    if a.source == b.source:
        return each_has_more or both.shared < _LONGEST_BOILERPLATE
    return each_has_more and (_is_about_its_own(a, b) or _is_about_its_own(b, a))


def _quotes(whole: Copy, its: Side, part: Copy, parts: Side) -> bool:
    """Whether the longer is a roundup or a commentary, not the article from which a copy dropped paragraphs."""
    own, shared = its.own, max(its.shared, parts.shared)
    if own <= _SENTENCE:
        return False
    if its.quoted - parts.quoted > shared / 2 or _is_about_its_own(whole, part):
        return True
    is_its_subject, has_lead = _support(whole, part) > 1 / 2, length(its.lead) > _PHRASE
    if whole.headline.framing - part.headline.framing and (has_lead or not is_its_subject or own > shared / 2):
        return True
    if has_lead:
        return own > shared / 2
    return own > 1.5 * shared and not (part.is_partial and is_its_subject)
