"""What callers ask of a run and what they are told about it."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field, WithJsonSchema

from signaldesk.llm.usage import Usage
from signaldesk.reader.models import Cut, OpenClawCandidateInput
from signaldesk.reader.sources.models import SourceReport

Stage = Literal[
    "fetch_feed",
    "extract_articles",
    "generate_summaries",
    "apply_filters",
    "build_delivery_payload",
    "write_run_report",
]
STAGES: tuple[Stage, ...] = get_args(Stage)
Status = Literal["running", "success", "partial", "failed"]
Outcome = Literal["keep", "review", "drop", "duplicate", "failed"]
DELIVERED: tuple[Outcome, ...] = ("keep", "review")

Limit = Annotated[
    int, Field(ge=1, le=100_000, description="The most items to take, newest first, shared fairly among feeds.")
]
Timeout = Annotated[float, Field(gt=0, le=3600, description="Seconds allowed for each outside call.")]
MaxRetries = Annotated[int, Field(ge=0, le=10, description="Further tries for a model call that fails.")]


class RunOptions(BaseModel):
    limit: Limit = 100
    mark_read: bool = False
    include_read: bool = False
    debug_artifacts: bool = False
    timeout_seconds: Timeout = 60
    max_retries: MaxRetries = 2
    since: str | None = None
    folder: str | None = None


PRUNED = (
    "It is older than SIGNALDESK_KEEP_DAYS, so its items and files were pruned. "
    "What it delivered is still in search and in its edition."
)


class StageState(BaseModel):
    name: Stage
    status: Literal["pending", "running", "success", "failed"] = "pending"
    started_at: datetime | None = None
    finished_at: datetime | None = None


class Progress(BaseModel):
    done: int
    total: int


class Recovery(BaseModel):
    resumable: bool
    resume_from_stage: Stage | None
    reason: str


class Stats(BaseModel):
    fetched: int = 0
    left_behind: int = 0
    keep: int = 0
    review: int = 0
    drop: int = 0
    duplicate: int = 0
    summaries_failed: int = 0
    sources_failed: int = 0


class RunStatus(BaseModel):
    run_id: str
    workflow: str
    status: Status
    mark_read: bool
    created_at: datetime
    current_stage: Stage
    stages: list[StageState]
    progress: Progress
    stats: Stats
    output_dir: str
    error_summary: str | None
    recovery: Recovery
    pruned: bool = False


class RunList(BaseModel):
    # MCP clients check a result against its schema. Spelt out, that takes the SDK's longer than all the rest of a call.
    runs: Annotated[
        list[RunStatus],
        WithJsonSchema({"type": "array", "items": {"type": "object"}, "description": "As get_run_status gives each."}),
    ]


class Payload(BaseModel):
    schema_version: str = "1"
    run_id: str
    date: str
    stats: Stats
    candidates: list[OpenClawCandidateInput]


class ItemReport(BaseModel):
    item_id: str
    title: str
    url: str
    outcome: Outcome
    reason: str
    cut: Cut | None = None
    fetch_error: str | None = None


class Report(BaseModel):
    run_id: str
    status: Status
    error_summary: str | None
    stats: Stats
    usage: Usage
    # Earlier partial runs whose marking this one finished.
    completed_runs: list[str]
    artifacts: dict[str, str]
    sources: list[SourceReport]
    items: list[ItemReport]


class Paged(BaseModel):
    total: int = Field(description="How many there are in all pages together.")
    truncated: bool = Field(description="True when more pages follow.")
    next_cursor: str | None = Field(description="Pass it as `cursor` to get the next page.")


class Artifact(BaseModel):
    name: str
    path: str
    bytes: int


class ArtifactList(Paged):
    artifacts: list[Artifact]
