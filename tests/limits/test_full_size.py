"""Just under each limit. These take minutes, and run only with FULL_SIZE=1."""

import json
import os
import random
from functools import cache
from pathlib import Path

import pytest

from tests.fakes.model import SUMMARY, completion
from tests.support.oversized import MIB, bomb, workbook
from tests.support.samples import TEASER, entry, page, rss, rule
from tests.support.served import Served

pytestmark = [
    pytest.mark.usefixtures("capped"),
    pytest.mark.skipif(not os.environ.get("FULL_SIZE"), reason="set FULL_SIZE=1"),
]
NEARLY = 15 * MIB - 10_000


@cache
def prose(size, between="</p><p>"):
    """At most `size` bytes, in paragraphs of about 350."""
    pick = random.Random(size)
    words = ["".join(pick.choices("abcdefghilmnoprstu", k=6)) for _ in range(5000)]
    lines = (f"The retry {' '.join(pick.choices(words, k=48))}." for _ in range(size // 346))
    return between.join(lines)[:size]


FEEDS = {
    "entries": lambda site: rss(*(entry(f"a{n}", description=prose(400 + n % 200)) for n in range(20_000))),
    "tags": lambda site: rss(entry("a").replace("</item>", "<x/>" * 499_900 + "</item>")),
    "one-body": lambda site: rss(
        f"<item><title>a</title><description><![CDATA[{prose(NEARLY)}]]></description></item>"
    ),
    "one-line": lambda site: rss(entry("a", description=prose(NEARLY, " "))),
    "one-word": lambda site: rss(entry("a", description="a" * NEARLY)),
    "chinese": lambda site: rss(entry("a", description="任务失败以后从头再跑一遍" * (NEARLY // 36))),
    "page-bytes": lambda site: teaser(site, prose(NEARLY)),
    "page-tags": lambda site: teaser(site, "".join(f"<p>The retry number {n} is safe." for n in range(99_900))),
    "page-depth": lambda site: teaser(site, "<div>" * 99_000 + prose(5000)),
}


def teaser(site, body):
    return rss(entry("retry", link=site.serve("/page", page("retry", body)), description=TEASER))


@pytest.mark.parametrize("name", FEEDS)
def test_a_feed(desk, site, name):
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
    stats = desk.json("run", "--mark-read", "--feeds", site.serve("/feed", FEEDS[name](site)))["stats"]
    assert stats["fetched"] and not stats["sources_failed"] and not stats["summaries_failed"]


def test_refused_pages_do_not_add_up(desk, site):

    links = (entry(f"a{n}", link=site.serve(f"/{n}", bomb), description=TEASER) for n in range(100))
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
    assert desk.json("run", "--feeds", site.serve("/feed", rss(*links)))["stats"]["fetched"] == 100


def test_freshrss_a_model_and_the_rules(desk, freshrss, model):
    freshrss.fill(60, html=prose(499_000))
    model.script = lambda text, body: completion(SUMMARY | {"reason": "a" * (MIB - 2000)})
    terms = [f"term {n}" for n in range(10_000)]
    desk.write(desk.home.context, {"interest_keywords": terms})
    wanted = rule("last", "keep", ("summary.summary", "mentions", {"from_field": "context.interest_keywords"}))
    desk.write(desk.home.rules, [*(rule(term, "drop", ("item.title", "eq", term)) for term in terms[1:]), wanted])
    stats = desk.json("run", "--mark-read", "--limit", 100_000)["stats"]
    assert stats["fetched"] == 60 and not stats["summaries_failed"]


def test_a_list_of_feeds(desk):
    outlines = "".join(f'<outline type="rss" xmlUrl="https://site.invalid/{n}"/>' for n in range(10_000))
    desk.write(Path("all.opml"), f"<opml><body>{outlines}</body></opml>")
    desk.cli("sources", "import", "all.opml")
    assert desk.cli("sources", "export").stdout.count("xmlUrl") == 10_000


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
def test_a_document(desk, name):
    desk.write(Path(name), prose(NEARLY, "<p>" if name == "a.html" else "\n\n"))
    desk.cli("knowledge", "add", name)
    assert desk.search("retry")


def test_imports_and_requests(desk):
    served = Served(desk)
    book = workbook(
        [f"任务 {n}" for n in range(19_999)],
        rows=f'<row r="20001"><c r="A20001"><v>1</v></c><c r="ES20001"><v>1</v></c></row>{" " * 45 * MIB}',
    )
    assert served.call("POST", "/office/import", book)["counts"]["tasks"]["added"] == 20_000
    rows = "".join(f"事项 {n},{'a' * 260}{',' * 498}\n" for n in range(20_000))
    assert served.call("POST", "/office/import", f"任务,备注\n{rows}".encode())["counts"]["tasks"]["added"] == 20_000
    message = json.dumps({"chat_id": "c", "sender_id": "u", "text": "help"}).encode()
    assert served.call("POST", "/office/messages", message.ljust(4 * MIB))["reply"]


@pytest.mark.parametrize("text", ["字", "a", "1", " ,", "[", "@", "立项 ", "吧", "一"])
def test_a_message(bot, feishu, text):
    assert bot.heard(feishu.say("x" + text * (149_000 // len(text)) + "x")).get("text")
