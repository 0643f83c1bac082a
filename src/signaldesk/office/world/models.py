"""The world's records, as the API takes and gives them. They name each other by name, and tasks by id."""

from datetime import date
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from signaldesk.core.text import printable, split_terms
from signaldesk.office.language.numbers import amount


def _tidy(text: str) -> str:
    return printable(text).strip()


def _one_line(text: str) -> str:
    if not (line := " ".join(printable(text).split())):
        raise ValueError("must not be empty")
    return line


def _identity(given: str) -> str:
    """A Feishu open id is never a local caller's name, whether or not its channel was written."""
    return f"feishu:{given}" if given.startswith("ou_") else given


Name = Annotated[str, Field(max_length=200), AfterValidator(_one_line)]
Names = Annotated[list[Name], BeforeValidator(split_terms), Field(max_length=100)]
Identities = Annotated[
    list[Annotated[Name, AfterValidator(_identity)]], BeforeValidator(split_terms), Field(max_length=100)
]
Text = Annotated[str, Field(max_length=10_000), AfterValidator(_tidy)]
Money = Annotated[
    float, Field(ge=0, le=1e13), BeforeValidator(lambda value: amount(value) if isinstance(value, str) else value)
]
Id = Annotated[int, Field(ge=1, lt=2**31)]
Level = Literal["high", "medium", "low"]
TaskStatus = Literal["todo", "doing", "blocked", "done", "cancelled"]
ProjectStatus = Literal["active", "paused", "done", "cancelled"]
LEVELS: tuple[Level, ...] = get_args(Level)  # the gravest first
ENDED = ("done", "cancelled")
MOST_HOURS = 100_000


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: Annotated[int, Field(description="Given by Signaldesk.")] = 0


class Member(Record):
    name: Name
    skills: Names = []
    weekly_hours: Annotated[float, Field(ge=0, le=168)] = 40
    hourly_cost: Money | None = None
    chat_ids: Annotated[Identities, Field(description="Sender ids, bare or as channel:id. Default: the name.")] = []


class Project(Record):
    name: Name
    description: Text = ""
    owner: Name | None = None
    status: ProjectStatus = "active"
    deadline: date | None = None
    budget: Money | None = None
    spent: Money = 0
    keywords: Annotated[Names, Field(description="Kept articles that mention one become its signals.")] = []


class Task(Record):
    title: Name
    project: Name | None = None
    estimate_hours: Annotated[float, Field(ge=0, le=MOST_HOURS)] | None = None
    skill: Name | None = None
    assignee: Name | None = None
    due_date: date | None = None
    depends_on: Annotated[list[Id], Field(max_length=100)] = []
    status: TaskStatus = "todo"
    note: Text = ""


class Budget(Record):
    """Money for new work, between two dates or at any time."""

    name: Name
    amount: Money
    spent: Money = 0
    start_date: date | None = None
    end_date: date | None = None


class Risk(Record):
    title: Name
    project: Name | None = None
    level: Level = "medium"
    owner: Name | None = None
    status: Literal["open", "closed"] = "open"
    mitigation: Text = ""


class Charter(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    goals: Annotated[list[Name], Field(max_length=100)] = []
    exclusions: Annotated[list[Name], Field(max_length=100)] = []
    max_project_budget: Money | None = None
    max_active_projects: Annotated[int, Field(ge=0)] | None = None
    approvers: Annotated[Identities, Field(description="Members' names, or sender ids.")] = []


Kind = Literal["members", "projects", "tasks", "budgets", "risks"]
# Each may name only those before it.
RECORDS: dict[Kind, type[Record]] = {
    "members": Member,
    "projects": Project,
    "tasks": Task,
    "budgets": Budget,
    "risks": Risk,
}
