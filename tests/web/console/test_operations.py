import re
import time
from datetime import UTC, date, datetime, timedelta
from typing import get_args
from zoneinfo import ZoneInfo

import pytest

from signaldesk.chat import inbox
from signaldesk.chat.receipts import Phase
from signaldesk.clients.chat_completions import Fault
from signaldesk.llm import store as llm
from signaldesk.office import functions
from signaldesk.office.language.orders import Intent
from signaldesk.office.sheets import transfer
from signaldesk.office.work.states import State
from signaldesk.outbox import store as outbox
from signaldesk.outbox.models import Status
from signaldesk.web.console.drawing import Words
from signaldesk.web.console.forms import Form
from signaldesk.web.console.pages.operations.feishu import login_of
from tests.fakes.feishu import APP_ID, SECRET, FakeFeishu
from tests.fakes.receiver import FakeReceiver
from tests.support.desk import eventually
from tests.support.office_desk import Office, message

HOME = "/ui/operations"
OUTBOX, MESSAGES, USAGE = (f"{HOME}/{tab}" for tab in ("outbox", "messages", "usage"))
SAVE, TEST, RESTART, FORGET = (f"{HOME}/feishu/{action}" for action in ("save", "test", "restart", "forget"))
WORDS = Words("en", "signaldesk.web.console.pages.operations")
MARKUP = "<img src=x onerror=alert(1)>"


def link_state(web):
    return web.get(HOME).texts("#connection .badge")[0]


def say(web, text, **more):
    body = {"chat_id": "team", "sender_id": "小王", "text": text, **more}
    return web.http.post("/office/messages", json=body, headers={"Authorization": f"Bearer {web.token}"}).json()


def queue(desk, key, channel="webhook", subject="日报", **columns):
    with desk.app.db.writing() as conn:
        payload = {"body": {"text": "the-payload"}, "idempotent": False}
        send_id = outbox.enqueue(conn, channel, "the-destination", f"the-key-{key}", subject, payload)
        outbox.update(conn, send_id, **{"status": "pending"} | columns)
    return send_id


def sent(desk, send_id):
    with desk.app.db.reading() as conn:
        return outbox.get(conn, send_id)


def log_call(desk, moment, function="summarize_article", tokens=100, fault=None):
    with desk.app.db.writing() as conn:
        call = llm.Call("job", function, "m", moment.timestamp(), 2, tokens, 0, fault, "")
        llm.log(conn, [call], moment.date().isoformat())


# Feishu


def test_from_no_bot_to_a_connected_one_in_a_browser(web, browser):
    with FakeFeishu() as feishu:
        tab = browser.open(HOME)
        assert tab.is_hidden("[name=base_url]")
        tab.select_option("[name=site]", "other")
        (
            tab.fill("[name=app_id]", APP_ID),
            tab.fill("[name=base_url]", feishu.url),
            tab.fill("[name=app_secret]", SECRET),
        )
        tab.click("text=保存并连接")
        tab.wait_for_selector("#connection .badge.good")
        tab.click("text=测试连接")
        tab.wait_for_selector("#flash >> text=Signaldesk")
        tab.fill("[name=app_id]", "half typed")
    tab.wait_for_selector("#connection >> text=连不上飞书")
    assert tab.input_value("[name=app_id]") == "half typed" and tab.input_value("[name=app_secret]") == ""
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.click("text=删除凭证")
    tab.wait_for_selector("#connection >> text=未配置")


def test_a_wrong_secret_is_told_mended_and_never_shown(desk, web):
    with FakeFeishu() as feishu:
        login = {"app_id": APP_ID, "site": "other", "base_url": feishu.url}
        web.get(HOME).submit(SAVE, **login, app_secret="wrong")
        eventually(lambda: "飞书拒绝了" in web.get(HOME).text)
        assert re.match("测试未通过.*请核对 App ID", web.get(HOME).submit(TEST).flash)

        saved = web.get(HOME).submit(SAVE, app_secret=SECRET)
        assert "一切正常" in saved.submit(TEST).flash and link_state(web) == "已连接"
        page = web.get(HOME)
        page.submit(RESTART), page.submit(RESTART)
        eventually(lambda: link_state(web) == "已连接")
        assert feishu.sockets.opened == 2

        # Else a new address would be sent the stored secret.
        refused = web.get(HOME).submit(SAVE, status=422, base_url=f"{feishu.url}/elsewhere")
        assert "App Secret" in refused.error and refused.fields(SAVE)["base_url"].endswith("/elsewhere")
        assert "已断开" in web.get(HOME).submit(FORGET).flash and link_state(web) == "未配置"
    log = desk.home.log.read_text("utf-8")
    assert SECRET not in saved.html + page.html + refused.html + log
    assert [f"The operator {verb}" in log for verb in ("saved", "restarted", "removed")] == [True] * 3


