import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from signaldesk.core.errors import InputError
from signaldesk.core.text import term_key
from signaldesk.terms import configs
from tests.fakes.model import SUMMARY, completion
from tests.support.samples import rule


def test_spellings_are_one_term_and_languages_stay_three(keeper):
    keeper.count(
        1, "AI Agent|ai-agent|C", "AI Agent|C++", "ＡＩ　ａｇｅｎｔ|C#", "AIAgent|c＋＋", "GPT-4|3-8B|38B", "gpt4"
    )
    assert keeper.totals() == {"AI Agent": 4, "C++": 2, "GPT-4": 2, "C": 1, "C#": 1, "3-8B": 1, "38B": 1}


@given(st.text())
def test_a_key_ignores_case_and_outer_space(term):
    assert term_key(f" {term.casefold()}\t") == term_key(term)


@pytest.mark.usefixtures("each_database")
def test_an_article_counts_once_however_often_it_is_run(desk, keeper, freshrss, model):
    freshrss.fill(2)
    desk.run(), desk.consume()
    run = desk.run(include_read=True)
    desk.write(path := desk.home.root / "again.json", run.payload.model_dump(mode="json") | {"date": "2026-03-01"})
    assert desk.app.terms.index(path, None).new_articles == 0
    assert keeper.totals() == {"重试": 2, "幂等": 2}
    assert (desk.home.term_index / "daily" / f"{run.payload.date}.json").exists()


@pytest.mark.usefixtures("each_database")
def test_a_changed_alias_or_stop_word_corrects_the_past_both_ways(desk, keeper):
    keeper.count(1, "LLM|大模型|文章", "大语言模型")
    keeper.count(2, "大模型")
    before = keeper.totals()
    desk.write(desk.home.aliases, {"大模型": "LLM", "大语言模型": "大模型"})
    desk.write(desk.home.stopwords, ["文章"])
    keeper.count(3, "llm")
    assert (keeper.daily(1), keeper.daily(2), keeper.totals()) == ({"LLM": 2}, {"LLM": 1}, {"LLM": 4})
    desk.home.aliases.unlink(), desk.home.stopwords.unlink()
    keeper.bundle()
    assert keeper.totals() == before | {"LLM": 2}


@pytest.mark.parametrize("spelling", ["llm", "大模型"])
def test_rules_see_names_and_aliases_but_no_stop_words(desk, freshrss, model, spelling):
    freshrss.fill(1)
    model.script = lambda text, body: completion(SUMMARY | {"keywords": ["大模型", "广告"]})
    desk.write(desk.home.aliases, {"LLM": ["大模型"]})
    desk.write(desk.home.stopwords, {"stopwords": ["广告"]})
    rules = [rule(d, d, ("summary.keywords", "contains", term)) for d, term in (("keep", spelling), ("drop", "广告"))]
    desk.write(desk.home.rules, rules)
    assert desk.run().outcomes == {"a000": "keep"}


def test_the_files_come_back_from_the_database(keeper):
    keeper.count(1, "a")
    shutil.rmtree(keeper.home.term_index)
    keeper.count(2, "a")
    assert (keeper.daily(1), keeper.totals()) == ({"a": 1}, {"a": 2})


def test_files_that_we_did_not_write_are_counted_and_kept(desk, keeper):
    theirs = {"2026-03-01.json": '{"terms": {"a": 3}}', "2026-03-02.json": "{broken"}
    for name, text in theirs.items():
        desk.write(desk.home.term_index / "daily" / name, text)
    with pytest.raises(InputError, match=r"2026-03-02\.json, line 1"):
        keeper.bundle()
    keeper.count(2, "A")
    keeper.count(1, "a", "a")  # which may well be among the three
    keeper.count(3, "b")
    assert keeper.totals() == {"a": 4, "b": 1}
    assert {path.name: path.read_text("utf-8") for path in desk.home.term_index.glob("imported/*/*")} == theirs


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_configs_as_notepad_saves_them(desk, keeper, encoding):
    files = {
        desk.home.aliases: {"大语言模型": "大模型"},
        desk.home.stopwords: ["阅读原文"],
        desk.home.watchlist: {"terms": ["定时任务"]},
        desk.home.context: {"interest_keywords": ["知识管理"]},
        desk.home.cleanup_policy: {"watch_min_articles": 1},
    }
    desk.home.aliases.parent.mkdir(parents=True)
    for path, data in files.items():
        path.write_text(json.dumps(data, ensure_ascii=False, indent=2), encoding, newline="\r\n")
    keeper.count(1, "大语言模型|阅读原文|定时任务|知识管理")
    assert [entry.term for entry in keeper.suggest().watch_terms] == ["大模型"]
    keeper.apply(watched=["大模型"])
    assert configs.watchlist(desk.home.watchlist).terms() == ["定时任务", "大模型"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("aliases", '{\r\n"a": "b",\r\n}', "term_aliases.json, line 3"),
        ("aliases", '{\n"a": "b",\n"c": 1}', "term_aliases.json, line 3: 'c' needs its name"),
        ("aliases", '{\n"x": "b",\n"B": "X"}', "term_aliases.json, line 2: the aliases form a cycle"),
        ("aliases", '{\n"ai": "b",\n"AI": "c"}', "term_aliases.json, line 3: 'AI' is an alias of both"),
        ("stopwords", '["a",\n true]', "term_stopwords.json, line 2"),
        ("stopwords", '{"stop": ["a"]}', "term_stopwords.json: expected"),
        ("watchlist", '{"terms":\n[“a”]}', "term_watchlist.json, line 2"),
    ],
)
def test_a_broken_config_is_refused_with_its_place(desk, keeper, freshrss, name, text, message):
    desk.write(getattr(desk.home, name), text)
    for use in (desk.run, keeper.bundle):
        with pytest.raises(InputError, match=message):
            use()
