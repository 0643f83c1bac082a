"""What a message asks for, as far as its wording makes that plain.

The order of the tests is the caution: small talk and questions are ruled out before anything that writes.
"""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from signaldesk.core.text import CJK, printable, word_count
from signaldesk.office.language.cues import cue, has, rest
from signaldesk.office.language.dates import find_deadline, find_shift
from signaldesk.office.language.numbers import find_budget, narrow, without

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
    "ignore",
]
TaskAction = Literal["add", "reassign", "move", "finish", "block", "start", "cancel"]

URL = re.compile(
    rf"(?:https?://|feed://|\bwww\.)[^\s<>\"“”「」，。；！？、（）{CJK}]*[^\s<>\"“”「」，。；！？、（）{CJK}.,;:!?)\]']",
    re.I,
)
BARE_HOST = re.compile(
    r"(?<![\w@./-])(?:[a-z0-9-]{1,63}\.){1,5}(?:com|cn|org|net|io|dev|me|co|ai|app|info|blog)(?![a-z0-9])(?:/[!-~]*)?",
    re.I | re.A,
)
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+\.[a-z.]+", re.A)
_QUOTED = re.compile(r"“[^”]{8,}”|「[^」]{8,}」|\"[^\"]{16,}\"|^>.*$", re.M)
_CLAUSES = re.compile(rf"[，,。！!；;~\n]+|\.(?: |$)| - |(?<=[{CJK}]) (?=[{CJK}])")
_LONGEST_ORDER = 200  # characters. More is pasted text, and only its opening can be the sender's own wish
_FILLERS = ("please", "particle", "that", "agreeable")
_ANY_DAY = date(2000, 1, 3)


@dataclass(frozen=True)
class Reading:
    intent: Intent
    # What is left open: whether it asks or tells; whether the work is a project or a signal; or everything, and
    # then `intent` is only a guess.
    doubt: Literal["question", "size", "intent"] | None = None
    # Of what is ignored: whether it carries nothing, thanks, merely agrees, is conversation, or drops our question.
    talk: Literal["noise", "thanks", "agreement", "chatter", "withdrawn"] | None = None


def clean(text: str) -> str:
    """Without the mentions that open or close it, and with full-width letters and digits narrowed."""
    text = narrow(printable(text)).strip()
    return re.sub(r"^(?:@\S{1,40}(?:\s+|$))+|\s@(?:_user_\d+|pmflow|signaldesk)$", "", text, flags=re.I).strip()


def plain(text: str) -> str:
    """What the cues are matched against. An address or a quotation says nothing of the sender's wish."""
    text = text.lower().replace("’", "'")
    for pattern in (URL, _EMAIL, BARE_HOST):
        text = pattern.sub(" url ", text)
    text = re.sub(r"[^\w\s!-~，。！？；：、【】¥￥]|\[[^\W\d]{1,3}\]$", " ", _QUOTED.sub(" quote ", text))
    return re.sub(r"[^\S\n]+", " ", text).strip()


def holds_others_words(text: str) -> bool:
    return len(text) > _LONGEST_ORDER or _QUOTED.search(text) is not None


def clauses(text: str) -> list[str]:
    return [clause for part in _CLAUSES.split(text) if (clause := part.strip())]


def is_question(text: str) -> bool:
    """Of a `plain` text."""
    return has("asking", cue("<not_asking>").sub("_", text)) or has("looking_up", text)


def read(text: str, *, addressed: bool) -> Reading:
    """Of a `clean` text. What is not addressed to us asks nothing of us, and can only be a signal."""
    whole = plain(text[: 5 * _LONGEST_ORDER])
    if not rest(whole, "noise", "thanks", "agreeable", "particle"):
        if addressed and cue("^<soft_yes>(<particle>|的|[!！。. ])*$").search(whole):
            return Reading("followup.confirm")
        return Reading(
            "ignore", talk="thanks" if has("thanks", whole) else "agreement" if has("agreeable", whole) else "noise"
        )
    if not addressed:
        return _overheard(whole)
    if len(text) > _LONGEST_ORDER and len(whole) > _LONGEST_ORDER:
        opening = _addressed(re.split("[。\n]", whole)[0][:60])
        is_order = opening.intent in ("signal.create", "project.create", "query.read_only") and not opening.doubt
        return opening if is_order else Reading("ignore", "intent")
    return _addressed(whole)


