"""Two kinds of order that have a fixed form: binding people, and the weekly report.

Each is recognised only if nothing is left once its own words are taken out, so 周报导出报错 is not one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from signaldesk.office.language.cues import has, rest
from signaldesk.office.language.numbers import number

Role = Literal["member", "approver", "no_approver"]
MENTION = "\ufffc"  # stands for each person who is mentioned
_NEW_NAME = re.compile(
    r"(?:(?:绑定|关联|登记|\ufffc|我) ?[为成到是]|成员|\b(?:as|to)(?: member)? )"
    r"[ :：]*(?:新?成员)? ?([^\s\ufffc][^,，]{0,19})$"
)
_COURTESY = re.compile(r"(?:[ ,，。.!！]|吧|谢谢|多谢|麻烦了|\b(?:please|pls|thanks|thx))+$", re.I)
_ONESELF = re.compile(
    r"(?:^|[把将])我(?:自己)?[就是叫设绑加当登]|[定设加记让]我(?!们)|^i(?: am|'m)|(?:bind|make|add) me\b", re.I
)
_PEOPLE = re.compile(r"\ufffc(?:(?:[ ,，、和与及跟]|and)*\ufffc)*")
_ASKING = re.compile(r"[?？]|^(?:is|are|am|was|did|do|does)\b", re.I)
_DAYS = ("一1|mon", "二2|tue", "三3|wed", "四4|thu", "五5|fri", "六6|sat", "日天7|sun")
_WEEKDAY = re.compile(
    r"(?:周|星期|礼拜)([一二三四五六日天]|[1-7](?![\d点时:：]))(?![点次])"
    r"|\b(mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs|ur)?(?:days?)?\b"
)
_TIME = re.compile(
    r"(?P<part>早上|早晨|上午|中午|下午|傍晚|晚上)? ?"
    r"(?P<hour>\d{1,2}|二?十[一二三四五六七八九]?|[一二两三四五六七八九])"
    r"(?: ?[点时:：] ?(?:(?P<minute>\d{1,2}) ?分?|(?P<half>半))?钟?|(?= ?[ap]m\b)|(?<=at \d)\b|(?<=at \d\d)\b)"
    r" ?(?P<noon>[ap]m\b)?"
    r"|(?P<vague>(?:早上|早晨|上午|中午|下午|傍晚|晚上)(?! ?\d)|morning|noon|afternoon|evening)"
)
# A question, a double negative, or a wish for one week only.
_NO_STANDING_ORDER = re.compile(r"[吗么?？]|(?:别|不[要用]?)再?(?:取消|停|关|退)|[这本]个?(?:周|星期|礼拜)|this week")
_USUAL_HOURS = {"早上": 9, "早晨": 9, "上午": 9, "morning": 9, "中午": 12, "noon": 12, "晚上": 20, "evening": 20}


@dataclass(frozen=True)
class Binding:
    role: Role
    name: str | None  # the member's, if one is given
    is_of_sender: bool


@dataclass(frozen=True)
class Weekly:
    action: Literal["show", "start", "stop"]
    weekday: int | None = None
    minute: int | None = None


def binding(text: str, members: Sequence[str]) -> Binding | None:
    """Of a text whose mentions are each `MENTION`."""
    text = _COURTESY.sub("", text[:200])
    if len(text) > 100 or _ASKING.search(text) or not (MENTION in text or _ONESELF.search(text)):
        return None
    if len(_PEOPLE.findall(text)) > 1 or re.match(r"\ufffc[ ,，]*[把将请帮]", text):  # not all are its object
        return None
    name = max((name for name in members if _holds(text, name)), key=len, default=None)
    if (new := _NEW_NAME.search(text)) and has("binding", text) and not has("approver", text):
        given = re.sub('[「」“”"]', "", new[1]).strip()
        if name and given != name and name in given.split():
            return None
        name = given if rest(given, "binding", "binding_filler", "particle") not in ("", name) else name
    left = re.sub(re.escape(name), " ", text, flags=re.I) if name else text
    if rest(left, "binding", "approver", "unbinding", "binding_filler", "please", "particle"):
        return None
    is_of_sender = MENTION not in text
    if has("approver", left):
        return Binding("no_approver" if has("unbinding", left) else "approver", name, is_of_sender)
    is_said = has("binding", left) or (name and re.search(r"(?i)是|叫|\b(?:is|am)\b|'m", left))
    return Binding("member", name, is_of_sender) if is_said and not has("unbinding", left) else None


def _holds(text: str, name: str) -> bool:
    return re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text, re.I) is not None


def weekly(text: str, projects: Sequence[str]) -> Weekly | None:
    """Of a `plain` text. `projects` are the names of those that it speaks of."""
    if len(text) > 100 or not has("weekly", text):
        return None
    left = text
    for name in projects:  # also when it is named by a part
        left = re.sub("|".join(map(re.escape, _parts(name.lower()))), " ", left)
    day, days = _WEEKDAY.search(left), _WEEKDAY.findall(left)
    left = _WEEKDAY.sub(" ", left)
    moment = _TIME.search(left)
    if rest(_TIME.sub(" ", left), "weekly", "weekly_start", "weekly_stop", "weekly_filler", "please", "particle"):
        return None
    is_standing = has("weekly_stop", text) or has("weekly_start", text)
    if is_standing and (
        _NO_STANDING_ORDER.search(re.sub("^(?:能不能|可以|能|can you|could you)(.*?)[吗么?？]*$", r"\1", text))
        or len(days) > 1
    ):
        return None
    if has("weekly_stop", text):
        return Weekly("stop")
    if not is_standing:
        return None if (day or moment) and "的" not in text else Weekly("show")  # 我周五发周报 is the sender's own plan
    weekday = day and next(n for n, names in enumerate(_DAYS) if (day[1] or day[2]) in names)
    return Weekly("start", weekday, _minute(moment) if moment else None)


def _parts(name: str) -> list[str]:
    name = name[:30]
    return sorted({name[a:b] for a in range(len(name)) for b in range(a + 2, len(name) + 1)} | {name}, key=len)[::-1]


def _minute(found: re.Match[str]) -> int:
    if found["vague"]:
        return 60 * _USUAL_HOURS.get(found["vague"], 17)
    hour = int(number(found["hour"]))
    if hour == 12 and (found["noon"] == "am" or found["part"] == "晚上"):
        return 24 * 60 - 1
    is_late = found["noon"] == "pm" or found["part"] in ("下午", "傍晚", "晚上")
    hour += 12 * (hour < 12 and (is_late or (hour < 7 and not found["noon"] and found["part"] in (None, "中午"))))
    return min(hour, 23) * 60 + min(int(found["minute"] or 0), 59) + 30 * bool(found["half"])
