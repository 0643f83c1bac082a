"""The engine against the manual, which is restated here on whole numbers and sets."""

import json

from hypothesis import given
from hypothesis import strategies as st

from signaldesk.core.errors import InputError
from signaldesk.reader import filtering
from signaldesk.reader.models import Item, Summary
from signaldesk.rules.engine import decide
from signaldesk.rules.models import Rule
from signaldesk.rules.operators import OPERATORS, mentions
from tests.fakes.model import SUMMARY
from tests.support.samples import rule

MEANINGS = {
    "eq": lambda a, b: a == b,
    "ne": lambda a, b: a != b,
    "gte": lambda a, b: a >= b,
    "lte": lambda a, b: a <= b,
    "in": lambda a, b: a == b,
    "not_in": lambda a, b: a != b,
}
CONDITIONS = st.lists(
    st.sampled_from(
        [
            {"field": field, "op": op, "value": value}
            for field in "xy"
            for op in MEANINGS
            for value in (0, 1, {"from_field": "y"})
        ]
    ),
    max_size=2,
)
RULES = st.fixed_dictionaries(
    {
        "enabled": st.sampled_from([True, True, True, False]),
        "stop_on_match": st.booleans(),
        "conditions_all": CONDITIONS,
        "conditions_any": CONDITIONS,
        "action": st.fixed_dictionaries(
            {"decision": st.sampled_from(["keep", "drop", "review"]), "priority": st.integers(-1, 1)}
        ),
    }
)


@given(st.lists(RULES, min_size=2, max_size=5))
def test_the_decision_is_the_manuals(raws):
    rules = [Rule(rule_id=str(number), **raw) for number, raw in enumerate(raws)]
    for facts in ({"x": x, "y": y} for x in (None, 0, 1, 2) for y in (None, 0, 1)):

        def holds(condition, facts=facts):
            sides = facts[condition["field"]], facts["y"] if isinstance(value := condition["value"], dict) else value
            return None not in sides and MEANINGS[condition["op"]](*sides)

        matching = [
            (-raw["action"]["priority"], number)
            for number, raw in enumerate(raws)
            if raw["enabled"]
            and all(map(holds, raw["conditions_all"]))
            and any([*map(holds, raw["conditions_any"])] or [True])
        ]
        stop = min((place for place in matching if raws[place[1]]["stop_on_match"]), default=(9, 0))
        counted = [number for rank, number in sorted(matching) if (rank, number) <= stop]
        said = [raws[number]["action"]["decision"] for number in counted]
        result = decide(rules, facts)
        assert result.matched_rules == list(map(str, counted))
        assert result.decision == max(["review", *said], key=["review", "keep", "drop"].index)


WORDS = st.sampled_from(["ai", "said", "aim", "c", "c++", "c#", "go", "a.i", "(a+)+", "a|c", "[ac]", "\\w"])


@given(st.lists(WORDS, max_size=3), WORDS, st.sampled_from([" ", "，", "用"]), st.sampled_from([str, str.upper]))
def test_a_term_is_mentioned_only_whole_and_is_never_a_pattern(words, term, between, case):
    # A mark ends a word too.
    inside = {"c": {"a|c"}}.get(term, set())
    assert mentions(case(between.join(words)), term) == (term in words or not inside.isdisjoint(words))


LEAVES = st.sampled_from(
    [None, True, 0, 1e308, 10**400, "", " ", "-", "\0", "\ud800", "(", "资讯", "0001-01-01T00:00+14"]
)
FIELDS = st.sampled_from([*filtering.field_names(), "context.own"])
VALUES = LEAVES | st.lists(LEAVES | st.lists(LEAVES, max_size=1), max_size=2)


@given(FIELDS, VALUES | st.fixed_dictionaries({"from_field": FIELDS}), VALUES)
def test_a_rule_is_refused_when_it_is_read_or_never(field, value, own):
    summary = Summary(title="t", url="u", **SUMMARY)
    item = Item(item_id="1", title="t", url="u", published_at="2026-03-25T00:00:00Z")
    for op in (*OPERATORS, "exists"):
        try:
            context = filtering.Context(own=filtering.parse_json(json.dumps(own), "context"))
            rules = filtering.read_rules(json.dumps([rule("r", "keep", (field, op, value))]), "rules", context)
        except InputError as error:
            assert str(error).startswith(("rules", "context"))
            continue
        criteria = filtering.Criteria(rules=rules, context=context)
        stored = filtering.Criteria.model_validate_json(criteria.model_dump_json())  # as a run keeps them
        assert filtering.decide(stored, summary, item, None) == filtering.decide(criteria, summary, item, None)
