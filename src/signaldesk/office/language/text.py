"""A message made ready for the cues, and whether it is a question."""

import re

from signaldesk.core.text import CJK, printable
from signaldesk.office.language.cues import cue, has
from signaldesk.office.language.numbers import narrow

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
LONGEST_ORDER = 200  # characters. More is pasted text, and only its opening can be the sender's own wish


def clean(text: str) -> str:
    """Without the mentions that open or close it, and with full-width letters and digits narrowed."""
    text = re.sub(r"\s{2,}", lambda gap: "\n" if "\n" in gap[0] else " ", narrow(printable(text)).strip())
    return re.sub(r"^(?:@\S{1,40}(?:\s+|$))+|\s@(?:_user_\d+|pmflow|signaldesk)$", "", text, flags=re.I).strip()


def plain(text: str) -> str:
    """What the cues are matched against. An address or a quotation says nothing of the sender's wish."""
    text = text.lower().replace("’", "'")
    for pattern in (URL, _EMAIL, BARE_HOST):
        text = pattern.sub(" url ", text)
    text = re.sub(r"[^\w\s!-~，。！？；：、【】¥￥]|\[[^\W\d]{1,3}\]$", " ", _QUOTED.sub(" quote ", text))
    return re.sub(r"[^\S\n]+", " ", text).strip()


def holds_others_words(text: str) -> bool:
    return len(text) > LONGEST_ORDER or _QUOTED.search(text) is not None


def clauses(text: str) -> list[str]:
    return [clause for part in _CLAUSES.split(text) if (clause := part.strip())]


def is_question(text: str) -> bool:
    """Of a `plain` text."""
    return has("asking", cue("<not_asking>").sub("_", text)) or has("looking_up", text)