@pytest.mark.parametrize(
    ("typed", "cause"),
    [({"app_id": "cli a"}, "App ID"), ({"app_secret": "秘 密"}, "App Secret"), ({"base_url": ""}, "https://")],
)
def test_a_bad_login_comes_back_as_typed_but_for_its_secret(web, typed, cause):
    with FakeFeishu() as feishu:
        login = {"app_id": APP_ID, "app_secret": SECRET, "site": "other", "base_url": feishu.url} | typed
        page = web.get(HOME).submit(SAVE, status=422, **login)
    assert cause in page.error and login.pop("app_secret") not in page.html
    assert login.items() <= page.fields(SAVE).items() and link_state(web) == "未配置"


def test_a_platform_stands_for_its_address():
    def address(site):
        fields = {"app_id": APP_ID, "app_secret": SECRET, "site": site, "base_url": "left over"}
        return login_of(Form({name: [value] for name, value in fields.items()}), WORDS).base_url

    assert (address("feishu"), address("lark")) == ("https://open.feishu.cn", "https://open.larksuite.com")


def test_a_login_from_the_settings_is_shown_and_half_of_one_is_a_fault(desk, feishu, web):
    eventually(lambda: link_state(web) == "已连接")
    page = web.get(HOME)
    assert ".env" in page.text and APP_ID in page.text and SECRET not in page.html and FORGET not in page.html
    desk.configure(FEISHU_APP_ID="")
    page = page.submit(RESTART)
    assert "配置有误" in page.text and "只配置了一半" in page.text and link_state(web) == "已停止"


# The outbox


def test_a_send_that_may_have_arrived_is_retried_only_after_a_warning(desk, web, browser):
    with FakeReceiver() as receiver:
        desk.configure(receiver)
        receiver.script = ["drop"]
        send_id = queue(desk, 1)
        eventually(lambda: sent(desk, send_id).status == "unknown")
        tab, asked = browser.open(OUTBOX), []
        assert "两次" in tab.inner_text(".trouble")
        tab.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
        tab.click("text=仍要重试")
        assert asked and sent(desk, send_id).status == "unknown"
        tab.once("dialog", lambda dialog: dialog.accept())
        tab.click("text=仍要重试")
        tab.wait_for_selector(".sends .badge.good")
        assert len(receiver.posts) == 2 and "tok3n" not in tab.content()
    assert f"The operator retried send {send_id}" in desk.home.log.read_text("utf-8")


def test_a_retry_from_a_stale_page_does_nothing(desk, web):
    send_id = queue(desk, 1, status="retrying", last_error="Busy.", due_at=time.time() + 600)
    stale, retry = web.get(OUTBOX), f"{OUTBOX}/{send_id}/retry"
    with desk.app.db.writing() as conn:
        outbox.update(conn, send_id, status="unknown")
    assert "没有重试" in stale.submit(retry).flash and sent(desk, send_id).status == "unknown"
    one, other = web.get(OUTBOX), web.get(OUTBOX)
    assert "重新排队" in one.submit(retry).flash and sent(desk, send_id).status == "pending"
    with desk.app.db.writing() as conn:
        outbox.update(conn, send_id, status="unknown")
    assert "没有重试" in other.submit(retry).flash


def test_the_outbox_is_filtered_and_paged_and_holds_no_secret(each_database, desk, web):
    for number in range(55):
        queue(desk, number, "email", status="sent")
    private = "https://me:hunter2@site.invalid/feed?key=hunter2"
    queue(desk, "a", subject=f"订阅{private}，{MARKUP}", status="failed", last_error=f"At {private} it failed.")
    queue(
        desk,
        "b",
        subject="https://site.invalid/private/hunter2…",
        status="failed",
        last_error="Gave up.",
        in_doubt_since=1.0,
    )
    queue(desk, "c", due_at=time.time() - 600)
    page = web.get(OUTBOX)
    assert page.texts(".segments .count") == ["2", "1", "55"] and len(page.select(".sends li")) == 50
    assert (
        MARKUP in page.text and not page.select("main img") and not re.search("hunter2|the-(key|pay|dest)", page.html)
    )
    overdue, in_doubt, failed = page.texts(".trouble")
    assert "尚未配置" in overdue and "两次" in in_doubt and "两次" not in failed and "site.invalid" in failed
    assert len(web.get(f"{OUTBOX}?channel=email&page=2").select(".sends li")) == 5
    assert web.get(f"{OUTBOX}?show=stuck").texts(".sends .badge") == ["失败", "失败"]
    assert web.get(f"{OUTBOX}?show=stuck&channel=email").select(".empty")


