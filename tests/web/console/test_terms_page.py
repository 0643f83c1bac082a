import json
from datetime import UTC, datetime, timedelta

import pytest

from signaldesk.terms import store
from signaldesk.terms.vocabulary import Vocabulary


@pytest.fixture
def counted(desk):
    days = {
        9: [["Rust"]],
        1: [["Rust", "文章", "Agent"]] * 3,
        0: [["Rust", "Agents"], ["<i>Cron"], ["<i>Cron", "Agent"]],
    }
    with desk.app.db.writing() as conn:
        for back, lists in days.items():
            articles = [store.Keywords(f"{back}-{n}", "标题", keywords) for n, keywords in enumerate(lists)]
            store.record(conn, Vocabulary(), (datetime.now(UTC).date() - timedelta(back)).isoformat(), articles)


def log(desk):
    return json.loads(desk.home.change_log.read_bytes())["entries"]


def suggested(page):
    return sorted(page.texts("[data-item] strong"))


def test_suggestions_are_settled_from_the_keyboard(desk, counted, browser):
    tab = browser.open("/ui/terms")
    tab.keyboard.press("j"), tab.keyboard.press("1")
    tab.wait_for_selector("text=已把“Agent”加为兴趣")
    tab.keyboard.press("3")
    tab.wait_for_selector("text=不会再建议“Rust”")
    tab.keyboard.press("z")
    tab.wait_for_selector("#interest-Rust")
    assert json.loads(desk.home.context.read_bytes()) == {"interest_keywords": ["Agent"]}
    assert [entry["by"] for entry in log(desk)] == ["operator"] * 3


def test_trends_and_every_kind_of_suggestion(each_database, desk, counted, web):
    page = web.get("/ui/terms")
    assert "Rust 4 +3" in page.texts("tbody tr") and page.select("svg.bars")[1].attrs["aria-label"].endswith("0, 3, 1")
    assert suggested(page) == ["<i>Cron", "Agent", "Agents → Agent", "Rust", "文章"]
    assert not desk.home.rules.parent.exists() and not desk.home.term_review.exists()
    for kind in ("watch", "alias", "stopword", "alias"):
        after = page.submit("/ui/terms/accept", within=f"#{kind}")
    assert suggested(after) == ["Agent", "Rust"] and "重新计数" in after.text and len(log(desk)) == 3
    assert desk.app.terms.bundle(7, 1, None).terms[0].count == 5
    assert "Agent 5 新出现" in web.get("/ui/terms").texts("tbody tr")
    assert "不能既是停用词" in page.submit("/ui/terms/accept", term="文章", status=422).error
    page.submit("/ui/terms/accept", term=" ", status=422)


def test_every_acceptance_can_be_undone(desk, counted, web):
    desk.write(desk.home.aliases, aliases := {"Agent": ["智能体"]})
    desk.write(desk.home.watchlist, watched := {"terms": [{"term": "Go", "note": "mine"}]})
    before = suggested(page := web.get("/ui/terms"))
    for kind in ("interest", "watch", "alias", "stopword"):
        assert suggested(accepted := page.submit("/ui/terms/accept", within=f"#{kind}")) != before
        assert suggested(accepted.undo()) == before
    assert [json.loads(path.read_bytes()) for path in (desk.home.aliases, desk.home.watchlist)] == [aliases, watched]


def test_the_command_too_leaves_out_what_was_rejected(desk, counted, web):
    for kind in ("interest", "alias"):
        page = web.get("/ui/terms").submit("/ui/terms/reject", within=f"#{kind}")
    assert page.texts("#rejected li span") == ["Agents", "Agent"]
    desk.app.terms.bundle(7, 50, None)
    lists = desk.app.terms.suggest(None, None, emit_markdown=False).lists().values()
    assert sorted(one.term for listed in lists for one in listed) == suggested(page) == ["<i>Cron", "Rust", "文章"]
