"""Answers from retrieved passages. What is shown as evidence is always a passage's own text."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection

from signaldesk.core.text import fold, one_line
from signaldesk.knowledge.models import EVERY_CHAT, Passage
from signaldesk.knowledge.search import passages
from signaldesk.knowledge.store import latest
from signaldesk.office.functions import Finding
from signaldesk.office.language.cues import has, rest
from signaldesk.office.language.matching import Wording, wording
from signaldesk.office.language.text import URL, clauses, is_question, plain
from signaldesk.office.words import Words, lines

# The share of a question's words in a passage that answers it, that is offered all the same, that a model reads.
RELEVANT, WORTH_SHOWING, WORTH_READING = 0.5, 0.33, 0.25
_MARK = re.compile(r"[\[【](\d{1,3})[\]】]")


def retrieve(conn: Connection, question: str, chat: str | None, most: int) -> list[tuple[float, Passage]]:
    """From the shared index and this chat's history, best first, each with its share of the question's words."""
    subject = rest(question, "asking_around", "deeply", "please", "particle")
    asked = wording(subject)
    if not asked.tokens:  # 总结一下今天的讨论
        rows = latest(conn, chat, most)[::-1] if chat and has("about_history", question) else []
        return [(1, Passage(**row._mapping, snippet=row.text, score=0)) for row in rows]
    found = passages(conn, subject, most) + passages(conn, subject, most, chat=chat or EVERY_CHAT)
    shares = [
        (_share(asked, passage), passage) for passage in found if passage.kind != "chat" or not _only_asks(passage.text)
    ]
    best = max((passage.score for _, passage in shares), default=1)
    return sorted(shares, key=lambda pair: -(pair[0] + pair[1].score / best / 2))[:most]


def _share(asked: Wording, passage: Passage) -> float:
    return asked.share_in(wording.__wrapped__(f"{passage.title} {passage.tags} {passage.text}"))


def _only_asks(text: str) -> bool:
    return all(map(is_question, clauses(plain(text))))


def quoted(say: Words, found: Sequence[Passage]) -> str:
    return lines(*(_cited(say, number, passage, passage.snippet) for number, passage in enumerate(found, 1)))


def concluded(say: Words, finding: Finding, found: Sequence[Passage]) -> str | None:
    """None unless it rests on what was retrieved. A citation of anything else voids what it was to support."""
    numbers = {citation.passage for citation in finding.evidence} | set(map(int, _MARK.findall(finding.conclusion)))
    if not finding.conclusion or not numbers or not numbers <= set(range(1, len(found) + 1)):
        return None
    known = " ".join(f"{passage.source} {passage.text}" for passage in found)

    def without_new_addresses(text: str) -> str:
        return URL.sub(lambda address: address[0] if address[0] in known else "…", text)

    quotes = {citation.passage: citation.quote for citation in finding.evidence}
    evidence = [
        _cited(
            say,
            n,
            found[n - 1],
            quote if (quote := quotes.get(n)) and fold(quote) in fold(found[n - 1].text) else found[n - 1].snippet,
        )
        for n in sorted(numbers)
    ]
    uncertain = say.listing(map(without_new_addresses, finding.uncertain)) or say("nothing_uncertain")
    return lines(
        say("conclusion", text=without_new_addresses(finding.conclusion)),
        say("evidence"),
        *evidence,
        say("uncertain", text=uncertain),
    )


def _cited(say: Words, number: int, passage: Passage, words: str) -> str:
    where = say("this_chat") if passage.kind == "chat" else passage.source
    return f"[{number}] {one_line(words, 300)}\n    {passage.title} · {where}"
