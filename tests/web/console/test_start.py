import json
import os

import pytest

from signaldesk.core import settings
from signaldesk.reader.sources import subscriptions
from tests.fakes.model import KEY, MODEL, FakeModel
from tests.fakes.server import Gate
from tests.support.samples import rss

START = "/ui/today/start"


def test_an_empty_home_leads_to_a_first_digest(desk, web, browser, site):
    with FakeModel() as model:
        gate = Gate()
        web.start_worker()
        tab = browser.open("/")
        assert tab.url.endswith(START) and tab.is_disabled("text=开始运行")
        tab.get_by_label("网站或订阅源的地址").press_sequentially("gt?")  # in a field, these are no shortcuts
        tab.get_by_label("接口地址").fill(f"{model.url}/v1")
        tab.get_by_label("网站或订阅源的地址").fill(site.serve("/feed", rss("one", title="周刊")))
        tab.keyboard.press("Enter")
        tab.wait_for_selector("text=已订阅“周刊”")
        tab.get_by_label("模型名称").fill(MODEL), tab.get_by_label("密钥").fill(KEY), tab.click("text=测试并保存")
        tab.wait_for_selector("text=有应答")
        assert KEY not in tab.content() and tab.get_by_label("密钥").input_value() == ""

        model.script = lambda text, body: gate.wait()
        tab.click("text=开始运行")
        tab.wait_for_selector("text=正在写摘要")
        gate.open()
        tab.wait_for_selector("text=不会向外发送")
        tab.get_by_role("button", name="发布").click()
        tab.get_by_role("button", name="精选").click()
        tab.wait_for_selector("text=看笔记")


def test_the_samples_leave_nothing_in_the_home(desk, web, model):
    page = web.get("/ui").submit("/ui/today/try")
    assert any("WAL" in title for title in page.texts(".story h3"))
    assert not desk.app.runs.latest(None, 1).runs and not desk.search("WAL") and not model.calls


def test_an_opml_file_and_interests(desk, web):
    page = web.get(START)
    opml = '<opml><body><outline type="rss" text="周刊" xmlUrl="https://feeds.invalid/a"/></body></opml>'
    assert "里没有订阅源" in page.submit("/ui/sources/import", files={"file": ("a.opml", b"hello")}, status=422).error
    assert page.submit("/ui/sources/import", files={"file": ("订阅.opml", opml.encode("gbk"))}).path == START
    assert [source.title for source in subscriptions.list_all(desk.app.db).sources] == ["周刊"]

    desk.write(desk.home.context, {"interest_keywords": [{"term": "Rust", "why": "work"}, "Go"], "mine": 1})
    web.get(START).submit(f"{START}/interests", interests="Rust，数据库")
    kept = [{"term": "Rust", "why": "work"}, {"term": "数据库"}]
    assert json.loads(desk.home.context.read_bytes()) == {"interest_keywords": kept, "mine": 1}
    desk.write(desk.home.context, {"interest_keywords": "Rust"})
    page.submit(f"{START}/interests", interests="Go")  # from before the others were saved
    assert all(term in desk.home.context.read_text("utf-8") for term in ("Go", "Rust"))
    assert web.get(START).submit(f"{START}/interests", interests="").fields(f"{START}/interests")["interests"] == ""


def test_a_key_is_tested_saved_and_never_read_back(desk, web, monkeypatch):
    key, action = "k#'\"\\$x=1", f"{START}/model"
    desk.home.env.write_bytes("# 我的设置\r\nset llm_api_key=old\r\nSIGNALDESK_LANGUAGE=en\r\n".encode("utf-16"))
    with FakeModel(key=key) as model, FakeModel() as other:
        page = web.get(START).submit(action, url=f"{model.url}/v1", name=MODEL, key="wrong-key", status=422)
        assert page.fields(action)["name"] == MODEL and "wrong-key" not in page.html
        assert settings.from_file(desk.home)["LLM_API_KEY"] == "old"

        page = page.submit(action, key=key).submit(action)
        assert desk.app.settings().model().key == key and page.fields(action)["key"] == ""
        assert "only to the server" in page.submit(action, url=f"{other.url}/v1", status=422).error
        assert not other.keys_seen
    text = desk.home.env.read_text("utf-8")
    assert "# 我的设置" in text and "old" not in text and (os.name == "nt" or desk.home.env.stat().st_mode & 0o77 == 0)
    monkeypatch.setenv("LLM_MODEL", "theirs")
    assert "environment sets LLM_MODEL" in page.submit(action, name="mine", status=422).error


@pytest.mark.parametrize("url", ["", "ftp://feeds.invalid/a"])
def test_a_bad_address_comes_back_in_its_form(web, url):
    page = web.get(START).submit("/ui/sources/add", url=url, status=422)
    assert page.fields("/ui/sources/add")["url"] == url and page.select('form[action="/ui/sources/add"] .refusal')
