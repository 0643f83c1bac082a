import threading

import pytest

from signaldesk.knowledge import store
from signaldesk.knowledge.models import Document
from tests.support.desk import eventually

ANSWER = "回滚窗口是三十分钟，<script>alert(1)</script> 超时以后只能向前修复。"
MANUAL = "\n\n".join([*(f"第{n}节 " + "日常巡检的步骤。" * 100 for n in range(45)), ANSWER, "附录。" * 300])


@pytest.fixture
def library(team):
    documents = [
        Document("a", "document", "发布手册", "/no/such/手册.md", MANUAL),
        Document("b", "article", "灰度发布的回滚", "javascript:alert(1)", "灰度期间随时可以回滚。"),
    ]
    with team.db.writing() as conn:
        store.put(conn, documents)
    team.hear("定了，周五晚上演练回滚")
    return team


def test_asking_and_opening_a_citation_in_a_browser(library, browser):
    tab = browser.open("/ui/ask")
    tab.fill("#text", "回滚窗口是多久？"), tab.keyboard.press("Enter"), tab.wait_for_selector(".citation")
    browser.shoot("/ui/ask", "ask-one")
    tab.click(".citation:has-text('发布手册')"), tab.wait_for_load_state()
    assert ANSWER in tab.inner_text("#cited") and "回滚窗口" in tab.inner_text("#cited mark")
    assert 0 <= tab.locator("#cited").bounding_box()["y"] < 800


def test_a_models_citations_lead_to_the_passages_that_it_meant(library, model, web, monkeypatch):
    def conclude(data):
        number = next(passage["number"] for passage in data["passages"] if "三十分钟" in passage["text"])
        released.wait(30)
        return {"conclusion": "三十分钟。", "evidence": [{"passage": number, "quote": "三十分钟"}], "uncertain": []}

    released = threading.Event()
    monkeypatch.setattr("signaldesk.web.console.pages.ask._WAIT_SECONDS", 0)
    library.script(model, adaptive_rag_answer_normal=conclude)
    assert web.get("/ui/ask").submit("/ui/ask", text="回滚窗口是多久？").select("[data-live]")
    released.set()
    (citation,) = eventually(lambda: web.get("/ui/ask").select(".citation"))
    assert ANSWER in web.get(citation.attrs["href"]).texts("#cited")[0]


@pytest.mark.usefixtures("each_database")
def test_the_conversation_is_the_operators_own_and_has_its_news(team, web):
    team.say("你好")
    page = web.get("/ui/ask")
    assert "不能为空" in page.submit("/ui/ask", within=".chat >", text=" ", status=422).error
    page.submit("/ui/ask").submit("/ui/ask", text="立项 供应商门户 两个月内")
    web.get("/ui/inbox").submit("/ui/inbox/proposals/3/confirm")
    page = web.get("/ui/ask")
    assert page.texts(".said p") == ["这周谁有空", "立项 供应商门户 两个月内"]
    assert "小王" in page.texts(".reply")[0] and page.texts(".reply")[-1].startswith("已立项")


@pytest.mark.usefixtures("each_database")
def test_every_result_opens_from_the_database(library, web):
    found = web.get("/ui/ask/search?q=回滚")
    assert sorted(found.texts(".list .badge")) == ["文档", "文章", "聊天记录"]
    for link in found.select(".list a"):
        opened = web.get(link.attrs["href"])
        assert "回滚" in opened.texts("#cited mark") and not opened.select("main script, main a[href^=javascript]")
    assert web.get("/ui/ask/search?q=回滚&kind=chat").texts(".snippet") == ["定了，周五晚上演练回滚"]
    start = web.get(f"/ui/ask/documents/{store.id_of('a')}?at=99999")
    assert "更新过" in start.text and "第20节" in web.get(start.select("a.more")[0].attrs["href"]).text
    assert "已不在索引里" in web.get("/ui/ask/documents/abc", status=404).text
