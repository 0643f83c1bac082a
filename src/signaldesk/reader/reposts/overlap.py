"""What two texts share, and where they differ. It measures, in time linear in their length, and decides nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress

from signaldesk.reader.reposts.wording import Text, Words, figure, length

_RUN = 5  # words in a row that count as shared
_FEW = 4
_CONTEXT = 3

Span = tuple[int, int]


@dataclass
class Side:
    """One text beside the other. Sizes are in words, and leave out boilerplate."""

    text: Text
    gaps: dict[Span, Words]  # the stretches that the other lacks, and the words that count in each
    shared: float
    shared_boilerplate: float
    quoted: float  # of the shared words, those in a block quotation

    @property
    def own(self) -> float:
        return sum(map(length, self.gaps.values()))

    @property
    def unshared(self) -> float:
        """Its own words, boilerplate included."""
        return length(self.text.words) - self.shared - self.shared_boilerplate

    @property
    def lead(self) -> Words:
        """Its own words before the shared ones. Shared boilerplate, or a shared name, does not end it."""
        lead: Words = []
        end = 0
        for gap, words in self.gaps.items():
            if length(self.text.body(end, gap[0])) > 2 * _RUN:
                break
            lead, end = lead + words, gap[1]
        return lead

    @property
    def tail(self) -> Words:
        """Its own words after the shared ones."""
        return next((words for gap, words in self.gaps.items() if gap[1] == len(self.text.words)), [])


@dataclass
class Overlap:
    sides: tuple[Side, Side]
    # What each has where the other has something else: a few words, or a passage between shared ones.
    reworded: list[tuple[Words, Words]] = field(default_factory=list)
    replaced: list[tuple[Words, Words]] = field(default_factory=list)
    # Each small edit as both have it, with two words on either side.
    edits: list[tuple[str, str]] = field(default_factory=list)
    displaced: float = 0  # the most words, boilerplate too, by which each differs in one place before the end

    @property
    def shared(self) -> float:
        return max(side.shared for side in self.sides)

    @property
    def shared_boilerplate(self) -> float:
        return min(side.shared_boilerplate for side in self.sides)


def overlap(a: Text, b: Text) -> Overlap:
    runs_a, runs_b = _runs(a.words), _runs(b.words)
    one, other = _side(a, runs_a, b, set(runs_b)), _side(b, runs_b, a, set(runs_a))
    result = Overlap((one, other))
    facing = list(_facing(one, other))
    result.edits = list(_edits(one, other, facing))
    for gap_a, gap_b in facing:
        x, y = a.words[slice(*gap_a)], b.words[slice(*gap_b)]
        if min(len(x), len(y)) > _FEW and gap_a[1] < len(a.words) and gap_b[1] < len(b.words):
            result.displaced = max(result.displaced, min(length(_less(x, y)), length(_less(y, x))))
        here, there = one.gaps[gap_a], other.gaps[gap_b]
        # Spacing and apostrophes split words differently.
        x, y = ([], []) if "".join(here) == "".join(there) else (_less(here, there), _less(there, here))
        fewer, more = sorted((len(here), len(there)))
        are_even = more <= 2 * fewer + _FEW
        # A long passage has most words of any short one, so among unequals that proves nothing.
        if min(len(x), len(y)) > max(_FEW, fewer / 2) or (not are_even and fewer > _RUN):
            if _is_inside(gap_a, a) and _is_inside(gap_b, b):
                result.replaced.append((here, there))
        elif fewer:
            if are_even:
                result.reworded.append((x, y))
            one.shared += length(here) - length(x)
            other.shared += length(there) - length(y)
            one.gaps[gap_a], other.gaps[gap_b] = x[len(y) :], y[len(x) :]
    return result


def _edits(one: Side, other: Side, facing: list[tuple[Span, Span]]) -> Iterator[tuple[str, str]]:
    def around(side: Side, start: int, end: int) -> tuple[str, str]:
        """With the gap's words, and without."""
        words = side.text.words
        before, after = words[max(0, start - 2) : start], words[end : end + 2]
        return " ".join(before + words[start:end] + after), " ".join(before + after)

    for here, there in facing:
        fewer, more = sorted((here[1] - here[0], there[1] - there[0]))
        if one.gaps[here] and other.gaps[there] and more <= min(fewer + _FEW, 3 * _RUN):
            yield around(one, *here)[0], around(other, *there)[0]
    for at, side in enumerate((one, other)):
        faced, lines = {pair[at] for pair in facing}, {(line.start, line.end) for line in side.text.lines}
        for start, end in side.gaps.keys() - faced - lines:
            if side.gaps[start, end] and end - start <= _FEW:
                yield around(side, start, end)


def _runs(words: Words) -> list[tuple[str, ...]]:
    return list(zip(*(words[at:] for at in range(_RUN)), strict=False))