def _overheard(text: str) -> Reading:
    if has("label", text):
        return Reading("signal.create")
    if is_question(text) or has("personal", text) or has("over", text):
        return Reading("ignore")
    about_work = has("product", text)
    if (about_work and any(has(name, text) for name in ("problem", "wish", "recording"))) or has("voices", text):
        return Reading("signal.create")
    if has("outward", text) and _finds_fault(text) and not re.search(r"我(?!们)|你|\b(?:i|you)\b", text):
        return Reading("signal.create")
    return Reading("ignore", "intent" if (about_work or has("problem", text)) and word_count(text) > 3 else None)


def _addressed(text: str) -> Reading:
    if has("label", text) and not has("over", text):
        return Reading("signal.create")
    if has("chatter", text) and not has("product", text) and not has("task", text) and not _order(text):
        return Reading("ignore", talk="chatter")
    request = cue("<polite>").sub(lambda found: _before_the_asking(found[0]), text).strip()
    if request != text:
        request = re.sub(r"[吗么嘛呢呀啊不]*[?？]+|[吗么嘛不][呀啊]?(?=$|[，, ])", " ", request).strip()
    if has("proposal", request) and not has("asking", request) and _followup(request) == "followup.revise":
        return Reading("followup.revise")  # 改完再给我看看 asks for nothing more
    if is_question(request):
        if (
            cue("^(<please>| )*(<recording>|立项(?=[:：]))[^?？]*[^?？吗么没呢]$").search(request)
            and clauses(request)[1:]
        ):
            return Reading("project.create" if has("project", request) else "signal.create")
        tells_too = any(not is_question(part) and has("problem", part) for part in clauses(request))
        return Reading("query.read_only", "question" if tells_too or has("wish", request) else None)
    if intent := _order(request):
        return Reading(intent)
    if has("work", request) and not has("personal", request):
        is_sized = find_budget(request) or find_deadline(request, _ANY_DAY)
        return Reading("project.create", None if is_sized else "size")
    is_remark = any(has(name, request) for name in ("problem", "voices", "wish")) or _finds_fault(request)
    if is_remark and not has("topic_alone", request):
        if not has("over", request) and not has("personal", request):
            return Reading("signal.create")
    elif request != text or (has("topic_alone", request) and word_count(request) < 12):
        guess = _guess(request) if request != text else "ignore"
        if guess not in ("ignore", "signal.create"):
            return Reading(guess, "intent")
        return Reading("query.read_only", "question" if request != text else None)
    return Reading(_guess(request), "intent")


def _guess(text: str) -> Intent:
    """From the words alone, wherever they stand. Nothing is done on a guess: the sender is asked."""
    is_short, of_proposal = word_count(text) < 12, has("proposal", text)
    about_product = has("product", text.replace("项目", ""))
    follows_up = of_proposal or (is_short and not about_product and not has("task", text))
    guesses: dict[Intent, object] = {
        "digest.pick": re.search(r"第 ?[\d一二三四五六七八九十]+ ?篇", text),
        "signal_source.onboard": ("url" in text.split() or (has("source", text) and has("following", text)))
        and not has("leaving", text),
        "followup.cancel": follows_up and has("cancel", text) and not has("hedge", text.replace("先不", "")),
        "project.create": has("hint_project", text) and not has("personal", text),
        "followup.revise": (of_proposal or (has("confirm", text) and has("hedge", text))) and has("hint_change", text),
        "followup.continue": follows_up
        and (has("resume", text) or has("hint_resume", text))
        and not re.search("你们|哈哈|加油|辛苦", text),
        "followup.confirm": follows_up and has("confirm", text) and not has("hedge", text) and "确认过" not in text,
        "task.update": has("task", text) and not about_product,
        "signal.create": about_product
        and not has("personal", text)
        and not has("over", text)
        and not has("thanks", text),
    }
    return next((intent for intent, fits in guesses.items() if fits), "ignore")


def _finds_fault(text: str) -> bool:
    return has("product", re.sub("项目", "", text)) and has("deviation", text) and not has("unfinished", text)


