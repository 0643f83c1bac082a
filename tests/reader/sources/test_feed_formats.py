import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from signaldesk.reader.sources.dates import parse_date
from signaldesk.reader.sources.feed_formats import NotAFeed, parse_feed
from tests.support.samples import entry, rss

URL = "https://user:secret@site.invalid/blog/feed.xml"


def parse(text, encoding="utf-8"):
    return parse_feed(text.encode(encoding), URL)


@pytest.mark.parametrize(
    ("declared", "real"),
    [("gb2312", "gbk"), ("utf-8", "gbk"), ("gbk", "utf-8"), ("utf-8", "utf-8-sig"), ("utf-16", "utf-16")],
)
def test_encodings_true_and_false(declared, real):
    assert parse(rss("镕铸知识", encoding=declared), real).entries[0].title == "镕铸知识"


def test_a_bare_ampersand_and_a_control_character_lose_nothing():
    feed = "\n\n" + rss("a", "<item><title>R&D \x08news</title><link>/x?a=1&b=2</link></item>", "c")
    assert [e.title for e in parse(feed).entries] == ["a", "R&D news", "c"]
    assert parse(feed).entries[1].link == "https://site.invalid/x?a=1&b=2"


@pytest.mark.parametrize(
    ("fields", "link"),
    [
        ({"link": "../a"}, "https://site.invalid/a"),
        ({"link": "javascript:alert(1)"}, ""),
        ({"link": None, "guid": "12345"}, ""),
        ({"link": None, "guid": "https://site.invalid/g"}, "https://site.invalid/g"),
    ],
)
def test_links(fields, link):
    assert parse(rss(entry("a", **fields))).entries[0].link == link


@pytest.mark.parametrize(
    ("raw", "title"), [("It&#8217;s <b>new</b>", "It’s new"), ("Vec<T> & <div>", "Vec<T> & <div>")]
)
def test_titles_are_plain_text(raw, title):
    assert parse(rss(entry(raw))).entries[0].title == title


def test_atom_prefers_the_content_to_the_summary():
    feed = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://cdn.invalid/x/"><entry><title>t</title>
    <link href="p"/><updated>2026-03-03T00:00:00Z</updated><summary>short</summary><content>a &lt; b, in full</content>
    </entry></feed>"""
    (read,) = parse(feed).entries
    assert (read.link, read.html, read.date) == (
        "https://cdn.invalid/x/p",
        "<p>a &lt; b, in full</p>",
        "2026-03-03T00:00:00Z",
    )


def test_a_broken_json_entry_costs_only_itself():
    items = [
        {"id": 1, "url": "/a", "content_text": "<b>"},
        "junk",
        {"id": 2, "content_html": 5},
        {"id": 3, "title": "c"},
    ]
    document = parse(json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items}))
    assert [(e.link, e.html) for e in document.entries] == [("https://site.invalid/a", "<p>&lt;b&gt;</p>"), ("", "")]
    assert document.unreadable == 2


@pytest.mark.parametrize(
    "text", ["", "<html><body>Log in</body></html>", '{"error": 1}', "{", '<rss version="2.0"><channel><title>']
)
def test_what_is_not_a_feed(text):
    with pytest.raises(NotAFeed):
        parse(text)


@pytest.mark.parametrize(
    "raw",
    [
        "Tue, 03 Mar 2026 07:00:00 GMT",
        "mar, 3 mar 2026 07:00:00 -0000",
        "Tue, 03 Mar 2026 15:00:00 GMT+8",
        "Tue, 03 Mar 2026 15:00:00 CST",
        "Tue, Mar 3 2026 03:00:00 PM",
        "星期二, 03 三月 2026 15:00:00 +0800",
        "2026-03-03T07:00:00.000Z",
        "2026-03-03 15:00",
        "2026/3/3 15:00:00",
        "2026年3月3日 下午3:00",
        "1772521200000",
    ],
)
def test_one_moment_in_many_spellings(raw):
    assert parse_date(raw, ZoneInfo("Asia/Shanghai"), chinese=True) == datetime(2026, 3, 3, 7, tzinfo=UTC)


@pytest.mark.parametrize(
    "raw", ["", "soon", "0000-00-00 00:00:00", "Thu, 01 Jan 1970 00:00:00 GMT", "0001-01-01T00:00:00+08:00"]
)
def test_no_date(raw):
    assert parse_date(raw, UTC) is None


def test_a_character_cut_in_half_garbles_nothing_else():
    data = rss("标题", entry("b", description="摘要@")).encode().replace(b"@", "少".encode()[:2] + b"...")
    assert [e.title for e in parse_feed(data, URL).entries] == ["标题", "b"]


def test_a_cut_gbk_character_garbles_nothing_else():
    data = rss("标题", entry("b", description="摘要@"), encoding="gb2312").encode("gbk").replace(b"@", b"\xc9 ")
    assert [e.title for e in parse_feed(data, URL).entries] == ["标题", "b"]


@pytest.mark.parametrize(
    "broken", ["text <!-- more", "<![CDATA[text", "&#55357;&#56832;", "&#xD83D;", "&#99999999;", "<b>"]
)
def test_a_malformed_entry_takes_no_neighbour_with_it(broken):
    later = "<item><title>c</title><description><![CDATA[<p>c</p>]]></description></item>"
    document = parse(rss("a", f"<item><title>b</title><description>{broken}</description></item>", later, "d"))
    assert {"a", "c", "d"} <= {e.title for e in document.entries}
    assert len(document.entries) + document.unreadable == 4


def test_half_an_entry_waits_to_arrive_whole():
    document = parse(rss("a", "b")[:-200])
    assert ([e.title for e in document.entries], document.unreadable) == (["a"], 1)


def test_a_link_does_not_inherit_the_feeds_token():
    assert "secret" not in parse_feed(rss(entry("a", link="#a")).encode(), URL + "?token=secret").entries[0].link
