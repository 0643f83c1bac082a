import asyncio
import threading

from signaldesk.core import jobs
from signaldesk.worker.dispatch import in_background
from tests.fakes.model import completion
from tests.support.samples import entry, rss, rule

START = "/ui/runs/start"


def test_a_preview_is_watched_cancelled_and_resumed_in_a_browser(desk, site, model, web, browser):
    desk.subscribe(site.serve("/feed", rss("甲", "乙", "丙")))
    go_on = threading.Event()

    async def held(text, body):
        if text.startswith("丙"):
            await asyncio.to_thread(go_on.wait, 30)

    model.script = held
    web.start_worker()
    tab = browser.open("/ui/runs")
    assert tab.inner_text("main .button.primary") == "开始预览"
    tab.check("[value=true]")
    assert tab.inner_text("main .button.primary") == "运行并标为已读"
    tab.check("[value=false]"), tab.click("text=开始预览")
    tab.wait_for_selector("text=生成摘要 2/3")
    tab.click("text=取消运行")
    tab.wait_for_selector("#progress >> text=已取消")
    tab.click("button:text('继续运行')")
    plain = browser.open(tab.url, java_script_enabled=False)
    assert "运行中" in plain.inner_text("#progress")
    go_on.set()
    for watching in (tab, plain):
        watching.wait_for_selector("#progress >> text=这是预览")
        assert watching.locator("#items .badge").all_inner_texts() == ["保留"] * 3
    assert "由管理员发起" in tab.inner_text(".heading")
    assert desk.app.runs.latest(None, 9).runs[0].mark_read is False


def test_a_form_starts_one_run_with_its_options(desk, site, web, monkeypatch):
    monkeypatch.setattr("signaldesk.worker.dispatch._detach", lambda app, log: None)
    assert "添加来源" in web.get("/ui/runs").text
    desk.subscribe(site.serve("/feed", rss("a")))
    form = web.get("/ui/runs")
    refused = form.submit(START, since="上周", mark_read="true", status=422)
    assert "读不懂时间范围“上周”" in refused.error
    assert refused.fields(START).items() >= {"since": "上周", "mark_read": "true"}.items()
    assert "最多篇数：不能小于 1" in form.submit(START, limit="0", status=422).error
    first, second = (form.submit(START, mark_read="true", limit="7", since="3d") for _ in range(2))
    assert first.path == second.path and "最多 7 篇 · 时间范围 3d" in first.text and "等待后台进程" in first.text
    assert [run.mark_read for run in desk.app.runs.latest(None, 9).runs] == [True]


def test_items_show_outcome_reason_and_tokens(each_database, desk, site, model, web, short_waits):
    titles = [f"文章{n:02}" for n in range(52)]
    marked = entry("广告 100%", link="javascript:alert(1)")
    desk.subscribe(site.serve("/feed", rss(*titles, marked)), f"{site.url}/gone/s3cr3t?u=k3y")
    desk.write(desk.home.rules, [rule("<b>ads</b>", "drop", ("item.title", "contains", "广告"))])
    model.script = lambda text, body: (
        completion("?") if text.startswith("文章00") and len(body["messages"]) < 3 else None
    )
    path = f"/ui/runs/{desk.run().status.run_id}"

    def tokens(page):
        return dict(zip(page.texts("td.article a"), page.texts("#items td.num"), strict=False))

    page = web.get(path)
    assert len(page.select("#items tbody tr")) == 50 and len(web.get(f"{path}?page=2").select("#items tbody tr")) == 3
    assert (tokens(page)["文章00"], tokens(page)["文章01"]) == ("240", "120")  # a failed try is paid for too
    assert "HTTP 404" in page.texts("#failing")[0] and "s3cr3t" not in page.html and "k3y" not in page.html
    dropped = web.get(f"{path}?outcome=drop")
    assert dropped.texts("td.reason a") == ["<b>ads</b>"] and "javascript:" not in dropped.html
    assert len(web.get(path, params={"q": "%"}).select("#items tbody tr")) == 1
    assert "没有符合条件" in web.get(path, params={"q": "文章", "outcome": "drop"}).text
    assert set(tokens(web.get(f"/ui/runs/{desk.run().status.run_id}")).values()) == {"缓存"}
    assert len(web.get("/ui/runs?status=success").select("tbody tr")) == 2
    web.get("/ui/runs/nothing", 404)


def test_a_failed_run_says_why_and_a_late_cancel_changes_nothing(desk, site, web):
    desk.subscribe(f"{site.url}/gone")
    page = web.get(f"/ui/runs/{desk.run().status.run_id}")
    assert "全部读取失败" in page.error and page.texts(".stages .bad")[0].startswith("抓取来源 停在这里")
    run_id = desk.creator()(in_background(desk.app))
    waiting = web.get(f"/ui/runs/{run_id}")
    with desk.app.db.writing() as conn:
        jobs.end(conn, run_id, "It broke.")
    assert "已经结束" in waiting.submit(f"/ui/runs/{run_id}/cancel").flash
    assert desk.app.runs.status(run_id).error_summary == "It broke."
