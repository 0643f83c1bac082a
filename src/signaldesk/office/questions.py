"""Asking the sender what they mean, and reading their next message as the answer."""

import re
from dataclasses import replace
from typing import Any

from signaldesk.office.case import Case, Step, Unclear, Understood, saying
from signaldesk.office.language.cues import has
from signaldesk.office.language.orders import Intent
from signaldesk.office.language.text import plain

_PATIENCE = 3600  # seconds for which our question stays open
_CHOICES: dict[Intent, str] = {
    "signal.create": "^1|记|信号|需求|bug|反馈|signal|note|log",
    "project.create": "^2|立项|项目|project",
    "query.read_only": "^3|问|查|question|ask",
}
_YES = re.compile(r"(?:是的?|对的?|嗯+|好的?|可以|行|要|没错|确认|yes|yep|ok|sure|confirm|please)[的吧啊呀\W]*")
_NO = re.compile(r"(?:不是?|不[对要用]|否|no)[的了\W]*")


def ask(case: Case, said: Understood, unclear: Unclear) -> Step:
    if not case.message.addressed or unclear.final:
        return saying("ignored", "pending", str(unclear))
    asked = {"intent": case.intent, "text": said.text, "answers": said.answers[-3:], "task_action": said.task_action}
    case.columns["question"] = asked | {
        "is_guess": bool(said.doubt),
        "options": unclear.options,
        "at": case.event.received_at,
    }
    return saying("needs_input", "pending", str(unclear))


def answer(case: Case, found: Understood, asked: dict[str, Any]) -> Understood | None:
    """None unless the message answers what `ask` stored."""
    if asked["at"] <= case.event.received_at - _PATIENCE:
        return None
    names = (name for member in case.world.members for name in (member.name, member.name.split()[0]))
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
