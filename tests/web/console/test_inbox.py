import re
from datetime import timedelta

import pytest

from signaldesk.office.deciding.simulation import Forecast
from signaldesk.web.console.pages.inbox import chart
from tests.support.desk import eventually

PROJECT = "立项 供应商门户 两个月内 预算20万"
SIGNALS = "/ui/inbox/signals"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def noted(team):
    for text in ("支付重构的导出乱码", "报表打不开", "导出的表格缺少表头", f"搜索太慢 {MARKUP}"):
        team.say(f"记一下 {text}")
    return team


def statuses(office):
    return [signal.status for signal in office.signals()]


def test_revising_and_confirming_in_a_browser(team, browser):
    team.say(PROJECT)
    browser.shoot("/ui/inbox", "inbox-one")
    tab = browser.open("/ui/inbox")
    assert tab.locator(".forecast rect").count() > 5 and tab.locator(".forecast g").count() == 3
    tab.fill("[name=terms]", "预算10万"), tab.keyboard.press("Enter")
    tab.wait_for_url("**/proposals/2")
    tab.click("button:text-is('确认')")
    tab.wait_for_selector(".flash:has-text('已立项')")
    assert "管理员" in tab.inner_text(".proposal footer")
    assert team.one("projects", name="供应商门户").budget == 100_000


def test_sifting_by_keyboard(noted, browser):
    browser.shoot(SIGNALS, "signals-few")
    tab = browser.open(SIGNALS)
    for key in "j13":
        tab.keyboard.press(key)
    eventually(lambda: tab.locator("li.signal").count() == 2)
    assert statuses(noted) == ["open", "open", "declined", "accepted"]
    tab.keyboard.press("z"), tab.wait_for_selector("#signal-3.current")
    tab.keyboard.press("2"), tab.wait_for_selector(".candidate button:focus"), tab.keyboard.press("Enter")
    tab.wait_for_selector(".flash:has-text('已合并到：支付重构的导出乱码')")
    tab.keyboard.press("j"), tab.keyboard.press("h"), tab.wait_for_selector(".menu button:focus")
    tab.keyboard.press("ArrowDown"), tab.keyboard.press("Enter"), tab.wait_for_selector(".flash:has-text('已搁置')")
    assert statuses(noted) == ["open", "snoozed", "merged", "accepted"]


def test_the_chat_and_its_card_hear_of_a_decision(feishu, web):
    eventually(lambda: feishu.sockets.lines)
    asked = feishu.say(PROJECT)
    (card,) = eventually(lambda: feishu.replies(asked))
    page = web.get("/ui/inbox")
    for _ in range(2):
        assert page.submit("/ui/inbox/proposals/1/confirm").texts(".empty h2") == ["没有等待确认的方案"]
    eventually(lambda: "已确认并执行 · 管理员" in card.text and not card.buttons)
    eventually(lambda: [said.text[:3] for said in feishu.sent("oc_team")[1:]] == ["已立项"])
    assert "这次没有改动" in page.submit("/ui/inbox/proposals/1/cancel", status=422).error
    assert "管理员" in web.get("/ui/inbox/proposals").text
    assert [text[:3] for text in web.get("/ui/inbox/notifications").texts(".list li")] == ["已立项", "方案 "]


@pytest.mark.usefixtures("each_database")
def test_every_kind_of_proposal_shows_its_plan_and_reasons(team, web):
    team.desk.home.policy.parent.mkdir(exist_ok=True)
    team.desk.home.policy.write_text("[]", "utf-8")
    for text in (PROJECT, "订阅 https://example.com/blog", "压测转给小王", f"记一下 {MARKUP} 报错", "这周谁有空"):
        assert team.say(text).status == "waiting_manual"
    for language, reason in (("zh", "没有规则允许"), ("en", "No rule lets it run")):
        web.prefer(language=language)
        page = web.get("/ui/inbox")
        assert len(page.select(".proposal")) == page.text.count(reason) == 5 and not page.select("main img")
    assert "#4 压测" in page.texts("#proposal-3 p.lines")[0] and "小时内有效" not in page.text
    assert "已取消" in page.submit("/ui/inbox/proposals/2/cancel").flash
    assert web.get("/ui/inbox/proposals/2").texts("footer .badge") == ["Cancelled"]
    assert len(web.get("/ui/inbox/notifications").select(".list li")) == 6
    web.get("/ui/inbox/proposals/99", status=404)


