"""query.read_only: the tables if they answer it, else the passages that can be retrieved."""

import re
from typing import Literal

from sqlalchemy import Connection

from signaldesk.chat import inbox
from signaldesk.core.errors import ServiceError
from signaldesk.core.text import one_line
from signaldesk.knowledge.models import Passage, Place
from signaldesk.office import functions, weekly
from signaldesk.office.answers import evidence
from signaldesk.office.answers.tables import Tables
from signaldesk.office.answers.topics import Scope, scope_of, tasks_called
from signaldesk.office.case import Case
from signaldesk.office.executors.plan import Done, Effect, Plan
from signaldesk.office.language.cues import has
from signaldesk.office.language.text import clauses, is_question, plain
from signaldesk.office.words import lines
from signaldesk.office.world import people
from signaldesk.reader.sources import subscriptions

_MOST_CALLS = 3  # for a question, with those that it took to see that it is one
_NORMAL, _DEEP, _SHOWN = 5, 12, 3
_SELF_CONTAINED = ("help", "proposals", "sources", "costs", "charter")


class QueryPlan(Plan):
    """It keeps who asked, since somebody else may be the one to let it through the gate."""

    intent: Literal["query.read_only"] = "query.read_only"
    question: str
    asker: str
    chat: str
    sees_costs: bool
    # If it asks for the weekly report, the projects that it names.
    weekly_on: list[int] | None = None

    async def prepare(self, case: Case) -> Effect:
        if (ids := self.weekly_on) is not None:
            return lambda conn, item_id: Done(weekly.report(conn, case.world, self.chat, ids, case.today, case.say))
        text = await self._answer(case)
        return lambda conn, item_id: Done(text)

    async def _answer(self, case: Case) -> str:
        said, say = plain(self.question), case.say
        asker, asked = people.member_of(case.world, self.asker), "，".join(filter(is_question, clauses(said)))
        scope = scope_of(said, case.world, asker, case.today)
        if scope.unknown and asked:  # 登录页又白屏了，谁负责登录页
            alone = scope_of(asked, case.world, asker, case.today)
            scope = alone if alone.names_something else scope
        if asker is None and has("myself", said) and scope.topics == ["tasks"] and not scope.names_something:
            return say("unknown_asker")
        is_settled = any(topic in _SELF_CONTAINED for topic in scope.topics[:1])
        of_the_past = has("about_history", said) and not is_settled and "blocked" not in scope.topics
        # 目标 and 上线 are also everyday words.
        is_loose = (scope.topics == ["charter"] and scope.names_something) or (
            scope.topics == ["progress"]
            and not scope.names_something
            and not re.search("项目|进[度展]|周报|情况|project|progress|status", said)
        )
        viewed = None if people.is_operator(self.asker) else self.chat
        if scope.topics and not (of_the_past or is_loose) and (is_settled or not scope.unknown):
            told = []
            if "due" in scope.topics and scope.names_something:  # a date is often agreed in chat, and never entered
                heard = await case.db.read(lambda conn: evidence.retrieve(conn, self.question, viewed, _NORMAL))
                told = [passage for share, passage in heard if share == 1 and passage.kind == "chat"][:1]
            return lines(await self._from_tables(case, scope), told and say("said_in_chat"), _quoted(case, told))
        is_deep = has("deeply", said)
        found = await case.db.read(
            lambda conn: evidence.retrieve(conn, self.question, viewed, _DEEP if is_deep else _NORMAL)
        )
        case.trace.add(
            "retrieved", depth="deep" if is_deep else "normal", sources=[passage.source for _, passage in found]
        )
        relevant = [passage for share, passage in found if share >= evidence.RELEVANT]
        finding = None
        if readable := [passage for share, passage in found if share >= evidence.WORTH_READING]:
            numbered = [
                {"number": n, "title": p.title, "context": p.tags, "text": p.text} for n, p in enumerate(readable, 1)
            ]
            function = functions.ANSWER_DEEPLY if is_deep else functions.ANSWER
            finding = await case.advisor.ask(function, question=self.question, passages=numbered)
            if finding and (text := evidence.concluded(say, finding, readable)):
                _cite(case, readable)
                return text
            if finding and finding.conclusion:
                case.trace.add("citation_rejected", cited=[citation.passage for citation in finding.evidence])
        if relevant and (finding is None or finding.conclusion):
            shown = relevant[: 2 * _SHOWN if is_deep else _SHOWN]
            return lines(say("unsupported" if finding else "best_passages"), _quoted(case, shown))
        is_of_the_office = finding is None or scope.topics or scope.names_something
        if is_of_the_office and not of_the_past and (looked_up := await self._look_up(case, scope)):
            return await self._from_tables(case, looked_up)
        if scope.names_something or (scope.topics and not of_the_past):
            caveat = say("no_evidence_but" if scope.names_something else "no_such_name", name=scope.unknown)
            is_answered = scope.topics and not of_the_past and (scope.names_something or not scope.unknown)
            return lines(not is_answered and caveat, await self._from_tables(case, scope))
        weak = [passage for share, passage in found if share >= evidence.WORTH_SHOWING and finding is None][:2]
        return lines(say("no_evidence"), weak and say("weak_passages"), _quoted(case, weak))

    async def _look_up(self, case: Case, scope: Scope) -> Scope | None:
        """A paraphrase that the cues do not know. The model only says where to look."""
        world = case.world
        if case.advisor.calls >= _MOST_CALLS or not (world.projects or world.members or world.tasks):
            return None
        names = {"projects": [p.name for p in world.projects[-200:]], "members": [m.name for m in world.members[:300]]}
        if (
            read := await case.advisor.ask(functions.LOOK_UP, question=self.question, **names)
        ) is None or not read.topics:
            return None
        projects = [project for project in world.projects if project.name in read.projects]
        tasks = tasks_called(read.task, [t for t in world.tasks if not projects or t.project in read.projects])
        members = [member for member in world.members if member.name in read.members]
        return Scope(read.topics[:3], projects or scope.projects, tasks, members or scope.members, scope.until)

    async def _from_tables(self, case: Case, scope: Scope) -> str:
        topics, names, trouble = scope.topics or ["progress"], [], None
        case.trace.add("tables", topics=topics)
        if "sources" in topics:
            try:
                names = await subscriptions.titles(case.db, case.settings)
            except ServiceError as error:
                topics, trouble = [topic for topic in topics if topic != "sources"], str(error)

        def answer(conn: Connection) -> str:
            sees_costs = self.sees_costs and not inbox.is_group(conn, self.chat)
            view = (self.chat, people.is_operator(self.asker), sees_costs)
            return Tables(conn, case.world, scope, plain(self.question), case.today, case.say, *view, names).answer(
                topics
            )

        return lines(await case.db.read(answer), trouble)


def _cite(case: Case, numbered: list[Passage]) -> None:
    """What the reply's [1], [2], … stand for, so that they can be opened."""
    if numbered:
        case.trace.add("cited", places=[passage.model_dump(include={*Place.model_fields}) for passage in numbered])


def _quoted(case: Case, found: list[Passage]) -> str:
    _cite(case, found)
    return evidence.quoted(case.say, found)


def draft(case: Case, text: str, weekly_on: list[int] | None = None) -> QueryPlan:
    message = case.message
    return QueryPlan(
        title=case.say("plan_query", text=one_line(text, 60)),
        question=text[:1000],
        asker=message.sender,
        chat=message.chat,
        sees_costs=message.private and people.is_approver(case.world, message.sender),
        weekly_on=weekly_on,
    )
