"""From a message to its intent: by its wording, else as an answer to our question, else by a model."""

import re
from typing import Any

from signaldesk.chat.models import REVISION
from signaldesk.office import classifying, questions
from signaldesk.office.case import Case, Understood
from signaldesk.office.language import commands, intents
from signaldesk.office.language.cues import has
from signaldesk.office.language.matching import named_in
from signaldesk.office.language.orders import Intent
from signaldesk.office.language.text import clean, plain
from signaldesk.office.world import people


async def understand(case: Case, question: Any) -> Understood:
    """`question` is the work item of what we last asked this sender, if that is open."""
    text = clean(_with_names(case))
    if case.message.kind == REVISION:
        return Understood("followup.revise", text=text)
    if case.message.addressed and (command := _command(case, text)):
        return command
    found = Understood(**vars(intents.read(text, addressed=case.message.addressed)), text=text)
    if question and (answer := questions.answer(case, found, question.question)):
        return answer
    return await classifying.resolve_doubt(case, found) if found.doubt else found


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
