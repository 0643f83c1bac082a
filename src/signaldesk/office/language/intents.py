"""What a message asks for, as far as its wording makes that plain.

The order of the tests is the caution: small talk and questions are ruled out before anything that writes.
"""

import re
from dataclasses import dataclass
from typing import Literal

from signaldesk.core.text import word_count
from signaldesk.office.language.cues import cue, has, rest
from signaldesk.office.language.dates import find_deadline
from signaldesk.office.language.numbers import find_budget
from signaldesk.office.language.orders import ANY_DAY, Intent, followup, order
from signaldesk.office.language.text import LONGEST_ORDER, clauses, is_question, plain


@dataclass(frozen=True)
class Reading:
    intent: Intent
    # What is left open: whether it asks or tells; whether the work is a project or a signal; or everything, and
    # then `intent` is only a guess.
    doubt: Literal["question", "size", "intent"] | None = None
    # Of what is ignored: whether it carries nothing, thanks, merely agrees, is conversation, drops our question, or
    # asks to unsubscribe.
    talk: Literal["noise", "thanks", "agreement", "chatter", "withdrawn", "leaving"] | None = None


def read(text: str, *, addressed: bool) -> Reading:
    """Of a `clean` text. What is not addressed to us asks nothing of us, and can only be a signal."""
    whole = plain(text[: 5 * LONGEST_ORDER])
    if not rest(whole, "noise", "thanks", "agreeable", "particle"):
        if addressed and cue("^<soft_yes>(<particle>|的|[!！。. ])*$").search(whole):
            return Reading("followup.confirm")
        if addressed and has("chatter", whole) and rest(whole, "agreeable", "particle"):
            return Reading("ignore", talk="chatter")  # 你好 is made of words that are each noise
        return Reading(
            "ignore", talk="thanks" if has("thanks", whole) else "agreement" if has("agreeable", whole) else "noise"
        )
    if not addressed:
        return _overheard(whole)
    if len(text) > LONGEST_ORDER and len(whole) > LONGEST_ORDER:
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
    if has("label", text) and not has("over", text) and (re.match(r".{0,16}?[:：】\]]", text) or not is_question(text)):
        return Reading("signal.create")
    if has("chatter", text) and not has("product", text) and not has("task", text) and not order(text):
        return Reading("ignore", talk="chatter")
    request = cue("<polite>").sub(lambda found: _before_the_asking(found[0]), text).strip()
    if request != text:
        request = re.sub(r"[吗么嘛呢呀啊不]*[?？]+|[吗么嘛不][呀啊]?(?=$|[，, ])", " ", request).strip()
    if has("proposal", request) and not has("asking", request) and followup(request) == "followup.revise":
        return Reading("followup.revise")  # 改完再给我看看 asks for nothing more
    is_one_order = not clauses(request)[1:] and not cue("<asking>|<problem>").search(request)
    if is_one_order and has("leaving", request) and rest(request, "leaving", "that", "particle"):
        return Reading("ignore", talk="leaving")
    if cue("^[^?？]{0,4}<voices>(能不能|可不可以|能否)[^?？吗]+$").search(request):
        return Reading("signal.create")  # a customer's question is the team's signal
    if is_question(request):
        if (
            cue("^(?><please>| )*(<recording>|立项(?=[:：]))[^?？]*[^?？吗么没呢]$").search(request)
            and clauses(request)[1:]
        ):
            return Reading("project.create" if has("project", request) else "signal.create")
        tells_too = any(not is_question(part) and has("problem", part) for part in clauses(request))
        return Reading("query.read_only", "question" if tells_too or has("wish", request) else None)
    if intent := order(request):
        return Reading(intent)
    if has("work", request) and not has("personal", request):
        is_sized = find_budget(request) or find_deadline(request, ANY_DAY)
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
