"""Chat with the office, search, and the documents that both cite."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Response

from signaldesk.core.errors import NotFound
from signaldesk.knowledge import reading, search
from signaldesk.knowledge.models import MAX_HITS, Kind, Place
from signaldesk.office.work import conversation
from signaldesk.web.console.office import AtOffice
from signaldesk.web.console.visit import PageNumber, paging

routes = APIRouter(prefix="/ui/ask")
_TURNS = 20
_WAIT_SECONDS = 1.5  # then the page shows that it is being worked on
_CITATION = re.compile(r"^\[(\d+)\] (.*)\n    (.*)$", re.M)


@routes.get("")
def chat(office: AtOffice, page: PageNumber = 1) -> Response:
    with office.db.reading() as conn:
        turns = conversation.turns(conn, paging(page, _TURNS))
    return office.render("chat.html", turns=turns, page=page, size=_TURNS, pieces=_pieces)


@routes.post("")
async def say(office: AtOffice) -> Response:
    message = conversation.message(office.visit.form["text"])
    await office.tell(message, _WAIT_SECONDS)
    return office.visit.done(to="/ui/ask#latest")


@routes.get("/search")
def find(
    office: AtOffice,
    q: str = "",
    kind: Kind | Literal["chat", ""] = "",
    most: Annotated[int, Query(ge=1, le=MAX_HITS)] = 10,
) -> Response:
    with office.db.reading() as conn:
        found = search.best(conn, q, most, kind or None, chats=True) if q.strip() else []
    return office.render("search.html", q=q[:200], kind=kind, most=most, found=found, marked=reading.marked)


@routes.get("/documents/{document_id}")
def read(
    office: AtOffice, document_id: Annotated[str, Path(pattern="^[0-9a-f]+$")], at: int | None = None, q: str = ""
) -> Response:
    try:
        with office.db.reading() as conn:
            document = reading.read(conn, document_id, at)
    except NotFound:
        raise NotFound(office.visit.t("gone")) from None
    return office.render("document.html", document=document, at=at, q=q[:200], marked=reading.marked)


def _pieces(turn: conversation.Turn) -> Iterator[tuple[str, re.Match[str] | None, Place | None]]:
    """A reply as stretches of text, each with the citation that follows it."""
    reply, start = turn.reply or "", 0
    for cited in _CITATION.finditer(reply):
        if 0 < int(cited[1]) <= len(turn.cited):
            yield reply[start : cited.start()].strip(), cited, turn.cited[int(cited[1]) - 1]
            start = cited.end()
    yield reply[start:].strip(), None, None
