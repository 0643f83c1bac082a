"""Rules as users write them, and the decision that they lead to."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _any_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Decision = Literal["keep", "drop", "review"]
Operator = Literal["eq", "ne", "in", "not_in", "contains", "overlap", "gte", "lte", "exists", "mentions"]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class Condition(_Strict):
    field: str
    op: Annotated[Operator, BeforeValidator(_any_case)]
    value: Any = None

    @property
    def from_field(self) -> str | None:
        """The fact that stands in for a literal value, if the condition names one."""
        return self.value.get("from_field") if isinstance(self.value, dict) else None


class Action(_Strict):
    decision: Annotated[Decision, BeforeValidator(_any_case)]
    reason: str = ""
    labels: list[str] = []
    priority: int = Field(0, ge=-(10**9), le=10**9)


class Rule(_Strict):
    rule_id: str = Field(min_length=1)
    description: str = ""
    enabled: bool = True
    stop_on_match: bool = False
    conditions_all: list[Condition] = []
    conditions_any: list[Condition] = []
    action: Action


class RuleMatch(BaseModel):
    rule_id: str
    decision: Decision
    reason: str
    labels: list[str]
    priority: int


class FilterDecisionResult(BaseModel):
    decision: Decision
    matched_rules: list[str]
    reasons: list[str]
    labels: list[str]
    priority: int
    matches: list[RuleMatch]
