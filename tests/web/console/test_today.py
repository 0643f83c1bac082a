from concurrent.futures import ThreadPoolExecutor

import pytest

from signaldesk.digest.schedule import store as schedule
from signaldesk.reader.feedback import feedback
from tests.fakes.model import error
from tests.support.console import Web
from tests.support.desk import eventually
from tests.support.samples import rss


def opinions(desk):
    with desk.app.db.reading() as conn:
        return {row.title: row.kind for row in conn.execute(feedback.select())}


def test_triage_by_keyboard(desk, room, web, browser):
    room.consume("m1", "m2", "m3", "m4"), room.publish(), web.start_worker()
    titles, tab = room.numbers(), browser.open("/ui")
    press = tab.keyboard.press
    press("d")
    assert tab.get_attribute(".current", "id") == "story-1" and not opinions(desk)

    press("p"), press("d"), press("j")  # quicker than the server
    tab.wait_for_selector("#story-4.current")
    assert opinions(desk) == {titles[1]: "pick", titles[2]: "dismiss"}
    press("z")
    tab.wait_for_selector("#story-2.current:not(.dismiss)")
    press("o")
    tab.wait_for_selector("#story-1 >> text=Read the note")
    assert "keep-worth-keeping-method" in tab.inner_text(".current details[open]")

    press("Control+d"), press("Alt+d")
    tab.dispatch_event("body", "keydown", {"key": "d", "isComposing": True})
    tab.dispatch_event("body", "keydown", {"key": "d", "repeat": True})
    press("?"), press("d")
    assert "Open the original" in tab.inner_text("dialog")
    tab.click("dialog >> text=Off")
    tab.wait_for_selector("html[data-keys=off]")
    press("j"), press("d")
    assert not tab.query_selector(".current") and opinions(desk) == {titles[1]: "pick"}
    tab.click("text=Read the note")
    assert "重试的前提是幂等" in tab.inner_text(".note >> nth=1")


def test_without_scripts_an_action_keeps_the_place(desk, room, web, browser):
    room.consume("r1", "r2"), room.publish()
    tab = browser.open("/ui?queue=review", java_script_enabled=False)
    tab.click("#story-2 >> text=Dismiss")
    assert tab.url.endswith("/ui?queue=review#story-2") and len(opinions(desk)) == 1
    tab.click("#flash >> text=Undo")
    assert "Took back" in tab.inner_text("#flash") and not opinions(desk)


@pytest.mark.usefixtures("each_database")
def test_a_days_editions_are_one_list_and_earlier_days_open(room, web):
    room.consume("m0"), room.publish()
    room.sql("UPDATE editions SET date = '2026-03-01'")
    room.consume("m1", "t1", "r1"), room.publish(), room.consume("m2"), room.publish()
    page = web.get("/ui")
    assert page.texts(".stories h2, .stories h3") == ["Methods", "m1", "m2", "Tools and workflows", "t1"]
    assert page.texts(".number") == ["1", "4", "2"] and page.texts("#about .badge") == ["Webhook · sent"] * 2
    assert "Rule priority" in page.text and web.get("/ui?queue=review").texts(".story h3") == ["r1"]
    assert web.get(page.select("[data-key=h]")[0].attrs["href"]).texts(".story h3") == ["m0"]
    assert web.get("/ui/today/days").texts("td.num") == ["2", "3", "1", "1"]
    assert "Writing the note" in page.submit("/ui/today/pick", within="#story-4").texts("#story-4")[0]
    assert "no edition" in web.get("/ui?date=2020-01-01", 404).text
    web.get("/ui?date=soon", 404), web.get("/ui/today/notes/2026-03-01/1", 404)


@pytest.mark.usefixtures("each_database")
def test_nothing_is_sent_but_by_a_button_that_names_the_place(room, web):
    room.add("m1"), room.desk.run()
    page = web.get("/ui")
    assert "preview run" in page.text and page.texts(".story h3") == ["m1"] and "/publish" not in page.html

    room.consume("r1")
    page = web.get("/ui")
    assert "Publish and send to Webhook" in page.text and not page.select(".verdict") and not room.posts
    site = room.hugo()
    assert "destinations have changed" in page.submit("/ui/today/publish", status=422).error and not room.posts

    room.config(approval=True)
    stale, page = web.get("/ui"), web.get("/ui").submit("/ui/today/publish")
    eventually(lambda: room.editions)
    assert "waits for approval" in page.text and not site()
    assert "No story waits" in stale.submit("/ui/today/publish").flash
    assert "waits for approval" not in page.submit("/ui/today/approve").text
    assert "m1" in eventually(site) and len(room.editions) == 1

    room.consume("m2", include_read=True)
    assert "1 new story waits" in web.get("/ui").text and web.get("/ui/today/next").texts(".story h3") == ["m2"]


def test_a_failed_note_says_why_and_can_be_tried_again(room, web):
    room.consume("m1"), room.publish(), web.start_worker()
    room.model.script = lambda text, request: error(401, "no")
    web.get("/ui").submit("/ui/today/pick")
    eventually(lambda: "The note was not written" in web.get("/ui").text)
    room.model.script = lambda text, request: None
    note = f"/ui/today/notes/{room.edition().date}/1"
    web.get(note).submit("/ui/today/pick")
    eventually(lambda: "Core conclusion" in web.get(note).text)


def test_the_last_mornings_trouble_is_shown_even_with_no_run(desk, web):
    with desk.app.db.writing() as conn:
        schedule.add(conn, started_at=1e9, waits=[], error="No source answers.")
    assert "定时日报出了问题：No source answers." in web.get("/ui").text


def test_fetching_on_two_servers_starts_one_run(desk, web, site):
    desk.subscribe(site.serve("/feed", rss("one")))
    with Web(desk) as other:
        pages = [server.get("/ui") for server in (web, other)]
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda page: page.submit("/ui/today/fetch"), pages))
    assert len(desk.app.runs.latest(None, 5).runs) == 1


def test_a_feeds_text_stays_text(room, web):
    room.consume("m1"), room.publish()
    room.sql("""UPDATE editions SET content = replace(content, 'm1', '<img src=x>')""")
    room.sql("""UPDATE editions SET content = replace(content, '"url":"', '"url":"javascript:')""")
    page = web.get("/ui")
    assert "<img src=x" in page.texts(".story h3")[0] and not page.select("main img, .story h3 a")


def test_a_double_click_is_one_action(desk, room, web, browser):
    room.consume("m1", "m2"), room.publish()
    tab = browser.open("/ui")
    tab.click("#story-1 >> text=Dismiss")
    tab.click("#story-1.dismiss >> text=Undo")
    tab.wait_for_selector("#story-1:not(.dismiss)")
    tab.dispatch_event("#story-2 [data-key=d]", "click", {"detail": 2})
    tab.click("#story-1 >> text=Dismiss")
    tab.wait_for_selector("#story-1.dismiss")
    assert list(opinions(desk)) == [room.numbers()[1]]


def test_a_stale_page_does_not_dismiss_a_pick_and_what_is_done_is_logged(desk, room, web):
    room.consume("m1"), room.publish()
    stale = web.get("/ui")
    web.get("/ui").submit("/ui/today/pick")
    refused = web.http.post("/ui/today/dismiss", data=stale.fields("/ui/today/pick"))
    assert refused.status_code == 422 and "picked elsewhere" in refused.text
    assert opinions(desk) == {"m1": "pick"} and "The operator did /ui/today/pick" in desk.home.log.read_text("utf-8")
    assert web.get("/ui?page=9").texts(".story h3") == ["m1"]
