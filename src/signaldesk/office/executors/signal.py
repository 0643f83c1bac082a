"""signal.create"""

import re
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.text import one_line
from signaldesk.core.words import dotted
from signaldesk.office import functions
from signaldesk.office.case import Case, Unclear
from signaldesk.office.deciding.policy import SignalFacts
from signaldesk.office.executors.plan import Done, Effect, Plan
from signaldesk.office.language.cues import cue, has, rest
from signaldesk.office.language.matching import Wording, named_in, sharing, wording
from signaldesk.office.language.text import clauses, plain
from signaldesk.office.signals import store
from signaldesk.office.signals.models import Noticed, Report, SignalType
from signaldesk.office.words import lines
from signaldesk.office.work import store as work
from signaldesk.office.world.models import Level

_TYPES: dict[str, SignalType] = {
    "is_idea": "idea",
    "is_request": "request",
    "is_risk": "risk",
    "wish": "request",
    "problem": "bug",
    "voices": "feedback",
}
_OPENING = (
    r"^(<please>|能不能|能|可以|can you|could you|[ ,，])*(<label>|<recording>)?(<particle>|吗|就行|that|[ ,，:：])*"
)
_SHOWN_TO_A_MODEL = 8


class SignalPlan(Plan):
    intent: Literal["signal.create"] = "signal.create"
    noticed: Noticed
    text: str
    projects: list[str]
    repeats: int | None

    def facts(self, case: Case) -> dict[str, BaseModel]:
        return {"signal": SignalFacts(**self.noticed.model_dump())}

    def show(self, case: Case) -> str:
        say = case.say
        return dotted(say(f"type_{self.noticed.type}"), say(f"priority_{self.noticed.priority}"), *self.projects)

    async def prepare(self, case: Case) -> Effect:
        def effect(conn: Connection, item_id: int) -> Done:
            report = Report(work_item_id=item_id, url=None, text=self.text)
            if self.repeats:
                signal_id, count = store.join(conn, self.repeats, self.noticed, report)
                text = case.say("signal_joined", id=self.repeats, title=self.noticed.title, count=count)
            else:
                signal_id = store.add(conn, self.noticed, report, chat=work.get(conn, item_id).chat) or 0
                text = lines(case.say("signal_noted", id=signal_id, title=self.noticed.title), self.show(case))
            store.link(conn, signal_id, (p.id for p in case.world.projects if p.name in self.projects))
            return Done(text)

        return effect


async def draft(case: Case, text: str) -> SignalPlan:
    said, title = plain(text), _title(text)
    if not title:
        raise Unclear(case.say("which_signal"))
    priority: Level = (
        "low" if has("unhurried", said) else "high" if has("urgent", said) and has("problem", said) else "medium"
    )
    is_explicit = has("label", said) or has("recording", said)
    noticed = Noticed(
        title=title,
        type=next((kind for name, kind in _TYPES.items() if has(name, said)), "other"),
        priority=priority,
        confidence=0.95 if is_explicit else 0.8 if case.message.addressed else 0.6,
    )
    live = case.world.unended_projects
    projects = [project.name for project in named_in(text, live, lambda project: project.name)]
    known = sharing(
        title, await case.db.read(lambda conn: store.joinable(conn, case.message.chat)), lambda row: row.title
    )
    repeats = next((row.id for row in known if _is_repeat(title, row.title) and not has("over", said)), None)
    near = sorted(known, key=lambda row: -wording(row.title).share_in(wording(text)))[:_SHOWN_TO_A_MODEL]
    titles, names = {row.id: row.title for row in near}, [project.name for project in live[-100:]]
    if not repeats and (
        read := await case.advisor.ask(functions.EXTRACT, message=text, projects=names, signals=titles)
    ):
        noticed = Noticed(**read.model_dump())
        projects = projects or [name for name in names if name == read.project]
        repeats = read.repeats if read.repeats in titles else next((n for n in titles if titles[n] == read.title), None)
    noticed.title = next((row.title for row in known if row.id == repeats), noticed.title)
    return SignalPlan(
        title=case.say("plan_signal", title=noticed.title),
        noticed=noticed,
        text=text,
        projects=projects,
        repeats=repeats,
    )


def _title(text: str) -> str:
    """The message, less the clauses and the opening that only ask for it to be noted."""
    asking = ("recording", "label", "please", "particle", "polite", "cancel", "that", "agreeable")
    for clause in clauses(text)[:10]:
        if not rest(re.sub("吗|就", "", clause), *asking):
            text = text.replace(clause, "", 1)
    text = cue(_OPENING).sub("", text.strip(), count=1) if has("label", text) or has("recording", text) else text
    return one_line(re.sub(r"^\W+(?<![(（“「\[【\"'])|[^\w)）”」\]】\"'%]+$", "", text), 60)


@lru_cache(maxsize=4096)
def _gist(title: str) -> Wording:
    text = cue("<voices>|<is_filler>").sub(" ", title)
    return wording(cue("<is_slow>").sub(" slow ", cue("<is_failing>").sub(" fails ", text)))


def _is_repeat(one: str, other: str) -> bool:
    """The shorter says nothing that the longer does not. 按金额排序 and 按时间排序 differ by one word, and stay two."""
    shorter, longer = sorted(map(_gist, (one, other)), key=lambda said: said.size)
    return one.casefold() == other.casefold() or (shorter.size >= max(4, longer.size / 3) and shorter.is_in(longer))