# Messages


def test_finding_a_message_and_reading_its_trace_in_a_browser(desk, feishu, model, web, browser):
    noticed = {"title": "导出报表报错", "type": "bug", "priority": "high", "confidence": 0.9}
    Office(desk).script(model, feishu_signal_extraction=noticed)
    eventually(lambda: link_state(web) == "已连接")
    said = feishu.say(f"记一下：导出报表报错了 {MARKUP}")
    eventually(lambda: feishu.replies(said))
    say(web, "你好")
    tab = browser.open(MESSAGES)
    tab.keyboard.press("/"), tab.keyboard.type(said.id), tab.keyboard.press("Enter")
    tab.wait_for_url("**q=*")
    tab.keyboard.press("j"), tab.keyboard.press("o")
    tab.wait_for_selector(".sends .badge.good")
    steps = tab.locator(".steps h3").all_inner_texts()
    assert steps[:5] == ["收到", "识别意图", "询问模型", "策略判定", "形成计划"] and steps[-1] == "回复"
    assert "信号提取" in tab.inner_text("tbody") and "100" in tab.inner_text("tbody")
    assert MARKUP in tab.inner_text(".said") and tab.inner_text(".receipt p") == feishu.replies(said)[0].text
    tab.click("text=原始记录")
    assert '"priority": "high"' in tab.inner_text("details[open]")
    trace = tab.url
    tab.goto(OUTBOX), tab.click(".sends a")
    tab.wait_for_url(trace)


def test_messages_are_found_by_words_and_by_each_id(each_database, web):
    first = say(web, "Login 页面 100% 白屏", message_id="m-1")
    say(web, "第1个 login_page 好了", mentioned=False)

    def found(asked, **more):
        return [link.attrs["href"][-1] for link in web.get(MESSAGES, params={"q": asked, **more}).select(".messages a")]

    assert found("LOGIN") == ["2", "1"] and found("白屏 login") == found("%") == ["1"] and found("n_") == ["2"]
    assert found("m-1") == found(f" {first['trace_id']} ") == found("#1") == ["1"]
    assert found("1") == ["1", "2"] and "1" not in found("login", show="failed")
    assert found("nowhere") == found("9" * 30) == found("login", page=2) == []
    web.get(f"{MESSAGES}/3", status=404)


def test_a_proposal_and_its_confirmation_lead_to_each_other(desk, web):
    transfer.import_files(desk.app.db, transfer.sample())
    proposal = say(web, "立项 供应商门户网站 两个月内 预算200万")["work_item_id"]
    page = web.get(f"{MESSAGES}/{proposal}")
    assert {"对照章程", "拆解与分工", "工期模拟", "策略判定", "等待确认"} <= set(page.texts(".steps h3"))
    assert "八成把握" in page.text and "需要人确认" in page.text
    headers = {"Authorization": f"Bearer {web.token}"}
    web.http.post(f"/office/work-items/{proposal}/confirm", headers=headers).raise_for_status()
    link = web.get(f"{MESSAGES}/{proposal}").select(".steps a")[0]
    assert link.text == "决定人：管理员"
    confirmation = web.get(web.get(link.attrs["href"]).select(".messages a")[0].attrs["href"])
    assert confirmation.select(".steps a")[0].attrs["href"] == f"{MESSAGES}/{proposal}"


