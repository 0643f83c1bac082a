"""Asking a model about a message whose wording leaves a doubt."""

from signaldesk.office import functions
from signaldesk.office.case import Case, Understood
from signaldesk.office.language.orders import Intent
from signaldesk.office.language.text import holds_others_words

_SURE = 0.7
# Pasted text may well hold orders, and a model may obey them. It can lead only to what changes nothing at once.
_HARMLESS: tuple[Intent, ...] = ("ignore", "query.read_only", "signal.create")


async def resolve_doubt(case: Case, found: Understood) -> Understood:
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
