"""The gate between a plan and its execution. `keep` runs at once, `review` waits for a person, `drop` is refused.

The strictest match wins, and with no match a plan waits: no rule can by accident undo another's caution.
"""

from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import BaseModel

from signaldesk.core.files import read_json
from signaldesk.core.home import Home
from signaldesk.core.settings import Language
from signaldesk.office.language.orders import Intent, TaskAction
from signaldesk.office.signals.models import SignalType
from signaldesk.office.world.models import Level
from signaldesk.rules import engine, packaged
from signaldesk.rules.checking import fields_of, parse_rules
from signaldesk.rules.models import FilterDecisionResult, Rule


class MessageFacts(BaseModel):
    text: str
    channel: str
    chat_id: str
    addressed: bool
    read_by_model: bool


class SenderFacts(BaseModel):
    name: str
    is_member: bool
    is_approver: bool


class ProjectFacts(BaseModel):
    name: str
    budget: float | None
    hours: float
    cost: float | None
    on_time: float | None
    fit: float | None
    overlap: float
    is_excluded: bool
    costs_more_than_budget: bool
    exceeds_free_budget: bool
    exceeds_limits: bool
    unstaffed_tasks: int
    overloaded_members: int


class SignalFacts(BaseModel):
    type: SignalType
    priority: Level
    confidence: float


class TaskFacts(BaseModel):
    actions: list[TaskAction]
    is_own: bool


class SourceFacts(BaseModel):
    url: str | None
    host: str | None


class Facts(BaseModel):
    intent: Intent
    message: MessageFacts
    sender: SenderFacts
    project: ProjectFacts | None = None
    signal: SignalFacts | None = None
    task: TaskFacts | None = None
    source: SourceFacts | None = None


_FIELDS = fields_of(Facts)


def default_rules(language: Language) -> list[dict[str, Any]]:
    return packaged.in_language(files(__package__) / "default_policy.json", language)


@cache
def _defaults(language: Language) -> list[Rule]:
    return parse_rules(default_rules(language), _FIELDS, "the default policy")


def load(home: Home, language: Language) -> list[Rule]:
    return (
        parse_rules(read_json(home.policy), _FIELDS, str(home.policy)) if home.policy.exists() else _defaults(language)
    )


def decide(rules: list[Rule], facts: Facts) -> FilterDecisionResult:
    verdict = engine.decide(rules, facts.model_dump())
    if verdict.decision == "keep" and any(match.decision == "review" for match in verdict.matches):
        verdict.decision = "review"
    return verdict
