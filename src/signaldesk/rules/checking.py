"""Refuses a rule that is malformed or could never mean what it says, and says where it is."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError

from signaldesk.core.errors import InputError, suggest
from signaldesk.core.text import fold
from signaldesk.rules.lines import Lines
from signaldesk.rules.models import Action, Condition, Decision, Operator, Rule
from signaldesk.rules.operators import as_time, is_number

# For each dotted path: its type, or the tuple of its allowed values. `object` is anything.
FieldTypes = Mapping[str, type | tuple[str, ...]]

MAX_RULES = MAX_TERMS = 10_000
_MOST_FAULTS = 100
_TEXT_OPERATORS = ("contains", "mentions")


def fields_of(model: type[BaseModel], prefix: str = "") -> dict[str, type | tuple[str, ...]]:
    """The fields that rules may name when the facts are a dump of `model`."""
    found: dict[str, type | tuple[str, ...]] = {}
    for name, info in model.model_fields.items():
        kind: Any = info.annotation
        if get_origin(kind) in (Union, UnionType):
            kind = next(option for option in get_args(kind) if option is not NoneType)
        while hasattr(kind, "__metadata__"):
            kind = kind.__origin__
        if get_origin(kind) is Literal:
            found[prefix + name] = get_args(kind)
        elif isinstance(kind, type) and issubclass(kind, BaseModel):
            found |= {prefix + name: dict, **fields_of(kind, f"{prefix}{name}.")}
        else:
            found[prefix + name] = get_origin(kind) or kind
    return found


def parse_rules(data: object, fields: FieldTypes, source: str, text: str | None = None) -> list[Rule]:
    """The faults of the file are named at once; with their lines, given the JSON `text` that `data` was read from."""
    if not isinstance(data, list):
        raise InputError(f"{source}: the top level must be a list of rules, [ {{…}}, {{…}} ].")
    if len(data) > MAX_RULES:
        raise InputError(f"{source} has more rules than the limit of {MAX_RULES:,}.")
    rules: dict[str, Rule] = {}
    report: list[str] = []
    lines = Lines(text) if text else None
    for number, raw in enumerate(data, 1):
        try:
            rule = Rule.model_validate(raw)
        except ValidationError as error:
            faults = list(_shape_faults(error))
        else:
            faults = list(_meaning_faults(rule, fields))
            if rule.rule_id in rules:
                faults.append("rule_id: an earlier rule has the same id.")
            rules[rule.rule_id] = rule
        name = f" ({raw['rule_id']})" if isinstance(raw, dict) and raw.get("rule_id") else ""
        for fault in faults[: _MOST_FAULTS - len(report)]:
            line = f", line {lines.of(number - 1, fault.partition(': ')[0])}" if lines else ""
            report.append(f"{source}{line}, rule {number}{name}, {fault}")
    if report:
        raise InputError("\n".join(report))
    return list(rules.values())


def _shape_faults(error: ValidationError) -> Iterator[str]:
    for fault in error.errors():
        path = fault["loc"]
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
        if fault["type"] == "extra_forbidden":
            owner: type[BaseModel] = Rule if len(path) == 1 else Action if path[0] == "action" else Condition
            yield f"{place}: unknown key. {suggest(str(path[-1]), owner.model_fields)}"
        elif fault["type"] == "literal_error":
            choices = get_args(Operator if path[-1] == "op" else Decision)
            yield f"{place}: unknown {path[-1]} '{fault['input']}'. {suggest(str(fault['input']), choices)}"
        else:
            yield f"{place or 'as a whole'}: {fault['msg']}."


def _meaning_faults(rule: Rule, fields: FieldTypes) -> Iterator[str]:
    for group in ("conditions_all", "conditions_any"):
        for index, condition in enumerate(getattr(rule, group)):
            if fault := _condition_fault(condition, fields):
                yield f"{group}[{index}].{fault}"


def _condition_fault(condition: Condition, fields: FieldTypes) -> str | None:
    field, op, value = condition.field, condition.op, condition.value
    if field not in fields:
        return f"field: {_unknown(field, fields)}"
    kind = fields[field]
    if op == "exists":
        return None if value is None or isinstance(value, bool) else "value: 'exists' takes true or false."
    if kind is dict:
        return f"op: '{field}' is a group of fields, so only 'exists' applies."
    if op in ("gte", "lte") and kind not in (int, float, datetime, object):
        return f"op: '{op}' compares numbers and dates, and '{field}' is neither."
    if op in _TEXT_OPERATORS and kind in (bool, int, float, datetime):
        return f"op: '{op}' searches text, and '{field}' is not text."
    if op == "overlap" and kind not in (list, object):
        return f"op: 'overlap' is for lists, and '{field}' is not one. Did you mean 'contains' or 'in'?"
    if isinstance(value, str) and "." in value and value in fields:
        return f'value: to compare with that field, write {{"from_field": "{value}"}}.'
    if isinstance(value, dict):
        if list(value) != ["from_field"] or not isinstance(other := value["from_field"], str):
            return 'value: an object here must be {"from_field": "the.field"}.'
        return None if other in fields else f"value.from_field: {_unknown(other, fields)}"
    if isinstance(value, list) and len(value) > MAX_TERMS:
        return f"value: more elements than the limit of {MAX_TERMS:,}."
    if value is None:
        return f"value: '{op}' needs a value."
    if op in ("eq", "ne", "gte", "lte") and kind is not object and isinstance(value, list) != (kind is list):
        better = "contains" if kind is list else "in"
        return f"op: '{op}' cannot compare a list with a single value. Did you mean '{better}'?"
    faults = (_value_fault(element, kind, op) for element in (value if isinstance(value, list) else [value]))
    return next((f"value: {fault}" for fault in faults if fault), None)


def _unknown(field: str, fields: FieldTypes) -> str:
    same_group = [name for name in fields if name.startswith(field.partition(".")[0] + ".")]
    return f"unknown field '{field}'. {suggest(field, same_group or fields)}"


def _value_fault(value: object, kind: type | tuple[str, ...], op: Operator) -> str | None:
    if kind is bool:
        return None if isinstance(value, bool) else "write true or false, without quotes."
    if kind in (int, float):
        return None if is_number(value) else "write a number, without quotes."
    if kind is datetime:
        return None if as_time(value) else "write a time such as 2026-03-25T00:00:00+08:00."
    if kind is not object and not isinstance(value, str):
        return "write text, in quotes."
    if isinstance(kind, tuple) and op not in _TEXT_OPERATORS and fold(str(value)) not in map(fold, kind):
        return f"the field is never '{value}'. {suggest(str(value), kind)}"
    return None
