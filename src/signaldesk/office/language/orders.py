"""What a message that is no question plainly orders."""

import re
from datetime import date
from typing import Literal

from signaldesk.core.text import word_count
from signaldesk.office.language.cues import cue, has, rest
from signaldesk.office.language.dates import find_deadline, find_shift
from signaldesk.office.language.numbers import find_budget, without
from signaldesk.office.language.text import clauses

Intent = Literal[
    "query.read_only",
    "project.create",
    "signal.create",
    "signal_source.onboard",
    "followup.confirm",
    "followup.continue",
    "followup.cancel",
    "followup.revise",
    "task.update",
    "digest.pick",
    "member.bind",
    "report.schedule",
    "ignore",
]
TaskAction = Literal["add", "reassign", "move", "finish", "block", "start", "cancel"]

_FILLERS = ("please", "particle", "that", "agreeable")
ANY_DAY = date(2000, 1, 3)


def order(text: str) -> Intent | None:
    """Of a text that is no question."""
    if has("pick", text) or _picks(text):
        return "digest.pick"
    if has("recording", text) and not has("task", text):
        return "signal.create"
    if about_a_proposal := followup(text):
        return about_a_proposal
    if has("adding", text):
        return "task.update"
    if has("project", text):
        return None if has("unvouched", text) and re.search("但|不过|可是|but", text) else "project.create"
    if _follows(text):
        return "signal_source.onboard"
    return "task.update" if task_action(text) else None


def _follows(text: str) -> bool:
    has_address = "url" in text.split()
    if has("leaving", text) or (
        (has("problem", text) or has("voices", text)) and not re.search("[号新个]来?源|(?:订阅|监控|盯).*url", text)
    ):
        return False
    if has("following", text):
        names_one = has("source", text) and not has("task", text) and not has("wish", text)
        return has_address or names_one or has("subscribing", text)
    return has_address and re.search("源|更新|rss|feed", text) is not None


def _picks(text: str) -> bool:
    """An item of the digest, by place or by subject, and a wish to keep it."""
    names_one = re.search(r"[篇条]|\d|#|\b(?:first|second|third|fourth|fifth|last|one|story|article|item)\b", text)
    return (
        bool(names_one)
        and has("digest", text)
        and has("keeping", text.replace("知识库", "") if "篇" not in text else text)  # 知识库 alone may be any subject
        and not any(has(name, text) for name in ("problem", "project", "task", "recording"))
        and "url" not in text
    )


def followup(text: str) -> Intent | None:
    parts = clauses(text)
    is_about_more = any(has("project", p) or has("work", p) or (task_action(p) and not _revises(p)) for p in parts)
    if (any(map(_revises, parts)) and not is_about_more) or (
        has("proposal", text)
        and cue("<moving>|<handing>").search(text)
        and not has("task", text)
        and not has("project", text)
    ):
        return "followup.revise"
    if cue("<forbidding>(取消|撤|作废|驳回|cancel|scrap|drop)").search(text):
        return None
    named = (
        r"^(?><please>| )*(把.{{2,30}}(方案|提案|立项)<{0}>|<{0}>.{{2,30}}(方案|提案|立项|proposal))"
        r"(<particle>|[了掉])*$"
    )

    def says(name: str, *more: str) -> bool:
        return any(
            has(name, part)
            and (
                not rest(re.sub(r"\d+号?", "", part), name, *more, *_FILLERS, "noise")
                or cue(named.format(name)).search(part)
            )
            for part in parts
        )

    others = [
        part
        for part in parts
        if rest(re.sub(r"\d+号?", "", part), "cancel", "confirm", "resume", *_FILLERS) and not has("cancel", part)
    ]
    if any(has(name, part) for part in others for name in ("task", "source", "project")) and len(parts) > 1:
        return None
    if says("cancel", "confirm") or cue(
        "(别|不用?|不要|暂缓)(再|急着)?立项|(<proposal>|立项)[^，,]{0,4}<cancel>"
    ).search(text):
        return "followup.cancel"
    if (
        has("hedge", text)
        or has("voices", text)
        or word_count(" ".join(others)) > 12
        or any(has("problem", part) for part in others)
    ):
        return None
    if says("confirm") and any(
        find_budget(part) or find_deadline(part, ANY_DAY) or has("condition", part) for part in others
    ):
        return "followup.revise"  # 同意，预算10万 does not agree to what was shown
    if says("confirm") and (not others or has("outright", text)):
        return "followup.confirm"
    if says("resume", "onward", "confirm"):
        return "followup.continue"
    return "followup.confirm" if not others and has("soft_yes", text) and has("that", text) else None


def _revises(clause: str) -> bool:
    """A change with no subject but the proposal and its parts. 改到月底 is one; 压测改到月底 is a task's."""
    found = [find_shift(clause, ANY_DAY), find_deadline(clause, ANY_DAY), find_budget(clause)]
    verb = cue("<moving>|<handing>").search(clause)
    if verb is None or has("task", clause) or (has("project", clause) and not has("that", clause)):
        return False
    subject = clause[: verb.start()]
    if verb[0].isascii():  # the subject follows the verb, up to what it is changed to
        value = next(filter(None, found), None)
        subject = cue("<moving>|<handing>").sub(" ", without(clause, value))
        if not value:
            if not re.search(r"\b(instead|swap|replace|owner|lead|it|that|this|rename|deadline|budget)\b", clause):
                return False
            subject = (
                re.sub(r"\b(to|for|with) .*|^\W*\w+ (?=for|with)", " ", subject) if "instead" not in clause else ""
            )
    else:
        for finder in (lambda text: find_deadline(text, ANY_DAY), find_budget):
            subject = without(subject, finder(subject))
        if not (any(found) or subject or has("handing", clause) or re.search("方案|名|^[改换]", clause)):
            return False
    return not rest(subject, "plan_part", *_FILLERS)


def task_action(text: str) -> TaskAction | None:
    """Of a `plain` text that is no question."""
    named = has("task", text)
    if has("adding", text):
        return "add"
    if has("dropped", text) and not has("forbidding", text.replace("不用做", "")):
        return "cancel"
    if has("unvouched", text) or cue("<forbidding>(<handing>|<moving>|标|mark)").search(text):
        return None
    if not named and (has("voices", text) or has("wish", text) or has("personal", text)):
        return None
    if has("started", text) and not has("problem", text):
        return "start"
    if has("blocked", text) and (named or "在等" in text or not has("frozen_screen", text)):
        return None if cue("(没有?|不会|未|not|n't|no longer) ?被?<blocked>").search(text) else "block"
    if not named and has("problem", text) and not cue("(修|fix).{0,9}<done>|<done>.{0,3}$").search(text):
        return None
    if has("moving", text) and (find_shift(text, ANY_DAY) or find_deadline(text, ANY_DAY)):
        return "move"
    if any(map(_is_done, re.split("[，,。；;]", text))):
        return "finish"
    return "reassign" if has("handing", text) else None


def _is_done(clause: str) -> bool:
    is_planned = has("demanded", clause) and not re.search("[了啦]|已|was", clause)
    return (
        has("done", clause) and has("accomplished", clause.strip()) and not has("unfinished", clause) and not is_planned
    )