def test_the_trace_of_every_kind_of_message_is_put_in_words(each_database, desk, model, openclaw, web):
    transfer.import_files(desk.app.db, transfer.sample())
    Office(desk).script(model)  # which then refuses everything
    texts = ["立项 供应商门户网站", "预算改成30万", "取消", "任务3推迟一天", "这周谁有空", "上次说的灰度方案是什么"]
    texts += ["任务推迟一天", "把竞品的应用商店评论接入为信号源"]
    source = [say(web, text) for text in texts][-1]["work_item_id"]
    headers = {"Authorization": f"Bearer {web.token}"}
    web.http.post(f"/office/work-items/{source}/confirm", headers=headers).raise_for_status()
    with desk.app.db.writing() as conn:
        inbox.accept(conn, message("", attachments=[{"kind": "file", "key": "k", "name": "报价.pdf"}]))
    eventually(
        lambda: (
            web.get(f"{MESSAGES}/{source}").select(".sends .good") and "待处理" not in web.get(MESSAGES).texts(".badge")
        )
    )
    pages = [web.get(link.attrs["href"]) for link in web.get(MESSAGES).select(".messages a")]
    steps = {step for page in pages for step in page.texts(".steps h3")}
    assert {"已取消", "等待补充", "查询数据表", "检索资料", "已派发", "复核"} - steps == set()
    assert not re.search("[a-z]", "".join(steps)) and "[文件 报价.pdf]" in pages[0].text
    assert "内容被拒" in pages[-1].text and pages[-1].select(".steps .bad") and pages[-1].texts(".said dd a") == ["#2"]
    assert web.get(f"{OUTBOX}?channel=openclaw").select(".sends a")[0].attrs["href"] == f"{MESSAGES}/{source}"
    with desk.app.db.reading() as conn:
        dispatch_id = conn.scalar(outbox.outbox.select().with_only_columns(outbox.outbox.c.key))
    assert dispatch_id not in "".join(page.html for page in pages)


def test_a_message_that_still_waits_is_shown_without_its_feed_s_key(desk, web):
    with desk.app.db.writing() as conn:
        inbox.accept(conn, message("订阅 https://site.invalid/rss?token=hunter2"), held=True)
    listed, page = web.get(f"{MESSAGES}?show=open"), web.get(f"{MESSAGES}/1")
    assert listed.texts(".messages .badge") == ["待处理"] and "正在等待处理" in page.text
    assert "site.invalid/rss" in page.text and "hunter2" not in listed.html + page.html


# Model usage


def test_usage_follows_local_days_and_the_budget(each_database, desk, web):
    zone = ZoneInfo("America/New_York")
    desk.configure(SIGNALDESK_TIMEZONE=zone.key, LLM_DAILY_TOKEN_BUDGET=1000)
    log_call(desk, datetime.now(zone), tokens=1200)
    long_day = datetime(2025, 11, 2, tzinfo=zone)  # of 25 hours
    log_call(desk, long_day - timedelta(seconds=1), tokens=7, fault="timeout")
    for number, name in enumerate(list(functions.TIERS)[:6]):
        log_call(desk, long_day.replace(hour=23, minute=59), name, tokens=100 - 10 * number)
    today = web.get(USAGE)
    assert "120%" in today.texts(".stat.bad")[0] and "LLM_DAILY_TOKEN_BUDGET" in today.error
    then = web.get(f"{USAGE}?until=2025-11-05")
    assert then.texts("#by-day td") == [
        *("2025-11-02", "450", "45%", "100", "90", "80", "70", "110", "6"),
        *("2025-11-01", "7", "1%", "–", "–", "–", "–", "7", "1"),
    ]
    assert len(then.select("#by-function tbody tr")) == 7 and not then.select("[rel=prev]")
    assert web.get(f"{USAGE}?until={date.max}").text == today.text and web.get(f"{USAGE}?until={date.min}").select(
        "rect"
    )


def test_the_chart_is_to_scale_in_a_browser(desk, web, browser):
    desk.configure(SIGNALDESK_TIMEZONE="UTC", LLM_DAILY_TOKEN_BUDGET=1000)
    log_call(desk, datetime.now(UTC), tokens=1200)
    log_call(desk, datetime.now(UTC) - timedelta(70))
    tab = browser.open(USAGE)
    bar, budget = (tab.locator(f".chart {shape}").bounding_box() for shape in ("rect", "line.budget"))
    assert (bar["y"] + bar["height"] - budget["y"]) / bar["height"] == pytest.approx(1000 / 1200, abs=0.01)
    tab.click("text=更早")
    tab.wait_for_selector("text=这段时间没有调用模型")


# All tabs


def test_an_empty_home_says_what_to_do_in_either_language(web):
    assert all(web.get(tab).select(".empty a") for tab in (OUTBOX, MESSAGES, USAGE))
    web.prefer(language="en")
    assert not re.search("[一-鿿]", "".join(web.get(tab).text for tab in (HOME, OUTBOX, MESSAGES, USAGE)))


def test_every_name_has_its_words():
    named = {"state": get_args(State), "send": get_args(Status), "intent": get_args(Intent), "phase": get_args(Phase)}
    named |= {"call": Fault, "function": functions.TIERS}
    keys = [f"{kind}_{name}".replace(".", "_") for kind, names in named.items() for name in names]
    assert [key for key in keys if key not in WORDS] == []
