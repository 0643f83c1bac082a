"""One candidate's account of an event, and the signs that two alike accounts are of different events."""

import re
from collections import Counter
from functools import cached_property
from itertools import chain

from signaldesk.core.text import CJK, fold, word_count
from signaldesk.reader.events.gist import Rankable
from signaldesk.reader.reposts import turns
from signaldesk.reader.wording import terms

_SECONDS_APART = 3 * 86_400
_NUMBER = re.compile(
    r"\d+(?:[.-]\d+|,\d{3})*"
    r"|(?<=[第(])[零一二两三四五六七八九十百]+|[一二三四五六七八九十]+(?=月|季度)|(?<=\()[上中下](?=\))"
)
_YEAR = re.compile(r"20[1-4]\d")
_BEFORE = re.compile(rf"(?:[a-z]+|[{CJK}#])(?=[ .(-]*$)")
_UNIT = re.compile(r" ?([年月日期季号届轮])")
_ROUND_UP = re.compile(
    r"[早晚日周]报|周刊|[;|丨].+[;|丨].+[;|丨]|;.+;|\b(?:weekly|round-?up|newsletter|this week in)\b"
)
_NEWS = ("资讯", "其他")
_RELEASE = re.compile("发布|推出|上线|开源|来了|releas|announc|introduc|launch|unveil")
_HEADLINE_WORDS = 6
_TEMPLATE_SHARE = 0.7
_LEAST_ECHO = 0.2


def is_report(candidate: Rankable) -> bool:
    """A guide or an opinion is read for its own sake. A round-up touches on many events, and would swallow them."""
    title = fold(candidate.title)
    is_news = candidate.category in _NEWS or _RELEASE.search(title)
    return bool(candidate.summary and is_news) and not _ROUND_UP.search(title)


def stress_of(candidate: Rankable) -> Counter[str]:
    """A term counts once, and once more for each of the title, keywords and summary that has it."""
    parts = [set(terms(text)) for text in (candidate.title, ",".join(candidate.keywords), candidate.summary)]
    return Counter(chain(set(terms(",".join(candidate.highlights))).union(*parts), *parts))


class Report:
    """Most comparisons end early, so the finer points are worked out on demand."""

    def __init__(self, candidate: Rankable, stress: dict[str, int]) -> None:
        self.candidate, self.stress = candidate, stress
        self.terms = self.stress.keys()

    def may_share_event(self, other: "Report") -> bool:
        ours, theirs = self.candidate, other.candidate
        if ours.published_at and theirs.published_at and abs(ours.timestamp - theirs.timestamp) > _SECONDS_APART:
            return False
        return not (
            # What one outlet says twice is a follow-up, a series or a template.
            self._outlet == other._outlet
            or not self._is_news_with(other)
            or self._turn != other._turn
            or self._numbers_clash(other)
            or (self._has_own_subject(other) and other._has_own_subject(self))
            or self._fills_template_of(other)
            or min(self._echo_in(other), other._echo_in(self)) < _LEAST_ECHO
        )

    def _is_news_with(self, other: "Report") -> bool:
        """Technical articles must name one numbered release. A title that only names a thing tells of no event."""
        pair = self.candidate, other.candidate
        return bool(self._title_numbers & other._title_numbers) or (
            all(one.category in _NEWS for one in pair) and any(word_count(one.title) >= _HEADLINE_WORDS for one in pair)
        )

    def _numbers_clash(self, other: "Report") -> bool:
        """A weekly's No. 301 and No. 302, or any two titles with a number each that the other's report lacks."""
        ours, theirs = self._labelled_numbers, other._labelled_numbers
        return any(ours[label].isdisjoint(theirs[label]) for label in ours.keys() & theirs.keys()) or bool(
            self._title_numbers - other.numbers and other._title_numbers - self.numbers
        )

    def _has_own_subject(self, other: "Report") -> bool:
        """Whether it is about something that the other never names, in full or by a shorter name."""
        shorter = tuple(filter(None, map(fold, other.candidate.keywords)))
        return any(not parts <= other.terms and not name.startswith(shorter) for name, parts in self._subjects.items())

    def _fills_template_of(self, other: "Report") -> bool:
        """One headline with a blank in it, filled differently."""
        shared = len(self.title & other.title)
        return shared >= _TEMPLATE_SHARE * max(len(self.title), len(other.title)) and bool(
            self.title - other.terms and other.title - self.terms
        )

    def _echo_in(self, other: "Report") -> float:
        """How much of the title the other repeats. Boilerplate makes summaries alike, but echoes no title."""
        said = {term for term in self.title if self.stress[term] > 2} or self.title
        return len(said & other.terms) / max(1, len(said))

    @cached_property
    def title(self) -> set[str]:
        return set(terms(self.candidate.title))

    @cached_property
    def _turn(self) -> tuple[bool, set[str]]:
        """A launch shares every name and figure with its suspension, and with its beta."""
        return turns.is_reversal(self.candidate.title), set(turns.found("stages", self.candidate.title))

    @cached_property
    def _outlet(self) -> tuple[str, str]:
        return fold(self.candidate.source_name), "".join(self.candidate.url.split("/")[2:3])

    @cached_property
    def _subjects(self) -> dict[str, set[str]]:
        """The first keyword, and those in the title."""
        named = {fold(keyword): set(terms(keyword)) for keyword in self.candidate.keywords}
        return {
            name: parts for n, (name, parts) in enumerate(named.items()) if parts and (not n or parts <= self.title)
        }

    @cached_property
    def _title_numbers(self) -> set[str]:
        return _figures(self.candidate.title)

    @cached_property
    def numbers(self) -> set[str]:
        one = self.candidate
        return _figures("; ".join([one.title, one.summary, *one.highlights, *one.keywords]))

    @cached_property
    def _labelled_numbers(self) -> dict[str, set[str]]:
        """The numbers of the title and keywords, by the word before each or the unit after it."""
        found: dict[str, set[str]] = {}
        for text in map(fold, (self.candidate.title, *self.candidate.keywords)):
            for number in _NUMBER.finditer(text):
                for label in (_BEFORE.search(text, 0, number.start()), _UNIT.match(text, number.end())):
                    if label:
                        found.setdefault(label[0].strip(), set()).add(number[0].replace(",", ""))
        return found


def _figures(text: str) -> set[str]:
    """Years are left out, being in everything."""
    return {number.replace(",", "") for number in _NUMBER.findall(fold(text)) if not _YEAR.fullmatch(number)}