def test_a_revision_can_only_revise(team, web):
    team.say(PROJECT)
    for terms in ("做完了", "取消"):
        refused = web.get("/ui/inbox").submit("/ui/inbox/proposals/1/revise", terms=terms, status=422)
        assert "方案没有变化" in refused.error and refused.fields("/ui/inbox/proposals/1/revise")["terms"] == terms
    assert refused.submit("/ui/inbox/proposals/1/revise", terms="改到年底").path == "/ui/inbox/proposals/4"
    assert not any(task.due_date for task in team.rows("tasks")) and "#4" in web.get("/ui/inbox/proposals/1").text


def test_a_confirmation_that_the_world_has_overtaken_shows_the_new_proposal(team, web):
    team.say(PROJECT)
    page = web.get("/ui/inbox")
    team.save("tasks", title="大活", assignee="小陈", estimate_hours=500)
    page = page.submit("/ui/inbox/proposals/1/confirm")
    assert "没有执行" in page.flash and page.path == "/ui/inbox/proposals/2" and len(team.rows("projects")) == 2


@pytest.mark.parametrize("days", [-400, 0, 18, 25, 40, 4000])
def test_the_chart_is_the_simulation_with_its_marks_in_order(team, days):
    forecast = Forecast(**team.item(team.say(PROJECT)).plan["forecast"])
    deadline = team.today + timedelta(days)
    drawn = chart.of(forecast, deadline)
    for mark, share in ((drawn.p50, 0.5), (drawn.p80, 0.8)):
        assert next(bar.x + bar.width for bar in drawn.bars if bar.done >= share) == pytest.approx(mark, abs=0.02)
    assert 0 < drawn.deadline < 100 and (drawn.deadline < drawn.p80) == (deadline < forecast.p80_date)
    assert [bar.is_late for bar in drawn.bars] == [bar.day > deadline for bar in drawn.bars]
    assert sum(bar.width for bar in drawn.bars) > 50


@pytest.mark.usefixtures("each_database")
def test_signals_are_filtered_settled_and_put_back(noted, web):
    def shown(query):
        return [int(row.attrs["id"][7:]) for row in web.get(f"{SIGNALS}?{query}").select("li.signal")]

    page = web.get(SIGNALS)
    assert MARKUP[:-1] in page.text and not page.select("main img")
    declined = page.submit(f"{SIGNALS}/2/settle", to="declined")
    assert [shown(query) for query in ("", "status=declined", "status=&q=表", "project=1", "q=%25")] == [
        [4, 3, 1],
        [2],
        [3, 2],
        [1],
        [],
    ]
    assert "刚刚已被处理" in page.submit(f"{SIGNALS}/2/settle", to="accepted", status=422).error
    assert re.search("已拒绝 管理员", web.get(f"{SIGNALS}/2").texts("#decisions")[0])
    assert declined.undo().flash == "已撤销" and statuses(noted)[1] == "open"
    for day, cause in (("2020-01-01", "已经过去"), ("9999-12-31", "十年以内"), ("明年", "十年以内")):
        assert cause in page.submit(f"{SIGNALS}/1/snooze", until=day, status=422).error
    merged = web.get(f"{SIGNALS}/4?like=S2").submit(f"{SIGNALS}/4/merge")
    assert "并入 S2" in merged.text and len(web.get(f"{SIGNALS}/2").select("blockquote")) == 2


def test_a_signal_is_made_a_project(noted, web):
    page = web.get(f"{SIGNALS}/2")
    assert "请写截止日期" in page.submit(f"{SIGNALS}/2/project", terms="谁有空？", status=422).error
    page = page.submit(f"{SIGNALS}/2/project", terms="两个月内 预算5万")
    assert "5万" in page.text and "来自信号 S2" in page.text and "new project" not in page.text
    page.submit(f"{page.path}/confirm")
    assert [(made.outcome, made.decided_by) for made in noted.signals()[1].decisions] == [
        ("converted", "operator:operator")
    ]
