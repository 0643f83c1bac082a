"""What the office asks of a model: each function's name, tier and typed reply. The prompts are in `prompts.toml`.

A reply is a draft. Code checks every name and number in it against the world or the message before it is used.
"""

from dataclasses import dataclass
from typing import Annotated, Generic, Literal

from pydantic import BaseModel, BeforeValidator, Field

from signaldesk.llm.fields import HAS_WORDS, clip, clip_list
from signaldesk.llm.replies import M
from signaldesk.llm.routing import Tier
from signaldesk.office.answers.topics import Topic
from signaldesk.office.language.orders import Intent, TaskAction
from signaldesk.office.world.models import Level

Title = Annotated[str, clip(80), HAS_WORDS]
Sentence = Annotated[str, BeforeValidator(lambda value: value or ""), clip(300)]
Sentences = Annotated[list[Sentence], clip_list(5, terms=False)]
Confidence = Annotated[float, Field(ge=0, le=1)]
Role = Literal["pm_dispatcher", "tech_architect", "delivery_coach"]


class Classification(BaseModel):
    intent: Intent
    confidence: Confidence
    task_action: TaskAction | None = None
    task: Sentence = ""


class Size(BaseModel):
    level: Literal["project", "signal", "neither"]
    confidence: Confidence


class Asking(BaseModel):
    kind: Literal["question", "mixed", "statement"]
    question: Sentence = ""


class Extraction(BaseModel):
    title: Title
    type: Literal["bug", "request", "idea", "risk", "feedback", "other"]
    priority: Level
    confidence: Confidence
    project: Sentence = ""
    repeats: int | None = None


class Prefill(BaseModel):
    name: Title
    description: Sentence = ""
    owner: Sentence = ""
    deadline: Sentence = ""
    goal: Sentence = ""
    exclusion: Sentence = ""
    keywords: Annotated[list[Title], clip_list(5, terms=True)] = []


class DraftTask(BaseModel):
    title: Title
    skill: Annotated[Sentence, clip(40)] = ""
    hours: Annotated[float, Field(gt=0, le=2000)]
    after: list[int] = []


class Breakdown(BaseModel):
    tasks: Annotated[list[DraftTask], Field(min_length=1, max_length=30)]


class Brief(BaseModel):
    brief: Annotated[str, clip(600), HAS_WORDS]


class Onboarding(BaseModel):
    should_onboard: bool
    name: Title
    reason: Sentence = ""


class Operation(BaseModel):
    type: Literal["connect", "filter", "schedule", "verify"]
    instruction: Annotated[Sentence, HAS_WORDS]


class Operations(BaseModel):
    operations: Annotated[list[Operation], Field(min_length=1, max_length=8)]


class RoleReport(BaseModel):
    deliverables: Sentences
    risks: Sentences
    next_actions: Sentences


class Lookup(BaseModel):
    topics: list[Topic]
    projects: Sentences = []
    members: Sentences = []
    task: Sentence = ""


class Citation(BaseModel):
    passage: int
    quote: Sentence = ""


class Finding(BaseModel):
    conclusion: Annotated[str, clip(2000)]
    evidence: list[Citation]
    uncertain: Sentences = []


class Chat(BaseModel):
    reply: Annotated[Sentence, HAS_WORDS]


@dataclass(frozen=True)
class Function(Generic[M]):
    name: str
    tier: Tier
    reply: type[M]


CLASSIFY = Function("feishu_project_signal_classification", "strong", Classification)
SIZE = Function("feishu_level_classification", "fast", Size)
ASKING = Function("rag_intent_classification", "fast", Asking)
EXTRACT = Function("feishu_signal_extraction", "fast", Extraction)
PREFILL = Function("feishu_project_prefill", "strong", Prefill)
BREAK_DOWN = Function("feishu_task_orchestration", "strong", Breakdown)
BRIEF = Function("feishu_new_project_brief", "strong", Brief)
ONBOARD = Function("signal_source_onboarding_plan", "strong", Onboarding)
OPERATIONS = Function("openclaw_command_dispatch", "strong", Operations)
ROLE = Function("signal_source_ai_worker_execution", "fast", RoleReport)
LOOK_UP = Function("rag_db_project_semantic_retrieval", "strong", Lookup)
ANSWER = Function("adaptive_rag_answer_normal", "strong", Finding)
ANSWER_DEEPLY = Function("adaptive_rag_answer_deep", "strong", Finding)
PERSONA = Function("feishu_humanized_reply", "fast", Chat)

TIERS: dict[str, Tier] = {value.name: value.tier for value in list(globals().values()) if isinstance(value, Function)}