def _is_inside(gap: Span, text: Text) -> bool:
    return gap[0] > 0 and gap[1] < len(text.words)


def _side(text: Text, runs: list[tuple[str, ...]], other: Text, other_runs: set[tuple[str, ...]]) -> Side:
    covered = bytearray(len(text.words))
    for found in re.finditer(b"\1+", bytes(map(other_runs.__contains__, runs))):
        covered[found.start() : found.end() + _RUN - 1] = b"\1" * (len(found[0]) + _RUN - 1)
    lines = {line.spaced for line in other.lines}
    for line in text.lines:  # a short one that has moved is in no run
        if line.spaced in lines:
            covered[line.start : line.end] = b"\1" * (line.end - line.start)
    shared = list(compress(text.words, covered))
    boilerplate = length(list(compress(shared, compress(text.is_boilerplate, covered))))
    quoted = sum(
        length(list(compress(text.words[line.start : line.end], covered[line.start : line.end])))
        for line in text.lines
        if line.is_quoted
    )
    gaps = {found.span(): _counted(text, *found.span()) for found in re.finditer(b"\0+", covered)}
    return Side(text, gaps, length(shared) - boilerplate, boilerplate, quoted)


def _counted(text: Text, start: int, end: int) -> Words:
    """A header or footer has cues in only some of its lines. Those beyond a cue are boilerplate all the same."""
    flags = text.is_boilerplate
    if start == 0 and 0 < flags.count(1, 0, end) >= (last := flags.rfind(1, 0, end)) / 3:
        start = last
    elif end == len(flags) and 0 < flags.count(1, start) >= (end - (first := flags.find(1, start))) / 3:
        end = first
    words = text.body(start, end)
    if len(words) <= _RUN:
        return words
    return [run[0] for run in dict.fromkeys(_runs(words))] + words[1 - _RUN :]  # what it repeats counts once


def _facing(one: Side, other: Side) -> Iterator[tuple[Span, Span]]:
    """Pairs of gaps that follow, or else precede, the same words."""

    def places(text: Text, gap: Span) -> tuple[tuple[str, ...], ...]:
        before, after = text.words[max(0, gap[0] - _RUN) : gap[0]], text.words[gap[1] : gap[1] + _RUN]
        return (*before, "<", ">", *after), (*before, "<"), (">", *after)

    at = defaultdict(list)
    for gap in reversed(other.gaps):
        for place in places(other.text, gap):
            at[place].append(gap)
    free = set(other.gaps)
    for gap in one.gaps:
        for waiting in (at[place] for place in places(one.text, gap)):
            while waiting and waiting[-1] not in free:
                waiting.pop()
            if waiting:
                free.remove(waiting[-1])
                yield gap, waiting.pop()
                break


def _less(words: Words, others: Words) -> Words:
    if set(words).isdisjoint(others):  # the usual case, and much the quicker
        return words
    return list((Counter(words) - Counter(others)).elements())


def figures_differ(both: Overlap, *, strict: bool) -> bool:
    """Whether in one place each has a number or date that the other has not.

    Unless `strict`, notices do not count, nor does how digits are grouped in a reworded passage.
    """
    for pair in (*both.reworded, *both.replaced):
        x, y = ([value for word in words if (value := figure(word))] for words in pair)
        if not strict:
            x, y = list("".join(x)), list("".join(y))
        if x and y and _less(x, y) and _less(y, x):
            return True
    # A table repeats itself so much that a changed figure may leave no gap.
    a, b = (side.text for side in both.sides)
    here, there = _figures(a, b, strict), _figures(b, a, strict)
    return any(_less(values, there[at]) and _less(there[at], values) for at, values in here.items() if at in there)


def _figures(text: Text, other: Text, strict: bool) -> dict[tuple[str, ...], Words]:
    """Figures under their line, and under the words around them. Other figures among those are blanked."""
    found = defaultdict(list)
    unchanged = {line.spaced for line in other.lines if line.end - line.start >= _RUN}

    def blanked(start: int, end: int) -> list[str]:
        return ["" if figure(word) else word for word in text.words[max(0, start) : end]]

    for line in (line for line in text.lines if line.spaced not in unchanged):
        values = list(map(figure, text.words[line.start : line.end]))
        if len(values) >= _RUN and any(values) and (strict or not text.is_boilerplate[line.start]):
            found[tuple(blanked(line.start, line.end))].append("".join(values))
        for run in re.finditer(b"\1+", bytes(map(bool, values))):
            start, end = line.start + run.start(), line.start + run.end()
            if strict or not text.is_notice[start]:
                place = (*blanked(start - _CONTEXT, start), "<>", *blanked(end, end + _CONTEXT))
                found[place].append("".join(values[run.start() : run.end()]))
    return found
