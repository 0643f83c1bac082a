import pytest

from signaldesk.core.errors import InputError
from signaldesk.reader import filtering
from signaldesk.reader.models import Article, Summary
from tests.fakes.model import SUMMARY
from tests.support.samples import rule


def decide(desk, context=None, flags=None, **summary):
    return filtering.decide(
        filtering.load_criteria(desk.home, "zh", context=context),
        Summary(**{"title": "标题", "url": "https://site.invalid/a"} | SUMMARY | summary),
        None,
        Article(title="", url="", text="正文", quality_flags=dict.fromkeys(flags, True)) if flags else None,
    )


def test_a_lasting_method_on_a_topic_of_interest(desk):
    result = decide(desk, {"interest_topics": ["可靠性", "别的"]})
    assert (result.decision, result.priority) == ("keep", 80)
    assert result.matched_rules == ["keep-worth-keeping-method", "keep-interest-topic"]
    assert result.labels == ["durable", "interest", "summary", "topic-match"]
    assert result.matches[0].labels == ["summary", "durable"]


@pytest.mark.parametrize(
    ("flags", "decision"),
    [
        (["is_low_content"], "drop"),
        (["is_low_content", "is_blocked"], "drop"),
        (["is_low_content", "is_truncated"], "keep"),
        (["is_blocked", "is_truncated"], "review"),
        (["is_paywalled"], "review"),
    ],
)
def test_default_rules_on_quality(desk, flags, decision):
    assert decide(desk, flags=flags).decision == decision


def test_saved_keywords_keep_and_watched_terms_label(desk):
    desk.write(desk.home.context, {"interest_keywords": "Agent，RAG"})
    desk.write(desk.home.watchlist, {"terms": ["Cron", {"term": "Memory"}]})
    assert decide(desk, category="资讯", keywords=["rag"]).decision == "keep"
    assert decide(desk, category="资讯", keywords=["storage"]).decision == "review"
    assert "watch" in decide(desk, title="Agent memory").labels


def test_a_context_may_have_keys_of_its_own_but_no_misspelt_one(desk):
    desk.write(
        desk.home.rules, [rule("mute", "drop", ("summary.keywords", "overlap", {"from_field": "context.muted"}))]
    )
    assert decide(desk, {"muted": ["幂等"]}).decision == "drop"
    with pytest.raises(InputError, match="Did you mean 'interest_keywords'"):
        decide(desk, {"interest_keyword": ["x"]})


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (
            rule("r", "keep", ("summary.categroy", "eq", "资讯")),
            r"conditions_all\[0\].field.*Did you mean 'summary.category'",
        ),
        (rule("r", "keep", ("is_paywalled", "eq", True)), "Did you mean 'article.quality_flags.is_paywalled'"),
        (rule("r", "keep", ("summary.topics", "overlaps", ["x"])), "Did you mean 'overlap'"),
        (
            rule("r", "keep", ("summary.topics", "overlap", {"from_field": "context.topics"})),
            "Did you mean 'context.interest_topics'",
        ),
        (rule("r", "keep", ("summary.category", "in", ["方法"])), "Did you mean '方法论'"),
        (rule("r", "keep", ("summary.worth_keeping", "eq", "true")), "without quotes"),
        (rule("r", "keep", ("summary.topics", "eq", "x")), "Did you mean 'contains'"),
        (rule("r", "keep", ("item.title", "gte", 3)), "numbers and dates"),
        (rule("r", "keep", ("item.title", "contains")), "needs a value"),
        (rule("r", "kep"), "Did you mean 'keep'"),
        (rule("r", "drop", condition_all=[]), "Did you mean 'conditions_all'"),
        (rule("good", "drop"), "same id"),
    ],
)
def test_a_bad_rule_is_refused_with_its_place_before_anything_is_fetched(desk, freshrss, bad, message):
    desk.write(desk.home.rules, [rule("good", "keep"), bad])
    with pytest.raises(InputError, match=rf"filter_rules.json, line \d+, rule 2 \({bad['rule_id']}\).*{message}"):
        desk.run()
    assert freshrss.requests == []
