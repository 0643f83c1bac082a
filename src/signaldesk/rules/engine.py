"""Rules run from the highest priority down, in file order among equals, until a matching
rule says `stop_on_match`. Of the matches, any drop wins, then any keep; otherwise review.
"""

from collections.abc import Collection, Iterable, Mapping

from signaldesk.rules.models import Condition, Decision, FilterDecisionResult, Rule, RuleMatch
from signaldesk.rules.operators import OPERATORS

Facts = Mapping[str, object]


def decide(rules: Iterable[Rule], facts: Facts) -> FilterDecisionResult:
    matches = []
    for rule in in_order(rules):
        if _matches(rule, facts, unknown=()):
            matches.append(RuleMatch(rule_id=rule.rule_id, **rule.action.model_dump()))
            if rule.stop_on_match:
                break
    said = {match.decision for match in matches}
    decision: Decision = "drop" if "drop" in said else "keep" if "keep" in said else "review"
    return FilterDecisionResult(
        decision=decision,
        matched_rules=[match.rule_id for match in matches],
        reasons=[match.reason or match.rule_id for match in matches],
        labels=sorted({label for match in matches for label in match.labels}),
        priority=matches[0].priority if matches else 0,
        matches=matches,
    )


def drops_regardless(rules: Iterable[Rule], facts: Facts, unknown: Collection[str]) -> bool:
    """Whether the decision is drop whatever the `unknown` fields turn out to hold."""
    for rule in in_order(rules):
        matches = _matches(rule, facts, unknown)
        if rule.action.decision == "drop":
            if matches:
                return True
        elif rule.stop_on_match and matches is not False:
            return False
    return False


def in_order(rules: Iterable[Rule]) -> list[Rule]:
    return sorted((rule for rule in rules if rule.enabled), key=lambda rule: -rule.action.priority)


def _matches(rule: Rule, facts: Facts, unknown: Collection[str]) -> bool | None:
    """None means that it depends on an unknown field."""
    results = {_holds(condition, facts, unknown) for condition in rule.conditions_all}
    if rule.conditions_any and False not in results:
        options = {_holds(condition, facts, unknown) for condition in rule.conditions_any}
        results.add(True if True in options else None if None in options else False)
    return False if False in results else None if None in results else True


def _holds(condition: Condition, facts: Facts, unknown: Collection[str]) -> bool | None:
    if condition.field in unknown or condition.from_field in unknown:
        return None
    actual = _look_up(facts, condition.field)
    expected = _look_up(facts, condition.from_field) if condition.from_field else condition.value
    if condition.op == "exists":
        return (actual is not None) == (expected is not False)
    return actual is not None and expected is not None and OPERATORS[condition.op](actual, expected)


def _look_up(facts: Facts, path: str) -> object:
    value: object = facts
    for name in path.split("."):
        if not isinstance(value, Mapping):
            return None
        value = value.get(name)
    return value
