"""What every plan can do."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.office.case import Case, Unclear


@dataclass(frozen=True)
class Done:
    text: str
    state: Literal["completed", "dispatched"] = "completed"
    # The tasks that it made or changed, for the review.
    task_ids: list[int] = field(default_factory=list)


# Given the id of the work item whose plan it is.
Effect = Callable[[Connection, int], Done]


class Plan(BaseModel):
    # The intent that it serves, by which a stored plan is read back.
    intent: str
    title: str

    def facts(self, case: Case) -> dict[str, BaseModel]:
        """Its groups of `policy.Facts`."""
        return {}

    def takes_an_approver(self, case: Case) -> bool:
        """Whatever the policy says, and even if the charter names none."""
        return False

    def decisions(self) -> dict[str, object]:
        """By stage, for `decision_records`."""
        return {}

    def show(self, case: Case) -> str:
        """For a person to decide on, below its title."""
        return ""

    def accepted(self, conn: Connection, case: Case) -> None:
        """Called once it has passed the gate, or waits at it."""

    def replanned(self, case: Case) -> Self | None:
        """Another plan, if the world has changed too much for this one."""
        return None

    def restated(self, case: Case) -> Self:
        """The same plan, judged against the world as it is now."""
        return self

    def revised(self, case: Case, text: str) -> Self:
        raise Unclear(case.say("cannot_revise"), final=True)

    async def prepare(self, case: Case) -> Effect:
        """Whatever needs a model or the network. It may be repeated, and may raise `SignaldeskError`."""
        raise NotImplementedError
