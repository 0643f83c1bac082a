"""One request, as a page sees it."""

import re
import secrets
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo
from functools import cached_property
from typing import Annotated, Literal
from urllib.parse import parse_qsl, quote, urlencode

from fastapi import Depends, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from signaldesk.app import App
from signaldesk.chat.feishu.link import Link
from signaldesk.core.errors import InputError
from signaldesk.core.paging import Paging
from signaldesk.core.settings import Language, Settings
from signaldesk.web.console.causes import worded
from signaldesk.web.console.drawing import FRAME, Words, templates
from signaldesk.web.console.forms import Filled, Form, Refusal
from signaldesk.web.console.sessions import Sessions
from signaldesk.worker.reception import Reception

PAGE_SIZE = 50
PREFERENCES = {"language": ("zh", "en"), "theme": ("auto", "light", "dark"), "keys": ("on", "off")}
Tone = Literal["good", "warn", "bad", "info"]


@dataclass(frozen=True)
class Undo:
    """The action that takes back what was just done."""

    action: str
    fields: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Flash:
    text: str
    tone: Tone
    undo: Undo | None


@dataclass(frozen=True)
class Console:
    app: App
    reception: Reception
    link: Link
    sessions: Sessions
    # What each session is to be told on its next page.
    flashes: dict[str, Flash] = field(default_factory=dict)


class Visit:
    def __init__(self, console: Console, request: Request) -> None:
        self.console, self.request = console, request
        self.app, self.reception, self.link = console.app, console.reception, console.link
        self.session: str | None = None
        # What the forms of somebody who has not signed in are tied to.
        self.guest = request.cookies.get("signaldesk_guest") or secrets.token_hex(12)
        self.package, self.form = FRAME, Form()
        self.refusal: Refusal | None = None
        self._forms_drawn = 0

    @cached_property
    def settings(self) -> Settings:
        return self.app.settings()

    @cached_property
    def language(self) -> Language:
        if chosen := self.preference("language"):
            return "en" if chosen == "en" else "zh"
        with suppress(InputError):  # the page that reports a wrong setting needs a language too
            return self.settings.signaldesk_language
        return "zh"

    @property
    def t(self) -> Words:
        return Words(self.language, self.package)

    @property
    def address(self) -> str:
        return self.request.client.host if self.request.client else ""

    def preference(self, name: str) -> str | None:
        value = self.request.cookies.get(f"signaldesk_{name}")
        return value if value in PREFERENCES[name] else None

    def render(self, template: str, status: int = 200, /, **values: object) -> Response:
        page = "" if self.package == FRAME else self.package.rpartition(".")[2]
        is_poll = "x-live" in self.request.headers
        flash = None if is_poll else self.console.flashes.pop(self.session or "", None)
        frame = {"visit": self, "t": self.t, "page_name": page, "flash": flash}
        html = templates().get_template(f"{page}/{template}" if page else template).render(frame | values)
        response = HTMLResponse(html.encode(errors="replace"), self.refusal.status if self.refusal else status)
        if not self.session:
            self.set_cookie(response, "signaldesk_guest", self.guest, None)
        return response

    def done(self, text: str = "", to: str = "", *, tone: Tone = "good", undo: Undo | None = None) -> Response:
        """Announce a result: at `to`, or on the page that held the form. `to` may be just an `#anchor` there."""
        if text and self.session:
            self.console.flashes[self.session] = Flash(text, tone, undo)
        return RedirectResponse(self.here + to if to[:1] in ("", "#") else to, 303)

    def set_cookie(self, response: Response, name: str, value: str, seconds: int | None) -> None:
        # Anybody may send the header, but it only makes their own cookie stricter.
        scheme = self.request.headers.get("x-forwarded-proto", self.request.scope["scheme"])
        # Lax, so that a link in a chat opens signed in. No GET changes anything.
        response.set_cookie(
            name, value, seconds, path="/ui", secure=scheme.startswith("https"), httponly=True, samesite="lax"
        )

    @cached_property
    def here(self) -> str:
        """This page's address; in an action, that of the page that held the form."""
        if self.request.method == "POST":
            return within_console(self.form["_from"])
        query = self.request.scope["query_string"].decode("latin-1")
        return within_console(quote(self.request.scope["path"]) + (f"?{query}" if query else ""))

    def url(self, path: str = "", /, **query: object) -> str:
        """Without a path, this page with its query changed. None leaves a parameter out."""
        if not path:
            path, _, present = self.here.partition("?")
            query = dict(parse_qsl(present)) | query
        given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
        return f"{path}?{given}" if given else path

    @cached_property
    def csrf(self) -> str:
        """Different on every page, which is how a form sent twice is told from one that is filled in again."""
        salt = secrets.token_hex(8)
        return f"{salt}.{self.console.sessions.sign('form', self.session or f'guest {self.guest}', salt)}"

    def is_genuine(self) -> bool:
        salt, _, signature = self.form["_csrf"].partition(".")
        return self.console.sessions.has_signed(signature, "form", self.session or f"guest {self.guest}", salt)

    def filled(self, action: str, key: object = "") -> Filled:
        """`key` tells apart the forms of one page that share an action."""
        self._forms_drawn += 1
        refusal = self.refusal
        if refusal and not refusal.is_shown and (refusal.action, refusal.form["_key"]) == (action, str(key)):
            refusal.is_shown = True
            return Filled(f"f{self._forms_drawn}", refusal)
        return Filled(f"f{self._forms_drawn}", None)

    def cause(self, text: str | None) -> str:
        return worded(text or "", self.language)

    def was_refused(self, action: str, key: object = "") -> bool:
        """For opening the fold that holds the form."""
        return bool(self.refusal and (self.refusal.action, self.refusal.form["_key"]) == (action, str(key)))

    @cached_property
    def zone(self) -> tzinfo:
        return self.settings.timezone

    @cached_property
    def now(self) -> datetime:
        return datetime.now(self.zone)

    def local(self, moment: datetime | str | float) -> datetime:
        if isinstance(moment, str):
            moment = datetime.fromisoformat(moment)
        elif not isinstance(moment, datetime):
            moment = datetime.fromtimestamp(moment, UTC)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(self.zone)

    def day(self, day: date) -> str:
        day = self.local(day) if isinstance(day, datetime) else day
        month = self.t("frame_months").split()[day.month - 1]
        return self.t("frame_day" if day.year == self.now.year else "frame_day_of_year", day=day, month=month)

    def when(self, moment: datetime | str | float) -> str:
        local = self.local(moment)
        near = {0: "frame_today", 1: "frame_yesterday", -1: "frame_tomorrow"}.get((self.now.date() - local.date()).days)
        return f"{self.t(near) if near else self.day(local)} {local:%H:%M}"


def within_console(address: str) -> str:
    """An address that a request gave, if it is one of our pages."""
    is_ours = re.fullmatch(r"/ui(?:[/?][!-\[\]-~]*)?", address) and not re.search(r"(?i)/(\.|%2e){2}", address)
    return address.partition("#")[0] if is_ours else "/ui"


def paging(page: int, size: int = PAGE_SIZE) -> Paging:
    return Paging(limit=size, offset=(page - 1) * size)


async def _current(request: Request) -> Visit:
    visit: Visit = request.scope["visit"]
    visit.package = sys.modules[request.scope["endpoint"].__module__].__package__ or FRAME
    return visit


Visiting = Annotated[Visit, Depends(_current)]
PageNumber = Annotated[int, Query(ge=1, le=10**6)]