def _before_the_asking(found: str) -> str:
    """In 登录页能不能改到周五, the subject stands before the words that only make it polite."""
    return (
        re.sub("(能不能|可不可以|是不是可以|能否|可否|可以|能|方便)(请你|麻烦你?|再|先|直接|顺便|尽快)?$", "", found)
        if re.search("[能以否便你烦再先接快]$", found)
        else ""
    )


def _order(text: str) -> Intent | None:
    """Of a text that is no question."""
    if has("pick", text) or _picks(text):
        return "digest.pick"
    if has("recording", text) and not has("task", text):
        return "signal.create"
    if followup := _followup(text):
        return followup
    if has("adding", text):
        return "task.update"
    if has("project", text):
        return "project.create"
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
        and has("keeping", text)
        and not has("problem", text)
        and "url" not in text
    )


def _followup(text: str) -> Intent | None:
    parts = clauses(text)
    if (any(map(_revises, parts)) and not any(has("project", part) for part in parts)) or (
        has("proposal", text)
        and cue("<moving>|<handing>").search(text)
        and not has("task", text)
        and not has("project", text)
    ):
        return "followup.revise"
    named = (
        r"^(<please>| )*(把.{{2,30}}(方案|提案|立项)<{0}>|<{0}>.{{2,30}}(方案|提案|立项|proposal))(<particle>|[了掉])*$"
    )

    def says(name: str, *more: str) -> bool:
        return any(
            has(name, part)
            and (not rest(part, name, *more, *_FILLERS, "noise") or cue(named.format(name)).search(part))
            for part in parts
        )

    others = [
        part for part in parts if rest(part, "cancel", "confirm", "resume", *_FILLERS) and not has("cancel", part)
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
    if says("confirm"):
        return "followup.confirm"
    if says("resume", "onward", "confirm"):
        return "followup.continue"
    return "followup.confirm" if not others and has("soft_yes", text) and has("that", text) else None


def _revises(clause: str) -> bool:
    """A change with no subject but the proposal and its parts. 改到月底 is one; 压测改到月底 is a task's."""
    found = [find_shift(clause, _ANY_DAY), find_deadline(clause, _ANY_DAY), find_budget(clause)]
    verb = cue("<moving>|<handing>").search(clause)
    if (
        verb is None
        or re.fullmatch("名字", verb[0])
        or has("task", clause)
        or (has("project", clause) and not has("that", clause))
    ):
        return False
    subject = clause[: verb.start()]
    if clause.isascii():  # the subject follows the verb, up to what it is changed to
        value = next(filter(None, found), None)
        subject = cue("<moving>|<handing>").sub(" ", without(clause, value))
        if not value:
            if not re.search(r"\b(instead|swap|replace|owner|lead|it|that|this|rename|deadline|budget)\b", clause):
                return False
            subject = (
                re.sub(r"\b(to|for|with) .*|^\W*\w+ (?=for|with)", " ", subject) if "instead" not in clause else ""
            )
    else:
        for finder in (lambda text: find_deadline(text, _ANY_DAY), find_budget):
            subject = without(subject, finder(subject))
        if not (any(found) or subject or has("handing", clause) or re.search("方案|名|^[改换]", clause)):
            return False
    return not rest(subject, "plan_part", *_FILLERS)


def task_action(text: str) -> TaskAction | None:
    """Of a `plain` text that is no question."""
    named = has("task", text)
    if has("adding", text):
        return "add"
    if has("dropped", text):
        return "cancel"
    if not named and (has("voices", text) or has("wish", text) or has("personal", text)):
        return None
    if has("started", text) and not has("problem", text):
        return "start"
    if has("blocked", text) and (named or "在等" in text or not has("frozen_screen", text)):
        return None if cue("(没有?|不会|未|not|n't|no longer) ?被?<blocked>").search(text) else "block"
    if not named and has("problem", text) and not cue("(修|fix).{0,9}<done>|<done>.{0,3}$").search(text):
        return None
    if has("moving", text) and (find_shift(text, _ANY_DAY) or find_deadline(text, _ANY_DAY)):
        return "move"
    if any(has("done", part) and not has("unfinished", part) for part in re.split("[，,。；;]", text)):
        return "finish"
    return "reassign" if has("handing", text) else None
