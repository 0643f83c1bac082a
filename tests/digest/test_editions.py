import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest

from signaldesk.core.errors import InputError
from signaldesk.digest.editions import store
from signaldesk.digest.results import Which
from signaldesk.terms import store as terms
from signaldesk.terms.rising import rising
from signaldesk.terms.vocabulary import Vocabulary
from tests.fakes.model import SUMMARY, completion
from tests.support.newsroom import body
from tests.support.samples import entry, rss


def statuses(result):
    return {delivery.destination: delivery.status for delivery in result.deliveries}


def test_numbers_follow_the_reading_order_and_run_on_through_the_day(each_database, room):
    page = room.hugo()
    room.consume("r1", "t1")
    room.consume("m1")
    first = room.publish()
    assert (first.edition_id, first.is_new, first.kept, first.review) == (1, True, 2, 1)
    assert room.numbers() == {1: "m1", 2: "t1", 3: "r1"}
    assert room.edition().usage.calls == 3
    room.consume("m2", "t2", include_read=True)
    room.config(sections=["工具实践"])
    assert room.numbers(next=True) == {4: "t2", 5: "m2"}
    assert statuses(room.publish()) == {"hugo": "sent", "webhook": "sent"}
    assert room.numbers() == {4: "t2", 5: "m2"}
    assert [title in page() for title in ("1. [m1]", "5. [m2]", "r1")] == [True, True, False]
    room.sql("UPDATE editions SET date = '2020-01-01'")
    room.consume("m3")
    room.publish()
    assert room.numbers() == {1: "m3"}
    with room.app.db.reading() as conn:
        carried = [(row.edition_id, row.destination) for row in store.sends(conn)]
    assert carried == [(edition, name) for edition in (1, 2, 3) for name in ("hugo", "webhook")]


def test_publishers_at_once_make_one_edition(each_database, room):
    room.consume("m1", "m2")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: room.app.digest.publish(), range(4)))
    assert sorted((result.edition_id, result.is_new) for result in results) == [(1, False)] * 3 + [(1, True)]
    room.publish()
    assert len(room.posts) == 1


def test_with_nothing_new_the_last_editions_sends_are_finished(room):
    assert room.publish().edition_id is None
    room.consume("m1")
    room.receiver.script = [403, 403]
    assert "403" in room.desk.json("digest", "publish", code=1)["deliveries"][0]["error"]
    page = room.hugo()
    assert "publish again" in room.desk.cli("digest", "publish", code=3).stderr
    assert "m1" in page()
    room.consume()
    assert "No new edition. Edition 1" in room.desk.cli("digest", "publish").stdout
    room.publish()
    assert [edition["id"] for edition in room.editions] == [1] * 3  # of which two were refused


def test_a_public_destination_waits_for_approval(room):
    page = room.hugo()
    room.config(approval=True)
    for title in ("m1", "m2", "m3"):
        room.consume(title)
        held = room.publish()
    assert (statuses(held), held.awaiting_approval, page()) == ({"webhook": "sent"}, [1, 2, 3], "")
    assert "--approve --edition 3" in room.desk.cli("digest", "publish").stderr
    room.consume("m4")
    assert room.publish(approve=True, edition_id=2).awaiting_approval == [1, 3]
    assert [title in page() for title in ("m1", "m2", "m3", "m4")] == [False, True, False, False]
    assert room.publish(approve=True).awaiting_approval == []
    assert all(title in page() for title in ("m1", "m2", "m3", "m4"))
    assert len(room.posts) == 4


def test_an_edition_of_only_review_items_has_nothing_public(room):
    page = room.hugo()
    room.config(approval=True)
    room.consume("r1")
    result = room.publish()
    assert (statuses(result), result.awaiting_approval, result.files, page()) == ({"webhook": "sent"}, [], [], "")


def test_reports_of_one_event_are_one_story_across_runs_but_a_report_under_review_stays_apart(room):
    told = {
        "summary": "Acme released its Falcon database engine on Monday, with columnar storage and a faster planner.",
        "keywords": ["Acme", "Falcon", "columnar storage"],
        "highlights": ["Falcon has columnar storage"],
    }
    room.model.script = lambda text, _: completion(SUMMARY | told | {"category": "资讯" if "now" in text else "方法论"})
    for feed, title in enumerate(("Acme releases Falcon 3", "Falcon 3 released by Acme", "Acme now releases Falcon 3")):
        room.freshrss.add(title, feed=feed + 1, url=f"https://{feed}.invalid/a", html=body(title))
        room.consume()
    room.publish()
    edition = room.edition()
    assert [len(story.also_reported_by) for story in edition.kept + edition.review] == [1, 0]
    room.consume(include_read=True)
    assert not room.publish().is_new


def test_the_first_edition_leaves_out_months_of_old_runs_and_later_ones_leave_out_none(room):
    old = room.consume("m-old")
    room.sql("UPDATE runs SET payload_at = payload_at - 90 * 86400")
    room.consume("m1")
    assert (room.publish().runs_left_out, room.numbers()) == (1, {1: "m1"})
    assert room.numbers(run_id=old) == {1: "m-old"}
    room.consume("m2")
    room.sql("UPDATE runs SET payload_at = payload_at - 30 * 86400")
    room.consume("m3")
    assert room.publish().kept == 2


