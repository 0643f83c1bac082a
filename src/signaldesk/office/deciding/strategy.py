"""Should it be done: its fit with the charter, and its overlap with what is being done."""

import re
from datetime import date

from pydantic import BaseModel

from signaldesk.office.language.matching import Wording, sharing, wording
from signaldesk.office.world.snapshot import World

# Words that any goal, exclusion or name may have.
_VAGUE = re.compile(
    "不做|不接|不碰|不搞|不考虑|不涉及|禁止|避免|暂不|暂停|任何|提[升高]|降低|增[长加]|减少|加强|改[善进]|完善|打造|建设|实现|推[进动]|优化|改版|重构|升级|上线"
    "|项目|业务|系统|平台|功能|类|方向|新"
    r"|\b(?:no|not|never|avoid|improve|increase|grow|reduce|build|projects?|new|system|platform|redesign|work)\b",
    re.I,
)
_FULL_FIT = 4  # characters in common, or two English words


class Strategy(BaseModel):
    # From 0 to 1. None with no goals to judge by.
    fit: float | None
    goal: str | None
    exclusion: str | None
    overlap: float
    overlaps_with: str | None
    free_budget: float | None
    active_projects: int


def subject(text: str) -> Wording:
    return wording(_VAGUE.sub(" ", text))


def assess(world: World, name: str, description: str, today: date, goal: str | None, exclusion: str | None) -> Strategy:
    """`goal` and `exclusion` are those that a model saw, which the words alone may not show."""
    charter, said, own = world.charter, wording(f"{name} {description}"), subject(name)

    def fit_with(text: str) -> float:
        aim = subject(text)
        return 1 if text == goal else min(1, aim.share_in(said) * aim.size / min(aim.size or 1, _FULL_FIT))

    def is_excluded_by(text: str) -> bool:
        return text == exclusion or any(
            subject(part).share_in(said) > 0.7 for part in re.split(r"[、，,和或与/]| or ", text)
        )

    def overlap_with(other: str) -> float:
        theirs = subject(other)
        return 1 if other.casefold() == name.casefold() else (own.share_in(theirs) + theirs.share_in(own)) / 2

    fit, best_goal = max(((fit_with(text), text) for text in charter.goals), default=(None, None))
    overlap, other = max(
        ((overlap_with(p.name), p.name) for p in sharing(name, world.unended_projects, lambda p: p.name)),
        default=(0, None),
    )
    return Strategy(
        fit=fit and round(fit, 2),
        goal=best_goal if fit else None,
        exclusion=next(filter(is_excluded_by, charter.exclusions), None),
        overlap=round(overlap, 2),
        overlaps_with=other if overlap else None,
        free_budget=world.free_budget(today),
        active_projects=len(world.active_projects),
    )
