"""What feeds, pages, FreshRSS and models send."""

import json

import pytest
from aiohttp import web

from signaldesk.clients import greader
from tests.fakes.model import SUMMARY, completion
from tests.support.oversized import DEEP, MIB, NESTED, UNSTORABLE, bomb, endless
from tests.support.samples import TEASER, article_html, entry, page, rss

pytestmark = pytest.mark.usefixtures("capped")
LAUGHS = '<!ENTITY e0 "ha">\n' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">\n' for n in range(10))


def raw(title, more):
    return entry(title).replace("</item>", f"{more}</item>")


def declaring(entities, title, used):
    return rss(raw(title, f"<comments>{used}</comments>")).replace("?>", f"?>\n<!DOCTYPE rss [\n{entities}]>\n", 1)


@pytest.mark.parametrize("each_database", ["postgresql"], indirect=True)  # the stricter one
def test_a_bad_feed_page_or_reply_costs_only_itself(desk, site, model, each_database):
    refused_feeds = {
        "endless": (endless, "limit of 15 MiB"),
        "bomb": (bomb, "limit of 15 MiB"),
        "entries": (rss("<item/>" * 20_001), "entries than the limit of 20,000"),
        "tags": (rss(raw("x", "<x/>" * 500_000)), "tags than the limit of 500,000"),
        "attributes": (rss(raw("x", "<x" + "".join(f' a{n}=""' for n in range(DEEP)) + "/>")), "limit of 100"),
        "json-entries": (json.dumps({"items": [1] * 20_001}), "limit of 20,000"),
        "json-brackets": ('{"items":[' + "{}," * 500_000, "limit of 500,000"),
        "json-deep": (f'{{"items":{NESTED}}}', "nested too deeply"),
        "opml": ("<opml>" + "<outline>" * DEEP, "limit of 100,000"),
        "opml-feeds": ("<opml>" + '<outline xmlUrl="a"/>' * 10_001, "limit of 10,000"),
    }
    read_feeds = {
        "laughs": declaring(LAUGHS, "laughs", "&e10;"),
        "repeated": declaring(f'<!ENTITY e "{"x" * MIB}">\n', "repeated", "&e;" * 2000),
        "blank-lines": rss("blank-lines").replace("?>", "?>" + "\n" * MIB, 1),
        "keywords": rss(raw("keywords", f"<tags>{','.join(map(str, range(DEEP)))}</tags>")),
        "abc": json.dumps({"items": [{"id": UNSTORABLE, "title": UNSTORABLE, "content_html": article_html("\0")}]}),
    }
    pages = {
        "endless-page": (endless, "limit of 15 MiB"),
        "bomb-page": (bomb, "limit of 15 MiB"),
        "deep-page": (page("deep", "<div>" * DEEP), "tags than the limit of 100,000"),
    }
    replies = {
        "bomb-reply": (bomb, "limit of 1 MiB"),
        "deep-reply": (lambda: completion('{"summary":' + NESTED), "too long to repair"),
        "deep-answer": (lambda: web.Response(text=NESTED), "not a chat completion"),
    }
    odd = json.loads(completion(json.dumps(SUMMARY | {"summary": UNSTORABLE, "topics": [UNSTORABLE]})).text)
    odd["usage"] = {"prompt_tokens": 10**30, "completion_tokens": -1}
    scripted = {title: reply for title, (reply, _) in replies.items()} | {"odd-reply": lambda: web.json_response(odd)}
    model.script = lambda text, body: next((reply() for title, reply in scripted.items() if title in text), None)
    mixed = rss(
        *(entry(title, link=site.serve(f"/{title}", body), description=TEASER) for title, (body, _) in pages.items()),
        *scripted,
        entry("deep-body", description="<div>" * DEEP + "<a href=x>"),
        "good",
    )
    feeds = {name: body for name, (body, _) in refused_feeds.items()} | read_feeds | {"mixed": mixed}
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
    given = [word for name, body in feeds.items() for word in ("--feeds", site.serve(f"/{name}", body))]
    result = desk.result(desk.json("run", "--mark-read", "--max-retries", 0, *given)["run_id"])

    errors = {source.url.rpartition("/")[2]: source.error for source in result.report.sources if source.error}
    assert errors.keys() == refused_feeds.keys()
    for name, (_, words) in refused_feeds.items():
        assert words in errors[name]
    items = {item.title: item for item in result.report.items}
    for title, (_, words) in (pages | replies | {"deep-body": (None, "limit of 100,000")}).items():
        assert words in items[title].model_dump_json()
    assert {items[title].outcome for title in (*read_feeds, "odd-reply", "good")} <= {"keep", "duplicate"}
    assert result.candidate("odd-reply").summary == "abc"


def test_a_bad_answer_from_freshrss_consumes_nothing(desk, freshrss):
    titles = freshrss.fill(2)
    freshrss.before["stream/items/ids"] = bomb
    assert "limit of 32 MiB" in desk.json("run", "--mark-read", code=1)["error_summary"]
    freshrss.before["stream/items/ids"] = lambda: web.Response(text=NESTED)
    assert "unreadable answer" in desk.consume().status.error_summary and freshrss.unread == titles


def test_freshrss_is_asked_for_less_when_its_answer_is_too_large(desk, freshrss, monkeypatch):
    monkeypatch.setattr(greader, "_MAX_ANSWER_BYTES", 10_000)
    titles = freshrss.fill(12)
    freshrss.add("huge", html="x" * 10_000)
    assert sorted(desk.consume().outcomes) == titles and freshrss.unread == ["huge"]


def test_a_listing_does_not_go_on_for_ever(desk, freshrss, monkeypatch):
    monkeypatch.setattr(greader, "_MOST_IDS", 4)
    freshrss.page_size = 2
    freshrss.fill(7)
    assert "limit of 4" in desk.run().status.error_summary
