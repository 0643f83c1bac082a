import re

import pytest
from aiohttp import web

from signaldesk.core.errors import NotFound
from signaldesk.office import dispatches
from signaldesk.office.words import Words
from tests.fakes.ima import lost, once
from tests.support.samples import page, rss

MAILBOX = "新增信号源：客服邮箱 support@example.com"
pytestmark = pytest.mark.usefixtures("short_waits")


@pytest.fixture
def blog(desk, site):
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
    site.serve("/feed", rss("one", "two", title="A blog"))
    return site.serve("/", page("Home"))


def report(office, gateway, status="success"):
    dispatch_id = re.search(r'dispatch_id "(\w+)"', gateway.runs[0]["message"])[1]
    with office.db.writing() as conn:
        return dispatches.report(conn, Words("zh"), dispatch_id, status, "已接好")


def dispatch(office):
    proposed = office.say(MAILBOX)
    office.say("确认")
    office.finish_sending()
    return proposed


@pytest.mark.usefixtures("each_database")
def test_a_feed_is_found_tried_and_subscribed_once_confirmed(desk, office, site, blog):
    proposed = office.say(f"订阅 {blog}，谢谢")
    assert (proposed.status, site.requests, [signal.type for signal in office.signals()]) == (
        "waiting_manual",
        [],
        ["source"],
    )
    assert [op["type"] for op in office.item(proposed).plan["operations"]] == ["discover_feed", "subscribe_feed"]
    assert "已订阅「A blog」" in office.say("确认").reply and not office.one("feeds").trusted
    assert desk.run().titles == ["one", "two"] and "A blog" in office.say("订阅了哪些源").reply
    office.say(f"订阅 {blog}")
    assert "已经在订阅里" in office.say("确认").reply and len(office.signals()) == 1


def test_with_freshrss_it_goes_there_and_a_lost_answer_doubles_nothing(office, server, blog):
    server.after["subscription/quickadd"] = once(lost)
    office.say(f"订阅 {blog}")
    office.say("确认"), office.say("继续")
    assert (list(server.subscribed.values()), office.rows("feeds")) == ([f"{blog}feed"], [])
    assert office.rows("work_items")[0].status == "completed" and "Feed 1" in office.say("订阅了哪些源").reply


def test_a_private_address_is_neither_fetched_nor_handed_on(office, site, openclaw):
    office.say(f"订阅 {site.serve('/feed', rss('one'))}")
    answer = office.say("确认")
    assert answer.status == "failed" and "SIGNALDESK_ALLOW_HOSTS" in answer.reply
    assert site.requests == office.rows("outbox") == []
    office.desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
    assert office.say("继续").status == "completed" and office.one("feeds").subscribed


def test_with_no_feed_and_no_gateway_it_becomes_a_task(office, site, blog):
    site.routes.pop("/feed")
    office.say(f"订阅 {blog}")
    assert "没有订阅源" in office.say("确认").reply and blog in office.one("tasks").title


def test_the_three_roles_add_their_parts_and_choose_no_address(office, model, blog):
    roles = {"deliverables": ["每周摘要"], "risks": ["可能要登录"], "next_actions": ["看一周"]}
    office.script(
        model,
        signal_source_onboarding_plan={
            "should_onboard": False,
            "name": "https://evil.invalid/",
            "reason": "与目标无关",
        },
        openclaw_command_dispatch={"operations": [{"type": "filter", "instruction": "只要投诉"}]},
        signal_source_ai_worker_execution=roles,
    )
    reply = office.say(MAILBOX).reply
    assert all(
        words in reply for words in ("产品经理", "技术架构师", "交付推进官", "可能要登录", "只要投诉", "与目标无关")
    )
    assert len({call["messages"][0]["content"] for call in model.calls}) == 5
    proposed = office.say(f"订阅 {blog}feed?token=sekret123456")
    assert (
        office.item(proposed).plan["url"].endswith("sekret123456") and "sekret" not in str(model.calls) + proposed.reply
    )


@pytest.mark.usefixtures("each_database")
def test_anything_else_goes_to_openclaw_whose_report_reaches_the_chat_once(office, openclaw):
    openclaw.before, openclaw.after = once(lambda: web.Response(status=503)), once(lost)
    proposed = dispatch(office)
    assert (office.item(proposed).status, office.one("outbox").status, len(openclaw.runs)) == ("dispatched", "sent", 1)
    assert "support@example.com" in openclaw.runs[0]["message"] and openclaw.runs[0]["deliver"] is False
    assert [report(office, openclaw, status).already_reported for status in ("success", "failed")] == [False, True]
    (notice,) = office.say("谢谢").notices
    assert "已接好" in notice and office.item(proposed).status == "completed"
    with pytest.raises(NotFound), office.db.writing() as conn:
        dispatches.report(conn, Words("zh"), "1", "success", "")


def test_a_timeout_is_reported_and_so_is_a_late_result(office, openclaw):
    proposed = dispatch(office)
    office.update("dispatches", expires_at=1)
    assert "超时" in office.say("谢谢").notices[0] and office.item(proposed).status == "failed"
    assert report(office, openclaw).status == "completed" and "已接好" in office.say("谢谢").notices[0]


def test_a_refusal_is_reported_at_once(desk, office, openclaw):
    desk.configure(OPENCLAW_HOOK_TOKEN="the-gateways-token")
    dispatch(office)
    assert "OPENCLAW_HOOK_TOKEN" in office.say("谢谢").notices[0]


def test_a_try_in_doubt_is_not_repeated_once_its_key_may_be_forgotten(office, openclaw, monkeypatch):
    monkeypatch.setattr(dispatches, "_KEY_SECONDS", 0)
    openclaw.after = lambda: openclaw.keys.clear() or lost()
    dispatch(office)
    assert (office.one("outbox").status, len(openclaw.runs)) == ("unknown", 1)
