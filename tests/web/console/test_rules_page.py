import json

import pytest

from signaldesk.core import journal
from signaldesk.core.text import has_cjk
from tests.support.samples import rss, rule

EDIT = "/ui/rules/edit"
NO_ADS = [rule("no-ads", "drop", ("item.title", "contains", "广告"), priority=95), rule("rest", "keep")]


@pytest.fixture
def decided(desk, site, model):
    desk.subscribe(site.serve("/feed", rss("广告：备份", "重试")))
    desk.run()


def saved(path):
    return json.loads(path.read_bytes())


def test_a_change_is_previewed_saved_and_undone_in_a_browser(desk, decided, browser):
    tab = browser.open("/ui/rules")
    assert "默认规则" in tab.inner_text("main")
    tab.keyboard.press("e")
    tab.fill("#rules", json.dumps(NO_ADS, indent=2)), tab.fill("[name=interest_keywords]", "Agent，SQLite\n备份")
    tab.click("text=试算改动")
    tab.wait_for_selector("text=2 篇文章里，1 篇的结果会改变")
    assert tab.locator("td.article a").all_inner_texts() == ["广告：备份"] and not desk.home.rules.exists()
    tab.click("text=保存这份改动")
    tab.wait_for_selector("#rule-no-ads")
    assert saved(desk.home.rules) == NO_ADS
    assert saved(desk.home.context) == {"interest_keywords": ["Agent", "SQLite", "备份"]}
    tab.click("#flash button")
    tab.wait_for_selector("#rule-drop-low-content")
    assert not desk.home.rules.exists() and not desk.home.context.exists()


def test_only_what_was_previewed_is_saved(desk, decided, web):
    tried = web.get(EDIT).submit(EDIT, rules=json.dumps(NO_ADS))
    for change in ({"rules": "[]"}, {"interest_topics": "数据库"}):
        again = tried.submit(EDIT, do="save", **change)
        assert "还没有保存" in again.flash and not desk.home.rules.exists()
    again.submit(EDIT, do="save")
    assert saved(desk.home.rules) == NO_ADS and saved(desk.home.context) == {"interest_topics": ["数据库"]}
    assert desk.run().outcomes == {"广告：备份": "drop", "重试": "keep"}


def test_a_preview_sets_apart_what_earlier_saves_changed(desk, decided, web):
    desk.write(desk.home.rules, NO_ADS)
    tried = web.get(EDIT).submit(EDIT, rules=json.dumps(NO_ADS[:1]))
    assert tried.texts("td.article a") == ["重试"] and "另有 1 篇因更早保存" in tried.text


def test_rules_read_as_sentences_in_either_language(desk, web):
    web.prefer(language="en")
    page = web.get("/ui/rules")
    assert page.texts(".when > span")[:4] == ["If", "it has next to no text", "and", "all of it was read"]
    assert not has_cjk(page.text)
    web.prefer(language="zh")
    odd = rule("odd", "keep", ("item.author", "exists", False), ("summary.worth_keeping", "ne", True), enabled=False)
    desk.write(desk.home.rules, [odd, *NO_ADS])
    assert web.get("/ui/rules").texts(".when > :not(.muted)") == ["标题 包含 广告", "作者 不存在", "不值得保存"]


def test_a_file_edited_meanwhile_is_never_overwritten(desk, web):
    tried = web.get(EDIT).submit(EDIT, rules=json.dumps(NO_ADS))
    desk.write(desk.home.rules, theirs := [rule("theirs", "keep")])
    refused = tried.submit(EDIT, do="save", status=422)
    assert "在别处被改过" in refused.error and json.loads(refused.fields(EDIT)["rules"]) == NO_ADS
    refused.submit(EDIT, status=422)
    assert saved(desk.home.rules) == theirs
    done = web.get(EDIT).submit(EDIT, rules="[]").submit(EDIT, do="save")
    desk.write(desk.home.rules, theirs)
    assert "没有撤销" in done.submit("/ui/rules/undo", status=422).error and saved(desk.home.rules) == theirs


