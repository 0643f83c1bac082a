"""Each case is a feed's successive states, and how many entries in each are new."""

import pytest

from signaldesk.reader.sources import identity
from signaldesk.reader.sources.feed_formats import Entry


def e(name, **changes):
    fields = {
        "guid": name,
        "link": f"https://site.invalid/{name}",
        "title": name,
        "html": f"<p>{name}</p>",
        "date": name,
    }
    fields |= changes
    return Entry(author="", base="", updated="", published=fields.pop("date"), **fields)


def all_with(names, **changes):
    return [e(name, **changes) for name in names]


LONG = "".join(f"这是正文的第{n}句话。" for n in range(12))
HOME = "https://site.invalid/"
CASES = {
    "a sliding window": ([all_with("ab"), all_with("bc"), all_with("abc")], [2, 1, 0]),
    "listed twice": ([all_with("aab")], [2]),
    "one guid for all": ([all_with("ab", guid="x"), all_with("cd", guid="x"), all_with("e", guid="x")], [2, 2, 1]),
    "one guid and one link": ([all_with("ab", guid="x", link=HOME), all_with("c", guid="x", link=HOME)], [2, 1]),
    "guids by position": (
        [[e("a", guid="1", date="today")], [e("b", guid="1", date="today"), e("a", guid="2", date="today")]],
        [1, 1],
    ),
    "a recycled guid": ([[e("a", guid="1", date="today")], [e("b", guid="1", date="today")]], [1, 1]),
    "new guids and dates each time": ([[e("a", guid="1", date="9:00")], [e("a", guid="2", date="9:05")]], [1, 0]),
    "new guids and a view counter": ([[e("a", guid="1", html="5 views")], [e("a", guid="2", html="6 views")]], [1, 0]),
    "tracking parameters": (
        [[e("a", guid="", link=f"{HOME}a?utm_source=1")], [e("a", guid="", link=f"{HOME}a?utm_source=2")]],
        [1, 0],
    ),
    "a rewrite": ([all_with("a"), [e("a", title="t", html="h")]], [1, 0]),
    "an update with a new date": (
        [[e("a", html=LONG)], [e("a", title="t", html=LONG + "补充一句更正。", date="d")]],
        [1, 0],
    ),
    "a new slug too": ([[e("a", html=LONG)], [e("a", title="t", link=HOME, html=LONG + "补充一句更正。")]], [1, 0]),
    "a page that is reused, guid and all": ([all_with("a"), [e("a", title="t", html="h", date="d")]], [1, 1]),
    "guids and links by position": (
        [
            [e("0", title="a", html="a", date="")],
            [e("0", title="b", html="b", date=""), e("1", title="a", html="a", date="")],
        ],
        [1, 1],
    ),
    "a bridge that signs each link anew": ([[e(name, title="t", html=LONG)] for name in "ab"], [1, 0]),
    "listed twice under two dates": ([[e("a"), e("a", date="later")]], [1]),
    "a new title and no guid": ([all_with("a", guid=""), all_with("a", guid="", title="t")], [1, 0]),
    "a move to a new domain": ([all_with("a"), all_with("a", guid="new", link="https://new.invalid/a")], [1, 0]),
    "a daily page at one address": (
        [all_with("a", link=HOME, title="Weather"), all_with("b", link=HOME, title="Weather")],
        [1, 1],
    ),
    "a daily page from a template": (
        [[e(name, link=HOME, title="t", html=f"{LONG}今天是星期{name}。")] for name in "ab"],
        [1, 1],
    ),
    "a weekly thread": ([all_with("a", title="Ask", html="Rules"), all_with("b", title="Ask", html="Rules")], [1, 1]),
    "nothing but bodies": ([all_with(names, guid="", link="", title="", date="") for names in ("ab", "bc")], [2, 1]),
}


@pytest.mark.parametrize(("states", "expected"), CASES.values(), ids=CASES)
def test_no_entry_is_lost_or_doubled(states, expected):
    stored, counts = {}, []
    for entries in states:
        marks = [identity.marks_of(entry) for entry in entries]
        marks = [marks[position] for position in identity.distinct(marks)]
        known = identity.recognise(marks, stored)
        counts.append(len(marks) - len(known))
        for position, each in enumerate(marks):
            stored[known.get(position, str(len(stored)))] = each
    assert counts == expected
