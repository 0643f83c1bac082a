"""signal_source.onboard: a feed is subscribed to, and anything else goes to OpenClaw or becomes a task."""

import asyncio
import re
from typing import Literal, get_args

import yarl
from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.clients.addresses import redact
from signaldesk.core.errors import ServiceError
from signaldesk.core.text import fingerprint, one_line
from signaldesk.core.words import dotted
from signaldesk.office import dispatches, functions
from signaldesk.office.case import Case, Unclear
from signaldesk.office.deciding.policy import SourceFacts
from signaldesk.office.executors.plan import Done, Effect, Plan
from signaldesk.office.functions import Role, RoleReport
from signaldesk.office.language.cues import cue, rest
from signaldesk.office.language.text import BARE_HOST, URL
from signaldesk.office.signals import store as signals
from signaldesk.office.signals.models import Noticed, Report
from signaldesk.office.words import lines
from signaldesk.office.world.store import Editor
from signaldesk.reader.sources import subscriptions
from signaldesk.reader.sources.discovery import NoFeed

_ROLES: tuple[Role, ...] = get_args(Role)
_ASKING = cue(
    r"^(<please>|能不能|可以|能|can you|could you|把|将|以后|每天|<following>|<particle>|着|个|(信号|信息|数据)源"
    r"|source|to|\W)+"
)
_ASKED = cue(r"(?><following>|<particle>|<please>|[吗来进到]|一?个|(信号|信息|数据)源|\b(signal|source|as|an?)\b|\W)+$")


class Operation(BaseModel):
    type: Literal["discover_feed", "subscribe_feed", "connect", "filter", "schedule", "verify"]
    instruction: str


class SourcePlan(Plan):
    intent: Literal["signal_source.onboard"] = "signal_source.onboard"
    name: str
    request: str
    # Read from the message by code. No model chooses an address.
    url: str | None
    operations: list[Operation]
    objection: str | None
    roles: dict[Role, RoleReport]

    def facts(self, case: Case) -> dict[str, BaseModel]:
        return {"source": SourceFacts(url=self.url, host=self.url and yarl.URL(self.url).host)}

    def decisions(self) -> dict[str, object]:
        return {"tactics": self.operations, "roles": self.roles}

    def show(self, case: Case) -> str:
        say = case.say
        elsewhere = say("by_openclaw" if case.settings.gateway() else "by_a_task")
        return lines(
            *(f"{number}. {operation.instruction}" for number, operation in enumerate(self.operations, 1)),
            say("if_no_feed", elsewhere=elsewhere) if self.url else elsewhere,
            self.objection and say("objection", reason=self.objection),
            *(
                f"{say(role)}: "
                + dotted(*(f"{say(name)} {say.listing(entries[:2])}" for name, entries in report if entries))
                for role, report in self.roles.items()
            ),
        )

    def accepted(self, conn: Connection, case: Case) -> None:
        noticed = Noticed(title=self.title, type="source", priority="medium", confidence=0.95)
        report, chat = (
            Report(work_item_id=case.event.id, url=self.url and redact(self.url), text=self.request),
            case.message.chat,
        )
        signals.add(conn, noticed, report, chat=chat, origin_key=fingerprint(chat, self.url or self.name))

    async def prepare(self, case: Case) -> Effect:
        say, gateway = case.say, case.settings.gateway()
        if case.offline:
            raise ServiceError("A replay reaches no source.")
        if self.url:
            try:
                subscribe = await subscriptions.onboard(case.settings, self.url)
            except NoFeed:
                pass
            else:

                def subscribed(conn: Connection, item_id: int) -> Done:
                    feed = subscribe(conn)
                    key = f"subscribed_{feed.where}" if feed.is_new else "subscribed_already"
                    return Done(say(key, title=feed.title, url=feed.url, entries=feed.entries))

                return subscribed
        no_feed = self.url and say("no_feed", url=redact(self.url))
        steps = [f"{op.type}: {op.instruction}" for op in self.operations if not op.type.endswith("_feed")]

        def dispatched(conn: Connection, item_id: int) -> Done:
            seconds = case.settings.openclaw_dispatch_timeout_seconds
            dispatches.start(conn, item_id, self.name, self.request, steps or [f"connect: {self.url}"], seconds)
            return Done(lines(no_feed, say("dispatched", name=self.name, minutes=seconds / 60)), "dispatched")

        def made_a_task(conn: Connection, item_id: int) -> Done:
            task_id = Editor(conn).save("tasks", {"title": self.title, "note": "\n".join(steps)})
            return Done(lines(no_feed, say("source_task", id=task_id, title=self.title)))

        return dispatched if gateway else made_a_task


async def draft(case: Case, text: str) -> SourcePlan:
    say, advisor, url = case.say, case.advisor, _address(case, text)
    name = one_line(redact(url), 150) if url else _name(text)
    if not url and not rest(name, "that", "source_only"):
        raise Unclear(say("which_source"))
    request = text.replace(url, redact(url)) if url else text  # a feed's address may hold its key
    judged, planned, *reports = await asyncio.gather(
        advisor.ask(functions.ONBOARD, message=request, goals=case.world.charter.goals),
        _nothing() if url else advisor.ask(functions.OPERATIONS, message=request),
        *(advisor.ask(functions.ROLE, role, message=request) for role in _ROLES),
    )
    if url:
        where = say("in_freshrss" if case.settings.server() else "in_signaldesk")
        operations = [
            Operation(type="discover_feed", instruction=say("op_discover", url=name)),
            Operation(type="subscribe_feed", instruction=say("op_subscribe", where=where)),
        ]
    elif isinstance(planned, functions.Operations):
        operations = [Operation(**operation.model_dump()) for operation in planned.operations]
    else:
        operations = [
            Operation(type="connect", instruction=say("op_connect", name=name)),
            Operation(type="verify", instruction=say("op_verify")),
        ]
    return SourcePlan(
        title=say("plan_source", name=name),
        name=name,
        request=request,
        url=url,
        operations=operations,
        objection=judged.reason if isinstance(judged, functions.Onboarding) and not judged.should_onboard else None,
        roles={role: report for role, report in zip(_ROLES, reports, strict=True) if isinstance(report, RoleReport)},
    )


def _name(text: str) -> str:
    """Only the first clause that names something. It may become a task, which everybody sees."""
    names = (_ASKED.sub("", _ASKING.sub("", part[:200])) for part in re.split("[，,。；;\n]", text))
    return one_line(next(filter(None, names), ""), 80)


async def _nothing() -> None:
    return None


def _address(case: Case, text: str) -> str | None:
    found = list(dict.fromkeys(URL.findall(text) or BARE_HOST.findall(text)))
    if len(found) > 1:
        raise Unclear(case.say("one_source"), final=True)
    if not found:
        return None
    url: str = found[0] if "://" in found[0] else f"https://{found[0]}"
    try:
        if yarl.URL(url).host and len(url) <= 2048:
            return url
    except ValueError:
        pass
    raise Unclear(case.say("which_source"), final=True)
