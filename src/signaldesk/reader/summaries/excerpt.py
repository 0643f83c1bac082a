"""Fitting a long article into the model's budget."""

import re

from signaldesk.core.text import sentences

GAP = "[…]"
_CONCLUSION = re.compile(r"(?i)conclusion|summary|takeaways|wrapping up|final thoughts|总结|结论|结语|小结|写在最后")
_LONGEST_PIECE = 300


def excerpt(text: str, markdown: str, budget: int) -> str:
    """At most `budget` characters: the opening, the conclusion, the headings, then each section's start."""
    if len(text) <= budget:
        return text
    titles = {_letters(title) for title in re.findall(r"(?m)^#{1,6} +(.+)$", re.sub(r"\]\([^()]*\)", "", markdown))}
    pieces, headings = _split(text, titles)
    chosen: set[int] = set()
    room = budget

    def take(positions: range | list[int], allowance: float) -> None:
        nonlocal room
        for position in positions:
            if position in chosen:
                continue
            # A piece that starts a new island also pays for the gap mark after it.
            joins = position - 1 in chosen or position + 1 in chosen
            cost = len(pieces[position]) + (0 if joins else len(GAP) + 2)
            if cost > min(room, allowance):
                return
            chosen.add(position)
            room, allowance = room - cost, allowance - cost

    end = len(pieces)
    take(range(end), budget * 0.35)
    # References and comments often follow the conclusion, so its heading is a surer guide than the end.
    closing = next((h for h in reversed(headings) if h > end / 2 and _CONCLUSION.search(pieces[h])), None)
    if closing is not None:
        take(range(closing, next((h for h in headings if h > closing), end)), budget * 0.15)
    take(range(end - 1, -1, -1), budget * (0.2 if closing is None else 0.1))
    take(headings, budget * 0.25)
    starts = headings or list(range(0, end, max(1, end // 6)))
    for depth in range(1, min(end, budget // 10)):
        before = room
        take([start + depth for start in starts if start + depth < end], room)
        if room == before and room < _LONGEST_PIECE:
            break
    parts = []
    for position in sorted(chosen):
        parts.append(pieces[position])
        if position + 1 not in chosen and position + 1 < end:
            parts.append(f"\n{GAP}\n")
    return "".join(parts).strip()


def _letters(line: str) -> str:
    return re.sub(r"[\W_]+", "", line)


def _split(text: str, titles: set[str]) -> tuple[list[str], list[int]]:
    """Sentences, each with the space that follows it, and the positions of those that are headings."""
    pieces: list[str] = []
    headings = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if len(line) <= 120 and _letters(line) in titles:
            headings.append(len(pieces))
            pieces.append(f"# {line}\n")
            continue
        for sentence in sentences(line):
            spaced = sentence + " " if sentence[-1].isascii() else sentence
            pieces += (spaced[at : at + _LONGEST_PIECE] for at in range(0, len(spaced), _LONGEST_PIECE))
        pieces[-1] = pieces[-1].rstrip() + "\n"
    return pieces, headings
