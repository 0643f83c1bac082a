import json
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path

import pytest
from aiohttp import web

from signaldesk.core.errors import InputError
from signaldesk.reader.sources import subscriptions
from signaldesk.reader.sources.refresh import backoff
from signaldesk.reader.sources.store import feeds
from tests.support.samples import article_html, entry, rss, rule

pytestmark = pytest.mark.usefixtures("each_database")


def dated(title, day):
    return entry(title, pubDate=f"2026-03-{day:02d}T00:00:00Z")


def test_a_preview_and_a_304_hide_nothing(desk, site):
    desk.subscribe(site.serve("/feed", rss("a", "b")))
    assert desk.run().titles == desk.consume().titles == ["a", "b"]
    assert site.statuses == [200, 304]
    assert desk.consume().titles == []
    assert desk.consume(include_read=True).titles == ["a", "b"]


def test_an_entry_that_left_the_feed_is_still_delivered_and_an_edit_is_not_news(desk, site):
    desk.subscribe(site.serve("/feed", rss(dated("new", 2), dated("old", 1))))
    first = desk.consume(limit=1)
    assert (first.titles, first.status.stats.left_behind) == (["new"], 1)
    site.serve(
        "/feed", rss(entry("new", guid="changed", pubDate="2026-03-02T00:00:00Z", description=article_html("edit")))
    )
    assert desk.consume().titles == ["old"]


def test_a_busy_feed_starves_no_other(desk, site):
    desk.subscribe(site.serve("/busy", rss(*(dated(f"busy{day}", day) for day in range(10, 30)))))
    desk.subscribe(site.serve("/quiet", rss(dated("quiet", 2))), site.serve("/rare", rss(dated("rare", 1))))
    assert desk.run(limit=4).titles == ["busy28", "busy29", "quiet", "rare"]
    assert [desk.consume(limit=1).titles for _ in range(4)] == [["busy29"], ["quiet"], ["rare"], ["busy28"]]


def test_a_broken_feed_costs_only_itself_and_then_rests(desk, site):
    desk.subscribe(site.serve("/good", rss("a", "<item></item>")), site.serve("/bad", 500) + "?token=secret")
    result = desk.run()
    assert (result.status.status, result.titles, result.status.stats.sources_failed) == ("success", ["a"], 1)
    assert [(source.error, source.unreadable_entries) for source in result.report.sources] == [
        ("HTTP 500", 0),
        (None, 1),
    ]
    assert "secret" not in result.report.model_dump_json()
    desk.run()
    assert desk.run().report.sources[0].status == "backing_off"
    assert site.hits("/bad") == 2


def test_retry_after_is_obeyed_at_once(desk, site, other_site):
    throttle = site.serve("/feed", lambda request: web.Response(status=429, headers={"Retry-After": "600"}))
    desk.subscribe(throttle, other_site.serve("/feed", rss("a")))
    desk.run()
    desk.run()
    assert site.hits("/feed") == 1


def test_waits_grow_but_never_skip_a_daily_run():
    assert [backoff(failures, None) for failures in (1, 2, 3)] == [0, 600, 1200]
    assert backoff(10_000, 10**9) < 24 * 3600


def test_when_every_feed_fails_the_run_fails_and_can_resume(desk, site):
    desk.subscribe(site.serve("/feed", "<html>Sign in to the Wi-Fi</html>"))
    desk.consume()
    failed = desk.consume()
    assert (failed.status.status, failed.status.recovery.resume_from_stage) == ("failed", "fetch_feed")
    site.serve("/feed", rss("a"))
    assert desk.resume(failed).titles == ["a"]


def test_since_and_folder(desk, site):
    today = entry("today", pubDate=format_datetime(datetime.now(UTC)))
    desk.subscribe(site.serve("/tech", rss(today, "undated", dated("old", 1))), folder="Tech/Web")
    desk.subscribe(site.serve("/other", rss("other")))
    assert desk.run(since="24h", folder="tech").titles == ["today", "undated"]
    assert "Did you mean 'Tech/Web'" in desk.run(folder="teck/web").status.error_summary
    with pytest.raises(InputError, match="year first"):
        desk.run(since="03/04/2026")


def test_given_feeds_replace_the_configured_sources(desk, site, other_site, freshrss, tmp_path):
    desk.subscribe(site.serve("/subscribed", rss("subscribed")))
    (tmp_path / "local.xml").write_text(rss("local"), encoding="utf-8")
    urls = [
        site.serve("/listed", rss("listed")),
        other_site.serve("/feed", rss("private")),
        (tmp_path / "local.xml").as_uri(),
    ]
    listing = site.serve(
        "/list", "<opml><body>" + "".join(f'<outline text="x" xmlUrl="{url}"/>' for url in urls) + "</body></opml>"
    )
    assert desk.run(feeds=[listing]).titles == ["listed"]
    assert desk.run(feeds=["local.xml", listing]).titles == ["listed", "local"]
    assert other_site.requests == freshrss.requests == []


def test_relative_links_in_a_body_are_made_absolute(desk, site):
    body = article_html("a") + '<a href="../b">next</a> <a href=" javascript:x()">bad</a>'
    desk.subscribe(site.serve("/feed", rss(entry("a", link="/posts/a", description=body))))
    saved = json.loads(Path(desk.run().candidate("a").extracted_path).read_bytes())
    assert f"[next]({site.url}/b)" in saved["article"]["markdown"]
    assert "javascript" not in saved["article"]["markdown"]


def test_a_host_that_allows_a_few_requests_a_run_is_read_in_turns(desk, site):
    today = []

    def rationed(request):
        today.append(request)
        if len(today) > 8:
            return web.Response(status=429, headers={"Retry-After": "60"})
        return rss(request.path)

    desk.subscribe(*(site.serve(f"/{n}", rationed) for n in range(20)))
    for _ in range(3):
        titles = desk.run().titles
        today.clear()
        with desk.app.db.writing() as conn:  # a day passes
            conn.execute(feeds.update().values(retry_at=None))
    assert len(titles) == 20


def test_each_edition_of_a_recurring_post_in_two_feeds_comes_once(desk, site):
    for day in (1, 2, 3):
        edition = entry(
            "Daily",
            guid=str(day),
            pubDate=f"2026-03-0{day}",
            description=article_html(f"day {day}").replace("。", f"{day}。"),
        )
        desk.subscribe(site.serve("/one", rss(edition)), site.serve("/two", rss(edition)))
        assert desk.consume().titles == ["Daily"]


def test_muting_a_source_does_not_hide_another_sources_copy(desk, site):
    desk.write(desk.home.rules, [rule("mute", "drop", ("item.source_name", "eq", "Planet"))])
    desk.subscribe(
        site.serve("/planet", rss(dated("a", 1), dated("b", 1), title="Planet")),
        site.serve("/blog", rss(dated("a", 1))),
    )
    assert desk.consume().titles == ["a"]
    site.serve("/blog", rss(dated("b", 1)))
    assert desk.consume().titles == ["b"]


@pytest.mark.parametrize("mistyped", ["http://[site.invalid/feed", "https://site.invalid：8080/feed"])
def test_a_mistyped_address_fails_alone_and_can_be_removed(desk, site, mistyped):
    desk.subscribe(site.serve("/feed", rss("one")), mistyped)
    result = desk.run()
    assert (result.titles, result.status.stats.sources_failed) == (["one"], 1)
    assert subscriptions.remove(desk.app.db, mistyped).last_error
