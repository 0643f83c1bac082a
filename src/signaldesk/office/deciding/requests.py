"""A request for a project, and a change to one, as typed."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel

from signaldesk.core.text import one_line
from signaldesk.office.answers.topics import members_in
from signaldesk.office.deciding import skills
from signaldesk.office.deciding.tactics import Step
from signaldesk.office.language.cues import cue, has, rest
from signaldesk.office.language.dates import find_deadline, find_shift
from signaldesk.office.language.matching import wording
from signaldesk.office.language.numbers import find_budget, without
from signaldesk.office.language.text import clauses
from signaldesk.office.world.snapshot import World

_CALLED = re.compile(
    r"[「“《\"]([^」”》\"]{1,60})[」”》\"]|(?:名字?|名称|项目名?)(?:就?叫做?|是|为|[:：])\s?([^，,。；;\s]+)"
    r"|\b(?:called|named) ([^,.;]+)",
    re.I,
)
_PARTS = re.compile(r"(?:包括|包含|分为|涵盖|\b(?:including|includes|covering)\b)[:：]?([^。；;\n]+)", re.I)
_ASKING = cue(
    r"^(<please>|立一?[个下]?项|能不能|能否|能|可以|就?叫做?|[给把为将]|我们|咱们|我|想|要|需要|打算|计划|准备|决定|来|正式|关于|针对"
    r"|(新建|创建|新增|新开|新起|启动|发起|成立|建立|开启|申请|开发|搭建)一?[个套]?|[建开起搞做弄上立整搭]一?[个套版]|[建开起]?新?项目"
    r"|\b((can|could|would) (you|we)|(i|we)('d| would)?( need| want| like)?( to)?|let'?s|create|start|set ?up"
    r"|kick ?off|launch|open|spin up"
    r"|make|begin|plan|propose|turn|an?|the|new|project|initiative|for|to|on|about)\b|\W)+"
)
_ASKED = cue(
    r"(?><particle>|[吗的了]|这[个件]?(事情?|儿)?|[做转变作当列][成为作]|升级[成为]|一?个|新|项目|立一?[个下]?项|[建立启开动]+起来|正式|单独"
    r"|\b(please|pls|project|initiative|into|as|an?|new)\b|[^\w)）+#])+$"
)
_OWNING = re.compile(r"负责|牵头|主导|来带|带队|\b(?:own|lead|led\b|run by)", re.I)
_NOT_A_NAME = re.compile(r"^(?:需要|要求|希望|大概|预算|尽快|优先|needs?\b|asap)|各?[一二两三\d]个?[人名]|负责", re.I)
_RENAMING = re.compile(
    r"(?:(?:名字|名称|项目名)\s?[改换][成为叫]?|改名[为成叫]?|改叫"
    r"|\b(?:rename(?: it)?(?: to)?|call it))\s?[「“\"]?([^」”\"，,。]+)",
    re.I,
)
_AVOIDING = re.compile(r"别[让用找]|不[要用]让?|换掉|去掉|没空|\b(?:without|not|remove)\b", re.I)
_OWNER = re.compile(r"负责人[是为]?[:： ]*([^\W\d]{2,4})|\bowne(?:r|d by):? (\w+)|([小老阿]\w)来?(?:负责|牵头)", re.I)
_STARTING = re.compile(r"[\d一二三四五六七八九十下本]+[月周][^\s，,]{0,5}(?:启动|开始|开工)")
_SPLIT = re.compile(r"[，,。；;\n]+")


class Request(BaseModel):
    text: str
    name: str
    name_is_sure: bool = False
    description: str = ""
    keywords: list[str] = []
    owner: str | None = None
    unknown_owner: str | None = None
    deadline: date | None = None
    budget: float | None = None
    parts: list[str] = []
    avoid: list[str] = []
    # Of the charter's, as a model saw them.
    goal: str | None = None
    exclusion: str | None = None
    signal_id: int | None = None
    # Its steps are the usual ones, not drawn from what it asks.
    is_generic: bool = False


def read(text: str, world: World, today: date) -> Request:
    called = _CALLED.search(text)
    left = _STARTING.sub("，", _CALLED.sub("，", text, count=1))
    members = members_in(text, world)
    for member in members:  # 张三月底前 is not March
        left = left.replace(member.name, f"{member.name} ")
    left = without(left, budget := find_budget(left))
    left = without(left, deadline := find_deadline(left, today))
    listed = _PARTS.search(left)
    parts = (
        [one_line(part, 60) for part in re.split(r"[、，,和及与/]|\band\b", listed[1]) if part.strip()]
        if listed
        else []
    )
    candidates = [
        part
        for clause in clauses(_PARTS.sub("，", left))
        for part in re.split(r"[:：?？]| (?=需要|负责人)|\bwith\b", clause)
    ]
    names = [
        name
        for part in candidates
        if not members_in(part, world) and (name := _ASKED.sub("", _ASKING.sub("", part[:200])))
    ]
    names = [
        name for name in names if not _NOT_A_NAME.search(name) and rest(name, "noise", "agreeable", "particle", "that")
    ]
    owners = [
        found[0]
        for clause in clauses(_joined(text))
        if _OWNING.search(clause) and not skills.named_in(clause) and (found := members_in(clause, world))
    ]
    return Request(
        text=text,
        name=one_line(next(filter(None, called.groups())) if called else next(iter(names), ""), 60),
        name_is_sure=bool(called) or (len(names) == 1 and len(names[0]) <= (30 if names[0].isascii() else 12)),
        owner=owners[0].name if owners else None,
        unknown_owner=None
        if owners or not (given := _OWNER.search(text)) or members_in(given[0], world)
        else next(filter(None, given.groups())),
        avoid=[m.name for clause in clauses(text) if _AVOIDING.search(clause) for m in members_in(clause, world)],
        deadline=deadline.value if deadline else None,
        budget=budget.value if budget else None,
        parts=[part for part in parts if not _NOT_A_NAME.search(part) and not members_in(part, world)][:12],
    )


def _joined(text: str) -> str:
    return re.sub(r"(负责人[是为]?|[成给为由让])[:： ]+@?", r"\1", text)


def lead(steps: Sequence[Step]) -> str | None:
    """Who has the most to do."""
    shares: Counter[str] = Counter()
    for step in steps:
        shares[step.assignee or ""] += round(step.hours)
    return next((name for name, _ in shares.most_common() if name), None)


def pin(steps: Sequence[Step], text: str, world: World) -> list[Step]:
    """前端让小王做: the steps that a clause names go to the member that it names last."""
    pinned = list(steps)
    for clause in clauses(_joined(text)):
        if (members := members_in(clause, world)) and not _AVOIDING.search(clause):
            pinned = _given(pinned, _named(pinned, clause), members[-1].name)
    return pinned


def _named(steps: Sequence[Step], clause: str) -> list[int]:
    numbered = re.search(r"(?i)第 ?(\d\d?)|(?:任务|task|step) ?(\d\d?)", clause)
    if numbered:
        return [int(numbered[1] or numbered[2]) - 1]
    subject = wording(rest(cue("<moving>|<handing>").split(clause)[0] or "", "please", "that"))
    titled = [
        n
        for n, step in enumerate(steps)
        if wording(step.title).is_in(wording(clause)) or subject.is_in(wording(step.title))
    ]
    wanted = set(skills.named_in(clause))
    return [n for n, step in enumerate(steps) if wanted & skills.families(step.skill or step.title)] or titled


def _given(steps: Sequence[Step], places: Sequence[int], name: str) -> list[Step]:
    return [s.model_copy(update={"assignee": name, "pinned": True}) if n in places else s for n, s in enumerate(steps)]


def revise(
    request: Request, steps: Sequence[Step], text: str, world: World, today: date, finish: date
) -> tuple[Request, list[Step]]:
    """`finish` is what 推迟一周 counts from when there is no deadline."""
    request, steps = request.model_copy(deep=True), list(steps)
    if renamed := _RENAMING.search(text):
        request.name, text = one_line(renamed[1], 60), _RENAMING.sub("，", text)
    text = re.sub(r"从[^，,]{1,12}?(?=[改调提加降砍推延涨减])|\bfrom .{1,20}? (?=to\b)", "", text, flags=re.I)
    if budget := find_budget(text):
        said = text[: budget.end][max(budget.start - 4, 0) :]
        by = (
            0
            if re.search(r"(?i)[到成为至]|\bto\b", said)
            else 1
            if re.search("(?i)[加增多]|add|more", said)
            else -1
            if re.search("(?i)[减少砍降]|cut|less", said)
            else 0
        )
        request.budget = max((request.budget or 0) + by * budget.value, 0) if by else budget.value
    text = without(text, budget)
    if day := find_shift(text, request.deadline or finish) or find_deadline(text, today):
        request.deadline = day.value
    for clause in _SPLIT.split(_joined(text)):
        if not (names := [member.name for member in members_in(clause, world)]):
            continue
        if "instead of" in clause.lower() or re.search("代替|替换(?![成为])|接替", clause):
            names.reverse()
        if len(names) > 1 and has("handing", clause):
            request.avoid.append(names[0])
            request.owner = names[-1] if request.owner == names[0] else request.owner
            steps = _given(steps, [n for n, step in enumerate(steps) if step.assignee == names[0]], names[-1])
        elif _AVOIDING.search(clause) or re.search(f"{re.escape(names[0])}.{{0,2}}换", clause):
            request.avoid += names
            request.owner = None if request.owner in names else request.owner
            continue
        elif places := _named(steps, clause):
            steps = _given(steps, places, names[0])
        else:
            request.owner = names[0]
            if not _OWNING.search(clause):  # 换成小王: what they have the skill for, else the lead's part
                own = world.member[names[0]].skills
                able = [
                    n for n, s in enumerate(steps) if s.skill and s.assignee != names[0] and skills.covers(own, s.skill)
                ]
                steps = _given(steps, able or [n for n, s in enumerate(steps) if s.assignee == lead(steps)], names[0])
        request.avoid = [name for name in request.avoid if name != names[-1]]
    return request, steps
