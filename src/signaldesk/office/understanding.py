"""From a message to its intent: by its wording, else as an answer to our question, else by a model."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from signaldesk.chat.models import REVISION
from signaldesk.office import functions
from signaldesk.office.case import Case
from signaldesk.office.language import commands, intents
from signaldesk.office.language.cues import has
from signaldesk.office.language.intents import Reading
from signaldesk.office.language.matching import named_in
from signaldesk.office.language.orders import Intent, TaskAction
from signaldesk.office.language.text import clean, holds_others_words, plain
from signaldesk.office.world import people

_SURE = 0.7
_LONGEST = 2000  # characters that a plan is drafted from
_PATIENCE = 3600  # seconds for which our question stays open
_CHOICES: dict[Intent, str] = {
    "signal.create": "^1|记|信号|需求|bug|反馈|signal|note|log",
    "project.create": "^2|立项|项目|project",
    "query.read_only": "^3|问|查|question|ask",
}
_YES = re.compile(r"(?:是的?|对的?|嗯+|好的?|可以|行|要|没错|确认|yes|yep|ok|sure|confirm|please)[的吧啊呀\W]*")
_NO = re.compile(r"(?:不是?|不[对要用]|否|no)[的了\W]*")
# Pasted text may well hold orders, and a model may obey them. It can lead only to what changes nothing at once.
_HARMLESS: tuple[Intent, ...] = ("ignore", "query.read_only", "signal.create")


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


async def understand(case: Case, question: Any) -> Understood:
    """`question` is the work item of what we last asked this sender, if that is open."""
    text = clean(_with_names(case))
    if case.message.kind == REVISION:
        return Understood("followup.revise", text=text)
    if case.message.addressed and (command := _command(case, text)):
        return command
    found = Understood(**vars(intents.read(text, addressed=case.message.addressed)), text=text)
    if (
        question
        and question.question["at"] > case.event.received_at - _PATIENCE
        and (
            answer := _answer(
                found, question.question, [n for m in case.world.members for n in (m.name, m.name.split()[0])]
            )
        )
    ):
        return answer
    return await _by_model(case, found) if found.doubt else found


def _with_names(case: Case) -> str:
    """A person who is mentioned is called what the tables call them. Overheard, an opening mention only hails them."""
    message = case.message
    names = {m.name: people.name_of(case.world, f"{message.channel}:{m.id}", m.name) for m in message.mentions}
    return _replacing(message.text, names) if message.addressed else message.text


def _replacing(text: str, names: dict[str, str]) -> str:
    mention = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.sub(f"@({mention})", lambda found: names[found[1]], text)


def _command(case: Case, text: str) -> Understood | None:
    message, world = case.message, case.world
    if message.channel == "feishu":
        marked = _replacing(message.text, {mention.name: commands.MENTION for mention in message.mentions})
        if binding := commands.binding(clean(marked), [member.name for member in world.members]):
            return Understood("member.bind", text=text, command=binding)
    if not has("weekly", text[:100]):
        return None
    projects = named_in(text[:100], world.projects, lambda project: project.name)
    if (order := commands.weekly(plain(text), [project.name for project in projects])) is None:
        return None
    intent: Intent = "query.read_only" if order.action == "show" else "report.schedule"
    return Understood(intent, text=text, command=order, project_ids=[project.id for project in projects])


def _answer(found: Understood, asked: dict[str, Any], names: list[str]) -> Understood | None:
    said, first = (
        re.sub(r"^我?[选要] ?(?=第?\d\W*$)", "", plain(found.text)),  # 选2 answers us, and picks no story
        Understood(asked["intent"], text=asked["text"], answers=asked["answers"], task_action=asked["task_action"]),
    )
    if asked["is_guess"] and first.intent != "ignore" and _YES.fullmatch(said):
        return first
    if found.intent.startswith("followup.") and first.intent.startswith("followup.") and not found.doubt:
        return None
    if (found.intent == "followup.cancel" or _NO.fullmatch(said)) and not re.search("方案|提案|proposal|#", said):
        return Understood("ignore", talk="withdrawn")
    if found.intent == "followup.confirm" and not has("confirm", said):
        return replace(first, doubt="intent" if asked["is_guess"] else None)  # a bare yes was not to a proposal
    if asked["is_guess"]:
        chosen = [intent for intent, words in _CHOICES.items() if re.search(words, said)]
        is_only_a_choice = len(re.sub(r"\W|[吧的是个一下成为当作就行啊]|it|as|an?\b|please|make", "", said)) <= (
            8 if said.isascii() else 3
        )
        return replace(first, intent=chosen[0]) if chosen and is_only_a_choice else None
    if (number := re.fullmatch(r"第?(\d)[个条.。]?", said)) and 0 < int(number[1]) <= len(asked["options"]):
        return replace(first, answers=[*first.answers, asked["options"][int(number[1]) - 1]])
    if has("hedge", said) or said.startswith("不是"):  # 稍等 answers nothing, so the question stands
        return first if found.doubt or said.startswith("不是") else None
    if (
        found.doubt == "intent"
        or said in map(str.casefold, names)
        or (found.intent, first.intent) == ("followup.revise", "task.update")
    ):
        return replace(first, answers=[*first.answers, found.text[:200]])
    return None


async def _by_model(case: Case, found: Understood) -> Understood:
    advisor, text = case.advisor, found.text[:4000]
    if found.doubt == "size":
        size = await advisor.ask(functions.SIZE, message=text)
        if size is None or size.confidence < _SURE:
            return found
        if size.level == "neither":
            return Understood("ignore", talk="chatter", text=found.text, by_model=True)
        return Understood(
            "project.create" if size.level == "project" else "signal.create", text=found.text, by_model=True
        )
    if found.doubt == "question":
        asking = await advisor.ask(functions.ASKING, message=text)
        if asking is None or asking.kind != "statement":
            return Understood(
                "query.read_only", text=(asking and asking.question) or found.text, by_model=asking is not None
            )
    read = await advisor.ask(functions.CLASSIFY, message=text)
    if read is None and found.doubt == "intent":
        return found
    if read and read.intent in ("member.bind", "report.schedule"):  # those have only their fixed forms
        read = None
    if read is None or read.confidence < _SURE or (holds_others_words(text) and read.intent not in _HARMLESS):
        return Understood("ignore", "intent", text=found.text)
    if read.intent == "ignore" or not (case.message.addressed or read.intent == "signal.create"):
        return Understood("ignore", talk="chatter", text=found.text, by_model=True)
    named = [read.task] if read.intent == "task.update" and read.task and read.task in text else []
    return Understood(read.intent, text=found.text, answers=named, task_action=read.task_action, by_model=True)
