from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from signaldesk.rules.engine import decide, drops_regardless
from signaldesk.rules.models import Rule
from tests.support.samples import rule


def run(rules, facts):
    return decide([Rule.model_validate(raw) for raw in rules], facts)


def holds(actual, op, *value):
    return run([rule("r", "keep", ("a.b", op, *value))], {"a": {"b": actual}}).decision == "keep"


@pytest.mark.parametrize(
    ("actual", "op", "value", "expected"),
    [
        ("ＡＩ Agent", "eq", "ai agent", True),
        (1, "eq", True, False),
        ("a", "ne", "A", False),
        ("RSS", "in", ["rss", "atom"], True),
        ("rss", "in", "rss feed", False),
        ("RSS", "not_in", ["rss"], False),
        ("Knowledge Base", "contains", "LEDGE", True),
        (["knowledge"], "contains", "ledge", False),
        (["Knowledge"], "contains", "knowledge", True),
        (["ＲＳＳ", "x"], "overlap", ["rss"], True),
        (["x"], "overlap", [], False),
        (3, "gte", 3, True),
        (3, "lte", 2.5, False),
        ("3", "gte", 2, False),
        (datetime(2026, 3, 25, tzinfo=UTC), "gte", "2026-03-25T08:00:00+08:00", True),
        ("用AI写代码", "mentions", "ai", True),
        ("He said so", "mentions", "AI", False),
        ("Modern C++ and C#", "mentions", "C", False),
        ("Modern C++ and C#", "mentions", ["Go", "c++"], True),
        ("个人知识管理系统", "mentions", "知识管理", True),
        ("AI 编程", "mentions", "AI编程", True),
        ("AIAgent 入门", "mentions", "ai-agent", True),
        ("Qwen 38B", "mentions", "3-8B", False),
        (["x", "AI Agent"], "mentions", "agent", True),
        ("anything", "mentions", ["", " "], False),
        ("a+b", "mentions", ".*", False),
        ("", "exists", True, True),
    ],
)
def test_operators(actual, op, value, expected):
    assert holds(actual, op, value) is expected


@pytest.mark.parametrize("op", ["eq", "ne", "in", "not_in", "contains", "overlap", "gte", "lte", "mentions"])
def test_a_missing_field_makes_a_condition_false(op):
    assert not holds(None, op, "x")
    assert not holds("x", op, {"from_field": "context.absent"})


def test_exists():
    assert [holds(None, "exists"), holds(None, "exists", False), holds(0, "exists")] == [False, True, True]


def test_drop_beats_keep_whatever_the_priority():
    result = run(
        [rule("low", "drop", priority=1), rule("high", "keep", priority=9), rule("off", "review", enabled=False)], {}
    )
    assert (result.decision, result.matched_rules, result.priority) == ("drop", ["high", "low"], 9)


def test_stop_on_match_hides_what_follows():
    assert run([rule("low", "drop"), rule("high", "keep", priority=1, stop_on_match=True)], {}).decision == "keep"


def test_all_and_any_must_both_hold_and_no_match_is_review():
    either = [{"field": "b", "op": "eq", "value": 1}, {"field": "c", "op": "eq", "value": 1}]
    rules = [rule("r", "keep", ("a", "eq", 1), conditions_any=either)]
    decisions = [run(rules, facts).decision for facts in ({"a": 1, "c": 1}, {"a": 1}, {"b": 1})]
    assert decisions == ["keep", "review", "review"]


conditions = st.lists(
    st.fixed_dictionaries(
        {
            "field": st.sampled_from(["known", "unknown"]),
            "op": st.sampled_from(["eq", "ne", "exists"]),
            "value": st.sampled_from([True, False, {"from_field": "unknown"}]),
        }
    ),
    max_size=2,
)
rules = st.builds(
    Rule,
    rule_id=st.just("r"),
    description=st.just(""),
    enabled=st.just(True),
    stop_on_match=st.booleans(),
    conditions_all=conditions,
    conditions_any=conditions,
    action=st.fixed_dictionaries(
        {"decision": st.sampled_from(["keep", "drop", "review"]), "priority": st.integers(0, 2)}
    ),
)


@given(st.lists(rules, max_size=4), st.booleans())
def test_an_early_drop_is_a_drop_for_every_possible_summary(rules, known):
    if drops_regardless(rules, {"known": known}, {"unknown"}):
        assert {decide(rules, {"known": known, "unknown": value}).decision for value in (True, False, None)} == {"drop"}