def test_failing_sources_are_told_without_their_addresses(room, site):
    room.desk.subscribe(site.url + "/u/hunter2/feed?k=hunter2")
    room.consume()
    nothing = room.publish()
    assert (nothing.edition_id, nothing.sources_failed) == (None, 1)
    room.desk.subscribe(site.serve("/u/hunter2/untitled", rss(entry("m1", description=body("m1")), title="")))
    room.consume()
    result = room.publish()
    assert [source.name for source in room.edition().failing_sources] == [site.url.removeprefix("http://")]
    assert "hunter2" not in json.dumps(room.posts) + nothing.model_dump_json() + result.model_dump_json()
    assert room.edition("public").failing_sources == []


def test_rising_terms_are_those_whose_share_grew(desk):
    def day(conn, date, *keywords):
        articles = [terms.Keywords(f"{date}{n}", "", words.split()) for n, words in enumerate(keywords)]
        terms.record(conn, Vocabulary(), date, articles)

    with desk.app.db.writing() as conn:
        day(conn, "2026-03-01", "AI", "AI", "x")
        assert rising(conn, "2026-03-01") == []
        day(conn, "2026-03-02", *["AI Rust"] * 3, *["AI"] * 5, "once")
        assert rising(conn, "2026-03-02") == [("Rust", 3)]


def test_files_are_public_come_back_and_never_replace_the_users(room):
    room.consume("m1", "r1")
    markdown, page, feed = map(Path, room.publish().files)
    assert all("m1" in (text := path.read_text("utf-8")) and "r1" not in text for path in (markdown, page, feed))
    markdown.write_bytes(edited := markdown.read_bytes().replace(b"m1", b"mine"))
    assert "left alone" in room.desk.cli("digest", "publish", code=3).stderr
    page.unlink()
    room.consume("m2")
    assert room.publish().warnings == []
    assert (markdown.read_bytes(), page.exists()) == (edited, True)
    assert len(ElementTree.parse(feed).findall("{*}entry")) == 2


def test_showing_a_preview_the_next_edition_and_a_published_one(room):
    room.add("m1")
    preview = room.desk.run().status.run_id
    assert "1. [m1]" in room.desk.cli("digest", "show", "--run", preview).stdout
    assert room.publish().edition_id is None
    first = room.consume()
    assert (room.edition().id, room.numbers()) == (None, {1: "m1"})
    room.publish()
    second = room.consume("m2")
    assert room.numbers(run_id=second) == {2: "m2"}
    assert "Newer stories wait" in room.desk.cli("digest", "show").stderr
    date = room.publish().date
    assert [room.edition(**which).id for which in ({"run_id": first}, {"edition_id": 1}, {"date": date})] == [1, 1, 2]
    room.desk.cli("digest", "show", "--form", "Public", "--output", "digest.html")
    assert Path("digest.html").read_text("utf-8").lower().startswith("<!doctype html>")
    assert "The latest is edition 2" in room.desk.cli("digest", "show", "--date", "2020/1/2", code=2).stderr
    assert "only one of" in room.desk.cli("digest", "show", "--next", "--edition", 1, code=2).stderr


@pytest.mark.parametrize("format", ["markdown", "html", "atom", "json"])
def test_pages_end_between_stories_and_hold_each_once(room, format):
    titles = [f"{kind}{n:03d}x" for kind in "mr" for n in range(20)]
    room.consume(*titles)
    for feed in range(2, 25):  # a story that no page can hold with all its links
        room.freshrss.add(
            "m-wide",
            feed=feed,
            url=f"https://site.invalid/w?utm_term={str(feed) * 900}",
            html=body("w"),
            published=1_700_000_000,
        )
    room.consume()
    room.publish()
    pages, cursor = [], None
    while not pages or cursor:
        page = room.app.digest.page(Which(), "internal", format, cursor)
        pages.append(page.model_dump_json(indent=2))
        cursor = page.next_cursor
    assert len(pages) > 1 and max(map(len, pages)) < 15_000
    assert {sum(title in page for page in pages) for title in (*titles, "m-wide")} == {1}
    stale = json.loads(pages[0])["next_cursor"]
    room.consume("m-later")
    room.publish()
    with pytest.raises(InputError, match="Start again"):
        room.app.digest.page(Which(), "internal", format, stale)


def test_a_muted_source_is_not_named_beside_the_story_that_it_copies(room):
    mute = {"conditions_all": [{"field": "item.url", "op": "contains", "value": "intranet"}], "stop_on_match": True}
    rules = [{"rule_id": "mute", **mute, "action": {"decision": "drop", "priority": 9}}]
    room.desk.write(room.desk.home.rules, [*rules, {"rule_id": "all", "action": {"decision": "keep"}}])
    for feed, host in enumerate(("open", "intranet", "mirror"), 1):
        room.freshrss.add("m1", feed=feed, url=f"https://{host}.invalid/1", html=body("m1"))
    room.consume()
    room.publish()
    (story,) = room.edition("public").kept
    assert {story.url, *(other.url for other in story.also_reported_by)} == {
        "https://open.invalid/1",
        "https://mirror.invalid/1",
    }


def test_an_earlier_edition_that_did_not_arrive_stays_in_view(room):
    room.receiver.script = [400]
    for title in ("m1", "m2"):
        room.consume(title)
        result = room.publish()
    assert result.unsent == [1] and statuses(room.publish(edition_id=1)) == {"webhook": "sent"}
    assert room.publish().unsent == []
