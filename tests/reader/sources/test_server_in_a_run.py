import pytest
from aiohttp import web

from tests.fakes.greader import PASSWORD, FakeGReader
from tests.support.samples import article_html, entry, rss


def refuse(status):
    return lambda: web.Response(status=status)


@pytest.mark.usefixtures("each_database")
def test_only_consumed_items_are_marked_and_none_returns(desk, server):
    server.page_size = 7
    titles = server.fill(21)
    assert desk.run().titles == server.unread == titles
    first = desk.consume(limit=18)
    assert (first.titles, first.status.stats.left_behind, server.unread) == (titles[3:], 3, titles[:3])
    assert desk.consume().titles == titles[:3]
    assert desk.consume().titles == server.unread == []
    assert desk.consume(include_read=True).titles == titles
    assert server.unread == []


def test_a_backlog_is_shared_among_feeds_without_being_downloaded(desk, server):
    server.add("quiet", feed=2)
    server.fill(200)
    result = desk.run(limit=3)
    assert (result.titles, result.status.stats.left_behind) == (["a198", "a199", "quiet"], 198)
    assert server.contents_sent == 3


def test_items_that_outgrow_memory_come_back_whole(desk, freshrss, site, monkeypatch):
    monkeypatch.setattr("signaldesk.reader.sources.spool._IN_MEMORY", 100)
    titles = freshrss.fill(3)
    desk.subscribe(site.serve("/x", rss("x")), site.serve("/y", rss("y")))
    assert sorted(desk.consume().titles) == [*titles, "x", "y"]
    assert [hit.title for hit in desk.search("a001")] == ["a001"]


def test_folder_and_since(desk, server):
    server.add("old", feed=1, folder="Dev/Ops", published=1_600_000_000)
    server.add("new", feed=1, published=1_780_000_000)
    server.add("elsewhere", feed=2, published=1_780_000_000)
    assert desk.run(folder="dev/ops", since="2026-01-01").titles == ["new"]
    assert desk.run(folder="nowhere").status.status == "failed"


def test_titles_and_missing_links(desk, server):
    server.add("Vec<T> & co", url="", html="<p>短。</p>")
    (item,) = desk.run().report.items
    assert (item.title, item.fetch_error) == ("Vec<T> & co", None)


def test_a_lost_answer_does_not_flip_items_back(desk, server):
    server.fill(3)
    server.after["edit-tag"] = refuse(502)
    assert desk.consume().status.status == "success"
    assert (server.unread, server.requests.count("edit-tag")) == ([], 1)


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("completed_by", ["resuming", "the next run"])
def test_unconfirmed_marking_is_partial_until_completed(desk, server, completed_by):
    titles = server.fill(3)
    server.before["edit-tag"] = lambda: web.Response(text="OK")
    partial = desk.consume()
    assert (partial.status.status, partial.titles, server.unread) == ("partial", titles, titles)
    assert desk.run().titles == []
    server.before.clear()
    if completed_by == "resuming":
        desk.resume(partial)
    else:
        later = desk.consume()
        assert (later.titles, later.report.completed_runs) == ([], [partial.status.run_id])
    finished = desk.result(partial.status.run_id)
    assert (finished.status.status, finished.payload, server.unread) == ("success", partial.payload, [])


def test_a_reinstalled_miniflux_that_counts_from_one_again_loses_nothing(desk):
    with FakeGReader("miniflux") as server:
        desk.configure(server)
        server.add("before")
        desk.consume()
        server.entries.clear()
        server.fill(2)
        assert (desk.consume(limit=1).titles, server.unread) == (["a001"], ["a000"])


def test_items_deleted_after_the_listing_are_passed_over(desk, server):
    server.fill(2)
    server.before["stream/items/contents"] = server.entries.clear
    assert desk.consume().titles == []


@pytest.mark.parametrize(
    ("fault", "remedy"),
    [
        ("password", "API password"),
        ("address", "/api/greader.php"),
        ("disabled", "API is off"),
        ("down", "nothing accepts"),
    ],
)
def test_an_unusable_server_fails_the_run_with_the_remedy(desk, freshrss, site, fault, remedy):
    desk.subscribe(site.serve("/feed", rss("a")))
    {
        "password": lambda: desk.configure(FRESHRSS_API_PASSWORD=PASSWORD + "x"),
        "address": lambda: desk.configure(FRESHRSS_API_BASE_URL=freshrss.url),
        "disabled": lambda: freshrss.before.update({"accounts/ClientLogin": refuse(503)}),
        "down": freshrss.stop,
    }[fault]()
    status = desk.consume().status
    assert (status.status, status.recovery.resumable) == ("failed", True)
    assert remedy in status.error_summary
    assert PASSWORD not in status.error_summary


@pytest.mark.usefixtures("each_database")
def test_a_run_reads_both_kinds_and_delivers_an_article_once(desk, freshrss, site):
    day = "2023-11-14T20:00:00Z"
    freshrss.add("server only")
    freshrss.add("both", url="https://site.invalid/both?utm_source=rss")
    desk.subscribe(
        site.serve(
            "/feed",
            rss(entry("feed only", pubDate=day), entry("both", pubDate=day, description=article_html("both") * 2)),
        )
    )
    result = desk.consume()
    assert result.titles == ["both", "feed only", "server only"]
    assert [other.source_name for other in result.candidate("both").also_reported_by] == ["Feed 1"]
    freshrss.add("feed only")
    assert desk.consume().outcomes == {"feed only": "duplicate"}
    assert freshrss.unread == []


def test_an_item_that_crashes_the_server_costs_only_itself(desk, freshrss):
    titles = freshrss.fill(3)
    freshrss.add("poison").crashes = True
    result = desk.consume()
    assert (result.titles, result.report.sources[0].unreadable_entries, freshrss.unread) == (titles, 1, ["poison"])
