"""Whether two articles are one. A wrong merge hides news, so any sign of a difference keeps them apart.

Sizes are in words, without boilerplate.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from signaldesk.reader.models import Item, QualityFlags
from signaldesk.reader.reposts import turns
from signaldesk.reader.reposts.overlap import Overlap, Side, figures_differ, overlap
from signaldesk.reader.reposts.wording import Headline, Text, Words, figure, length, stems
from signaldesk.reader.sources.items import address

_LEAST_IF_NAMED = 10  # by both headlines, or by one that the text bears out
_LEAST = 20
_PHRASE = 5
_SENTENCE = 15
_SHORT_ARTICLE = 100
_LONGEST_NOTICE = 150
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
    if not is_known and (_numbered_apart(a.headline, b.headline) or _turned(a.headline, b.headline)):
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
    """A weekly's No. 12 and No. 13, 2.0 and 2.0.1, the first part and the second."""
    here, there = Counter(a.figures), Counter(b.figures)
    return bool(here - there and there - here) and _are_of_a_pattern(a, b)


def _turned(a: Headline, b: Headline) -> bool:
    """An article and its retraction, 3.0 beta and 3.0, approved and not approved."""
    if bool(turns.found("corrections", a.spaced)) != bool(turns.found("corrections", b.spaced)):
        return True
    if turns.stages_differ(a.spaced, b.spaced):
        return _are_of_a_pattern(a, b) or not set(a.figures).isdisjoint(b.figures)
    return len(a.shape & b.shape) >= max(len(a.shape), len(b.shape)) / 2 and turns.differ(a.spaced, b.spaced)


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
    if any(turns.differ(*edit) for edit in both.edits) or _corrects(a, b) or _corrects(b, a):
        return "one turns what the other says"
    if changed > shared / 10 or any(min(map(length, pair)) > max(_SENTENCE, shared / 20) for pair in both.replaced):
        return "too much is reworded"
    # A site surrounds all its articles alike, so there what differs is the article.
    own = parts.own - (length(parts.tail) if _is_signed_off(parts, its) and _share_the_article(a, b) else 0)
    if parts.own > shared / 4 or (one_source and max(own, both.displaced) > _PHRASE):
        return "each has text of its own"
    # Cues can make a whole article pass for boilerplate, as when it is one paragraph with its header.
    if all(side.unshared > max(_SHORT_ARTICLE, 2 * side.shared) for side in both.sides):
        return "each is mostly something else"
    if _fill_a_template(a, b, both) or (_names_its_own(a, b, one_source) and _names_its_own(b, a, one_source)):
        return "each headline names what the other lacks"
    is_reworded_notice = changed and shared <= _LONGEST_NOTICE and not one_name
    if (one_source or is_reworded_notice) and _recurs(a, b, both, changed):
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


def _corrects(one: Copy, other: Copy) -> bool:
    """It opens with a correction, or a line is labelled as one. Many a footer merely invites them."""
    starts = (
        word
        for line in one.text.lines
        for word in one.text.words[line.start : line.start + _PHRASE if line.start else line.end]
    )
    cues = set(turns.found("corrections", " ".join(starts)))
    return bool(cues and cues - set(turns.found("corrections", other.text.spaced)))


def _share_the_article(a: Copy, b: Copy) -> bool:
    """A full headline is about the shared text, which is thus no template."""
    return any(length(one.headline.core) >= _PHRASE and _support(one, by) > 1 / 2 for one, by in ((a, b), (b, a)))


def _is_signed_off(shorter: Side, longer: Side) -> bool:
    """An abridged copy ends in a slogan."""
    return shorter.shared > _SHORT_ARTICLE and length(shorter.tail) <= _SENTENCE < longer.own


def _have_one_name(a: Copy, b: Copy) -> bool:
    same_headline = a.headline.core == b.headline.core and a.headline.framing == b.headline.framing
    return same_headline or (bool(a.address) and a.address == b.address)


def _recurs(a: Copy, b: Copy, both: Overlap, changed: float) -> bool:
    """Under like headlines, one has a dated or numbered entry on top, or is reworded more than an editor would."""
    if not _are_of_a_pattern(a.headline, b.headline):
        return False
    if a.headline.shape - b.headline.shape and b.headline.shape - a.headline.shape:
        allowed = 0.0
    elif both.shared > _LONGEST_NOTICE and min(length(one.headline.core) for one in (a, b)) >= _PHRASE:
        allowed = both.shared / 20  # an article, not a notice or a column's standing name
    else:
        allowed = max(0, both.shared - _SHORT_ARTICLE) / 50
    return changed > allowed or any(_is_an_entry(side.lead) for side in both.sides)


def _is_an_entry(lead: Words) -> bool:
    """Any greeting has a "one" or a 一 somewhere, so a number in words counts only at the start."""
    return any(figure(word) and (at < 3 or word.isdigit() or word.endswith("day")) for at, word in enumerate(lead))


def _fill_a_template(a: Copy, b: Copy, both: Overlap) -> bool:
    """The texts differ in the very words in which the headlines do."""
    ours, theirs = stems(a.headline.words), stems(b.headline.words)
    # In a notice, or under like headlines, one side is enough: "rejects" may be "turned down" in the text.
    is_suspect = both.shared <= _SHORT_ARTICLE or _are_of_a_pattern(a.headline, b.headline)
    enough = any if is_suspect and ours - theirs and theirs - ours else all
    return any(enough((stems(x) <= ours - theirs, stems(y) <= theirs - ours)) for x, y in both.reworded if x and y)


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
    if its.quoted - parts.quoted > shared / 2:
        return True
    # What quotes an article begins or ends in its own words. Paragraphs missing from the middle were dropped.
    if (its.lead or its.tail or own > shared / 2) and _is_about_its_own(whole, part):
        return True
    is_its_subject, has_lead = _support(whole, part) > 1 / 2, length(its.lead) > _PHRASE
    if whole.headline.framing - part.headline.framing and (has_lead or not is_its_subject or own > shared / 2):
        return True
    if has_lead:
        return own > shared / 2
    return own > 1.5 * shared and not (part.is_partial and is_its_subject)
