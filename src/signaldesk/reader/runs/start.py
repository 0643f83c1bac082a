"""Creating a run. Whatever can be refused is refused here, before any money is spent."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from signaldesk.clients.addresses import AllowList
from signaldesk.core import jobs
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings
from signaldesk.reader import feedback, filtering
from signaldesk.reader.runs import artifacts, store
from signaldesk.reader.runs.inputs import RunInputs
from signaldesk.reader.runs.models import RunOptions
from signaldesk.reader.sources import store as feed_store
from signaldesk.reader.sources import subscriptions
from signaldesk.reader.sources.dates import parse_date
from signaldesk.reader.summaries.by_model import load_instructions

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def prepare(
    db: Database,
    home: Home,
    settings: Settings,
    options: RunOptions,
    *,
    feeds: Sequence[str] = (),
    context: dict[str, Any] | Path | None = None,
    rules: Path | None = None,
    prompt: Path | None = None,
) -> RunInputs:
    """`feeds`, if any, are read instead of the configured sources."""
    language = settings.signaldesk_language
    AllowList(settings.signaldesk_allow_hosts)
    criteria = filtering.load_criteria(home, language, context=context, rules=rules)
    with db.reading() as conn:
        addresses = [a for given in feeds for a in subscriptions.resolve(home, given)] or feed_store.addresses(conn)
        taste = feedback.current_taste(conn, criteria.vocabulary)
    inputs = RunInputs(
        options=options,
        since=parse_since(options.since, settings.timezone) if options.since else None,
        feeds=list({address.url: address for address in addresses}.values()),
        feeds_were_given=bool(feeds),
        uses_server=not feeds and settings.server() is not None,
        uses_model=settings.model() is not None,
        language=language,
        instructions=load_instructions(home, language, prompt),
        max_article_chars=settings.llm_max_article_chars,
        context_was_given=context is not None,
        taste=taste,
        **dict(criteria),
    )
    if not inputs.feeds and not inputs.uses_server:
        raise subscriptions.nothing_to_read(home)
    return inputs


def create(db: Database, home: Home, settings: Settings, inputs: RunInputs, placement: jobs.Placement) -> str:
    with db.writing() as conn:
        return add(conn, home, settings, inputs, placement)


def add(conn: Connection, home: Home, settings: Settings, inputs: RunInputs, placement: jobs.Placement) -> str:
    today, options = datetime.now(settings.timezone), inputs.options
    run_id = jobs.new_id(settings.timezone)
    # First, so that an outputs folder which cannot be written to leaves no run behind.
    home.run_folder(run_id).mkdir(parents=True)
    jobs.create(conn, run_id, jobs.Kind.DIGEST_RUN, inputs, placement)
    store.create(
        conn, run_id, today.date().isoformat(), mark_read=options.mark_read, debug_artifacts=options.debug_artifacts
    )
    # Inside the transaction, or a quick worker's newer state could be overwritten with this one.
    artifacts.write_state(conn, home, run_id)
    return run_id


def parse_since(text: str, zone: tzinfo) -> float:
    if span := re.fullmatch(r"(\d{1,4}) *([mhdw])(?:in|inutes?|ours?|ays?|eeks?)?", text.strip().lower()):
        return (datetime.now(UTC) - timedelta(**{_UNITS[span[2]]: int(span[1])})).timestamp()
    # 03/04/2026 is March to some and April to others.
    if re.match(r"\s*\d{4}\D", text) and (moment := parse_date(text, zone)):
        return moment.timestamp()
    raise InputError(f"since: cannot read '{text}'. Give a span such as 24h or 3d, or a date, year first: 2026-03-25.")
