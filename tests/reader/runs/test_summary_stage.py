import asyncio

import pytest

from tests.fakes.model import KEY, MODEL, SUMMARY, completion, error
from tests.support.samples import article_html, rule

pytestmark = pytest.mark.usefixtures("short_waits")


def test_title_and_url_are_ours_and_a_repeated_preview_is_free(desk, freshrss, model):
    freshrss.fill(3)
    model.script = lambda text, body: completion(SUMMARY | {"title": "forged", "url": "https://forged.invalid"})
    first, second = desk.run(), desk.run()
    assert (first.candidate("a000").url, first.candidate("a000").summarizer) == ("https://site.invalid/a000", MODEL)
    assert (first.report.usage.calls, first.report.usage.prompt_tokens) == (3, 300)
    assert (second.report.usage.calls, second.report.usage.cached, len(model.calls)) == (0, 3, 3)


def test_an_edited_prompt_is_used_and_comes_first(desk, freshrss, model):
    freshrss.fill(1)
    desk.configure(SIGNALDESK_LANGUAGE="en")
    desk.write(desk.home.summary_prompt, "Be {brief}, in {language}.")
    assert desk.run().titles == ["a000"]
    assert model.calls[0]["messages"][0]["content"].startswith("Be {brief}, in English.")


def test_no_call_for_what_the_rules_drop_anyway(desk, freshrss, model):
    for title in ("广告 a", "muted", "normal"):
        freshrss.add(title)
    freshrss.add("empty", url="", html="")
    desk.write(
        desk.home.rules,
        [
            rule("ads", "drop", ("summary.title", "contains", "广告")),
            rule("muted", "drop", ("item.url", "contains", "muted")),
            rule("news", "drop", ("summary.category", "eq", "资讯")),
        ],
    )
    assert desk.run().outcomes == {"广告 a": "drop", "muted": "drop", "normal": "review", "empty": "review"}
    assert model.titles == ["normal"]


def test_a_long_article_is_cut_and_cut_again_for_a_small_context(desk, freshrss, model):
    freshrss.add("long", html=article_html("long") * 60)
    assert 3500 < desk.run().candidate("long").cut.sent_chars <= 4000
    freshrss.add("longer", html=article_html("longer") * 70)
    model.script = lambda text, body: error(400, "", "exceed_context_size_error") if len(text) > 2000 else None
    assert desk.run().candidate("longer").cut.sent_chars <= 2000


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize(
    ("answer", "tries"),
    [
        (lambda: error(500, "oops"), 4),
        (lambda: completion("no json"), 4),
        (lambda: error(400, "Content Exists Risk"), 1),
    ],
)
@pytest.mark.parametrize("others", [0, 3])
def test_one_bad_article_goes_out_for_review(desk, freshrss, model, answer, tries, others):
    freshrss.fill(others)
    freshrss.add("bad")
    model.script = lambda text, body: answer() if text.startswith("bad") else None
    result = desk.consume()
    bad = result.candidate("bad")
    assert (result.status.status, result.status.stats.summaries_failed, freshrss.unread) == ("success", 1, [])
    assert (bad.decision, bad.summary, bad.summarizer, bad.rank) == ("review", "", "none", others + 1)
    assert bad.error in bad.reasons
    assert model.titles.count("bad") == tries


@pytest.mark.parametrize("status", [500, 403, 429])
def test_bad_articles_that_fail_first_do_not_block_the_rest(desk, freshrss, model, status):
    freshrss.fill(30)
    freshrss.fill(count := 1 if status == 429 else 20, "bad")
    model.script = lambda text, body: error(status, "oops") if text.startswith("bad") else asyncio.sleep(0.1)
    stats = desk.consume(timeout_seconds=2).status.stats
    assert (stats.keep, stats.summaries_failed) == (30, count)


@pytest.mark.parametrize(("new", "answer"), [(2, lambda: error(503, "down")), (8, lambda: completion(""))])
def test_cached_summaries_do_not_vouch_for_a_dead_provider(desk, freshrss, model, new, answer):
    freshrss.fill(10)
    desk.run()
    freshrss.fill(new, "new")
    model.script = lambda text, body: answer()
    assert (desk.consume().status.status, len(freshrss.unread)) == ("failed", 10 + new)


def test_a_refusal_is_not_sought_again(desk, freshrss, model):
    freshrss.fill(1)
    model.script = lambda text, body: error(400, "Content Exists Risk")
    assert desk.run().candidate("a000").error == desk.run().candidate("a000").error
    assert len(model.calls) == 1


def test_the_last_try_can_save_an_item(desk, freshrss, model):
    freshrss.fill(2)
    model.script = lambda text, body: error(500, "oops") if len(model.calls) == 1 else None
    assert desk.run(max_retries=0).status.stats.keep == 2


@pytest.mark.parametrize(
    ("settings", "answer", "remedy"),
    [
        ({"LLM_API_KEY": KEY + "-wrong"}, None, "LLM_API_KEY"),
        ({"LLM_MODEL": "retired"}, None, "Model Not Exist"),
        ({"LLM_DAILY_TOKEN_BUDGET": 300}, None, "budget"),
        ({}, lambda: error(429, "余额不足", "1113"), "Top up"),
        ({}, lambda: error(503, "down"), "HTTP 503"),
        ({}, lambda: completion("no json"), "article after article"),
    ],
)
def test_an_unusable_provider_stops_the_run_with_nothing_consumed(desk, freshrss, model, settings, answer, remedy):
    titles = freshrss.fill(100)
    desk.configure(**settings)
    model.script = lambda text, body: answer and answer()
    failed = desk.consume()
    assert (failed.status.status, failed.status.recovery.resume_from_stage) == ("failed", "generate_summaries")
    assert remedy in failed.status.error_summary
    assert len(set(model.titles)) < 50
    assert freshrss.unread == titles
    for path in desk.home.root.rglob("*"):
        assert path.name == ".env" or path.is_dir() or KEY.encode() not in path.read_bytes()
    desk.configure(model, LLM_DAILY_TOKEN_BUDGET="")
    model.script = lambda text, body: None
    assert (desk.resume(failed).status.stats.keep, freshrss.unread) == (100, [])


@pytest.mark.parametrize("count", [1, 5])
def test_a_dead_provider_fails_even_a_small_run(desk, freshrss, model, count):
    freshrss.fill(count)
    model.script = lambda text, body: error(500, "down")
    assert desk.consume().status.status == "failed"
    model.stop()
    assert "nothing accepts" in desk.consume().status.error_summary


def test_the_extractive_summariser_never_stands_in(desk, freshrss, model):
    freshrss.fill(1)
    model.stop()
    failed = desk.run()
    desk.configure(LLM_API_URL="", LLM_API_KEY="", LLM_MODEL="")
    assert "settings are missing" in desk.resume(failed).status.error_summary
    assert desk.run().candidate("a000").summarizer == "extractive"


def test_a_headline_whose_page_is_down_is_not_dropped_as_empty(desk, freshrss, model, site):
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
    for title, status in (("down", 503), ("blocked", 403), ("gone", 404)):
        freshrss.add(title, url=site.serve(f"/{title}", status), html="<a>Comments</a>")
    assert desk.consume().outcomes == {"down": "review", "blocked": "review", "gone": "drop"}
    assert model.calls == []