def test_a_save_keeps_what_it_does_not_edit_and_undoing_restores_the_bytes(desk, web):
    desk.write(desk.home.rules, NO_ADS)
    rules, context = desk.home.rules.read_bytes(), '{"mine": 1,\r\n"interest_topics": "数据库、知识管理"}'.encode("gbk")
    desk.home.context.write_bytes(context)
    assert "与已保存的内容相同" in web.get(EDIT).submit(EDIT).text
    done = web.get(EDIT).submit(EDIT, interest_keywords="Agent").submit(EDIT, do="save")
    assert saved(desk.home.context) == {
        "mine": 1,
        "interest_topics": "数据库、知识管理",
        "interest_keywords": ["Agent"],
    }
    assert desk.home.rules.read_bytes() == rules and "管理员于" in done.text
    done.submit("/ui/rules/undo", within="main")
    undone = done.undo()  # the same, asked from elsewhere
    assert desk.home.context.read_bytes() == context
    undone.submit("/ui/rules/undo")
    assert saved(desk.home.context)["interest_keywords"] == ["Agent"]


def test_a_save_that_fails_halfway_changes_nothing(desk, web, monkeypatch):
    write = journal.write_atomically

    def full_disk(path, content, **options):
        if path.name == desk.home.context.name:
            raise OSError(28, "No space left on device")
        write(path, content, **options)

    tried = web.get(EDIT).submit(EDIT, rules="[]", interest_topics="数据库")
    monkeypatch.setattr(journal, "write_atomically", full_disk)
    assert "No space left" in tried.submit(EDIT, do="save", status=500).text
    assert {path.name for path in desk.home.rules.parent.iterdir()} <= {".lock"}


def test_faults_name_their_rule_and_line(desk, web):
    text = "\n" + json.dumps(
        [NO_ADS[1], rule("typo", "dorp"), rule("other", "drop", ("item.titel", "eq", "x"))], indent=2
    )
    lines = [next(n for n, line in enumerate(text.split("\n"), 1) if word in line) for word in ("dorp", "titel")]
    refused = web.get(EDIT).submit(EDIT, rules=text, interest_topics="数据库", status=422)
    assert f"第 {lines[0]} 行，规则 2 (typo)，action.decision: decision 不能是“dorp”。是想写“drop”吗？" in refused.error
    assert f"第 {lines[1]} 行，规则 3 (other)" in refused.error and refused.texts("mark") == list(map(str, lines))
    assert refused.fields(EDIT).items() >= {"rules": text, "interest_topics": "数据库"}.items()
    web.prefer(language="en")
    refused = refused.submit(EDIT, rules='[\n{"rule_id"："a"}]', status=422)
    assert "line 2, column 11" in refused.error and refused.texts("mark") == ["2"]


def test_broken_files_can_be_mended_here(desk, web):
    desk.write(desk.home.context, '{"interest_topics": ["数据库",]}')
    desk.write(desk.home.rules, "")
    assert "filter_context.personal.json 第 1 行" in web.get("/ui/rules").error
    tried = web.get(EDIT).submit(EDIT, context='{"interest_topics": ["数据库"]}', do="defaults")
    assert tried.submit(EDIT, do="save").texts(".chips") == ["数据库"]


def test_a_long_preview_is_bounded_and_paged(desk, site, web, monkeypatch):
    monkeypatch.setattr("signaldesk.reader.rule_editing.MOST_REPLAYED", 52)
    desk.subscribe(site.serve("/feed", rss(*map(str, range(53)))))
    desk.run()
    tried = web.get(EDIT).submit(EDIT, rules=json.dumps([rule("all", "drop")]))
    assert "只试算了最新的 52 篇" in tried.text
    assert len(web.get(tried.select("a[rel=next]")[0].attrs["href"]).select("tbody tr")) == 2
