"""What the operator's buttons and routes say to the office. It all goes through the kernel, as any message does."""

from typing import Literal

from signaldesk.chat.models import REVISION, Message, from_operator
from signaldesk.core.errors import InputError
from signaldesk.core.settings import Language
from signaldesk.core.text import one_line
from signaldesk.office.language.intents import Reading, read
from signaldesk.office.words import Words

_LONGEST = 200
_TERMS_WANTED = "terms: give a deadline, a budget or an owner, such as 3月底前 预算20万."


def decide(item_id: int, decision: Literal["confirm", "cancel"]) -> Message:
    return from_operator(f"{decision} #{item_id}")


def revise(item_id: int, terms: str) -> Message:
    if not 0 < len(terms.strip()) <= _LONGEST:
        raise InputError(_TERMS_WANTED)
    return from_operator(f"#{item_id}, {one_line(terms, _LONGEST)}").model_copy(update={"kind": REVISION})


def make_project(signal_id: int, terms: str, language: Language) -> Message:
    text = Words(language)("order_project", id=signal_id, terms=terms).strip(" ,，")
    if len(terms) > _LONGEST or read(text, addressed=True) != Reading("project.create"):
        raise InputError(_TERMS_WANTED)
    return from_operator(text)
