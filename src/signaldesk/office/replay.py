"""Labelled or recorded messages through the real kernel, in a scratch database that starts with a copy of the world."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection

from signaldesk.chat.dispatcher import Dispatcher
from signaldesk.chat.models import Answer, Id, Message, Text
from signaldesk.chat.receipts import reply_receipts
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError, validated
from signaldesk.core.files import read_json, read_text
from signaldesk.office.language.orders import Intent
from signaldesk.office.signals.store import signal_reports
from signaldesk.office.work.store import work_items
from signaldesk.office.world import store as world

_MOST_LINES = 20_000
_WAIT_SECONDS = 600


class Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: Text
    mentioned: bool = True
    intent: Intent | None = None
    # With none, each line has a chat of its own.
    chat_id: Id | None = None
    sender_id: Id = "replay"
    message_id: Id | None = None
    reply_to: Id | None = None


class Miss(BaseModel):
    text: str
    label: str
    read_as: str


class Replayed(BaseModel):
    messages: int
    labelled: int
    accuracy: float | None
    confusion: Annotated[dict[str, dict[str, int]], Field(description="By label, then by what it was read as.")]
    misses: list[Miss]
    # Of those read rightly, how many were only guessed, or lacked something, so that the sender was asked.
    asked_back: int
    # Questions and small talk that changed something, or proposed to.
    wrongly_acted: list[str]
    receipts_consistent: int
    inconsistencies: list[str]


def read_lines(path: Path) -> list[Line]:
    """One JSON object a line, or what `GET /office/work-items` answers."""
    rows = [(f"{path}, line {n}", row) for n, row in enumerate(read_text(path).split("\n"), 1) if row.strip()]
    try:
        data = [(place, json.loads(row)) for place, row in rows[:1]]
    except (ValueError, RecursionError):
        data = []
    if rows and not (data and isinstance(data[0][1], dict) and "items" not in data[0][1]):
        whole = read_json(path)
        listed = whole.get("items", [whole])[::-1] if isinstance(whole, dict) else whole
        data = [
            (f"{path}, message {n}", row) for n, row in enumerate(listed if isinstance(listed, list) else [listed], 1)
        ]
    else:
        data = [(place, _parsed(place, row)) for place, row in rows]
    if not 0 < len(data) <= _MOST_LINES:
        raise InputError(f"{path} must hold from 1 to {_MOST_LINES:,} messages.")
    return [validated(Line, row, place) for place, row in data]


def _parsed(place: str, row: str) -> object:
    try:
        return json.loads(row)
    except (ValueError, RecursionError):
        raise InputError(
            f'{place}: expected one object, such as {{"text": "确认", "intent": "followup.confirm"}}.'
        ) from None


def copy_world(source: Database, scratch: Database) -> None:
    with source.reading() as old, scratch.writing() as new:
        world.copy(old, new)


async def replay(db: Database, dispatcher: Dispatcher, lines: Sequence[Line]) -> Replayed:
    pairs: Counter[tuple[str, str]] = Counter()
    misses, acted, faults, asked_back = [], [], [], 0
    for number, line in enumerate(lines, 1):
        chat = line.chat_id or f"line-{number}"
        given = line.model_dump(exclude={"intent", "mentioned"}, exclude_none=True)
        message = Message.model_validate({**given, "channel": "http", "chat_id": chat, "addressed": line.mentioned})
        before = await db.read(_effects)
        answer = await dispatcher.submit(message, _WAIT_SECONDS)
        after = await db.read(_effects)
        again = await dispatcher.submit(message, _WAIT_SECONDS)
        if fault := await db.read(lambda conn: _inconsistency(conn, message, answer, again, after)):  # noqa: B023
            faults.append(f"{line.text[:60]}: {fault}")
        if line.intent:
            pairs[line.intent, answer.intent] += 1
            asked_back += answer.intent == line.intent and answer.status == "needs_input"
            if answer.intent != line.intent:
                misses.append(Miss(text=line.text, label=line.intent, read_as=answer.intent))
            if line.intent in ("ignore", "query.read_only") and after != before:
                acted.append(line.text)
    confusion: dict[str, dict[str, int]] = {}
    for (label, read_as), count in sorted(pairs.items()):
        confusion.setdefault(label, {})[read_as] = count
    return Replayed(
        messages=len(lines),
        labelled=pairs.total(),
        accuracy=1 - len(misses) / pairs.total() if pairs else None,
        confusion=confusion,
        misses=misses,
        asked_back=asked_back,
        wrongly_acted=acted,
        receipts_consistent=len(lines) - len(faults),
        inconsistencies=faults,
    )


def _effects(conn: Connection) -> tuple[object, ...]:
    proposals = sa.select(sa.func.count()).where(work_items.c.status == "waiting_manual")
    return world.revision(conn), conn.scalar(sa.select(sa.func.max(signal_reports.c.id))), conn.scalar(proposals)


def _inconsistency(conn: Connection, message: Message, answer: Answer, again: Answer, effects: object) -> str | None:
    key = {"source_system": message.channel, "source_message_id": message.key}
    said = conn.scalars(sa.select(reply_receipts.c.text).filter_by(**key, receipt_phase="reply")).all()
    states = conn.scalars(sa.select(work_items.c.status).filter_by(**key)).all()
    checks = {
        "it was set aside": answer.status == "failed" and answer.intent == "ignore",
        "its work item is not in the state that was reported": states != [answer.status],
        "its receipt is not its reply": said != ([answer.reply] if answer.reply else []),
        "it was not addressed, and got a reply": not message.addressed and answer.reply,
        "it was acted on, and got no reply": message.addressed and answer.status != "ignored" and not answer.reply,
        "sending it again was not harmless": again != answer or _effects(conn) != effects,
    }
    return next((fault for fault, found in checks.items() if found), None)
