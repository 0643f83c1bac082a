"""One message while it is being handled."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

from sqlalchemy import Connection

from signaldesk.chat.models import Event, Message, Offer
from signaldesk.chat.receipts import Scene
from signaldesk.core.db import Database
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.office.advisor import Advisor
from signaldesk.office.language import commands
from signaldesk.office.language.intents import Reading
from signaldesk.office.language.orders import Intent, TaskAction
from signaldesk.office.words import Words
from signaldesk.office.work.states import State
from signaldesk.office.work.trace import Trace
from signaldesk.office.world import people
from signaldesk.office.world.models import Member
from signaldesk.office.world.snapshot import World

_LONGEST = 2000  # characters that a plan is drafted from


@dataclass
class Case:
    event: Event
    db: Database
    home: Home
    settings: Settings
    world: World
    advisor: Advisor
    trace: Trace
    # In a replay, which must not reach a feed, a reader or an agent.
    offline: bool
    intent: Intent = "ignore"
    by_model: bool = False  # whether it took one to see the intent
    # The states that its work item has passed through, and the columns to set with the last.
    path: list[State] = field(default_factory=lambda: ["received"])
    columns: dict[str, object] = field(default_factory=dict)

    @property
    def message(self) -> Message:
        return self.event.message

    @cached_property
    def say(self) -> Words:
        return Words(self.settings.signaldesk_language)

    @cached_property
    def today(self) -> date:
        """The sender's, however late the message is handled."""
        return datetime.fromtimestamp(self.event.received_at, self.settings.timezone).date()

    @property
    def member(self) -> Member | None:
        return people.member_of(self.world, self.message.sender)

    @property
    def viewed_chat(self) -> str | None:
        """Whose signals and history may be shown. None, for the operator, is everyone's."""
        return None if people.is_operator(self.message.sender) else self.message.chat

    def enter(self, state: State, **detail: object) -> None:
        self.path.append(state)
        self.trace.add(state, **detail)


@dataclass(frozen=True)
class Understood(Reading):
    text: str = ""
    # What the sender added when we asked, or what a model took to name the task.
    answers: list[str] = field(default_factory=list)
    task_action: TaskAction | None = None
    by_model: bool = False
    command: commands.Binding | commands.Weekly | None = None
    project_ids: list[int] = field(default_factory=list)

    @property
    def whole(self) -> str:
        return "，".join([self.text[:_LONGEST], *self.answers])


@dataclass(frozen=True)
class Reply:
    state: State
    scene: Scene = "execute"
    text: str = ""
    offer: Offer | None = None


# All that a message changes. It runs in the transaction that stores the reply.
Step = Callable[[Connection], Reply]


def saying(state: State, scene: Scene, text: str) -> Step:
    return lambda conn: Reply(state, scene, text)


class Unclear(Exception):
    """Nothing is written. The sender is asked, and their next message may answer."""

    def __init__(self, question: str, options: list[str] | None = None, *, final: bool = False) -> None:
        super().__init__(question)
        self.final = final  # no answer could mend it; it takes a new request
        # What the answers 1, 2, … stand for: text to add to the first message.
        self.options = options or []
