"""Creating a note job. Whatever can be refused is refused here, before any money is spent."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from sqlalchemy import Connection
from yarl import URL

from signaldesk.clients.addresses import AddressRefused, AllowList, redact
from signaldesk.clients.guard import Guard
from signaldesk.core import jobs
from signaldesk.core.db import Database
from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.core.sealing import seal
from signaldesk.core.settings import Settings
from signaldesk.notes import writing
from signaldesk.notes.choice import Override, models_for_notes
from signaldesk.notes.jobs import store, views
from signaldesk.reader import extracted
from signaldesk.reader.models import Extracted

_MOST_NOTES = 200


@dataclass(frozen=True)
class Prepared:
    inputs: store.Inputs
    entries: list[Extracted]


def default_folder(extracted_path: Path) -> Path:
    return extracted_path.parent / "single_summaries"


def prepare(
    home: Home,
    settings: Settings,
    extracted_path: Path,
    ids: Sequence[str],
    output_dir: Path,
    *,
    upload: bool,
    timeout: float,
    override: Override,
) -> Prepared:
    entries, unmatched = extracted.select(extracted_path, ids)
    if len(entries) > _MOST_NOTES:
        raise InputError(f"One job writes at most {_MOST_NOTES} notes.")
    models_for_notes(settings, override)
    if upload and settings.ima() is None:
        raise InputError(f"Uploading needs IMA_OPENAPI_CLIENTID and IMA_OPENAPI_APIKEY. Set both in {home.env}.")
    if override.llm_api_url:
        asyncio.run(_check_address(override.llm_api_url, AllowList(settings.signaldesk_allow_hosts)))
    sealed = None
    if override != Override():
        home.create()
        sealed = seal(home, settings, override.model_dump_json())
    inputs = store.Inputs(
        request=store.Request(
            extracted_path=str(extracted_path),
            selected_ids=list(ids) or [entries[0].item.item_id],
            output_dir=str(output_dir.resolve()),
            upload=upload,
            timeout_seconds=timeout,
            llm_api_url=override.llm_api_url and redact(override.llm_api_url),
            llm_model=override.llm_model,
            llm_api_key_given=override.llm_api_key is not None,
        ),
        unmatched_ids=unmatched,
        language=settings.signaldesk_language,
        instructions=writing.load_instructions(home, settings.signaldesk_language),
        sealed_override=sealed,
        folder=home.portable(output_dir.resolve()),
    )
    try:
        output_dir.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {output_dir} as the notes' folder: {error.strerror}.") from None
    return Prepared(inputs, entries)


def create(db: Database, home: Home, settings: Settings, prepared: Prepared, placement: jobs.Placement) -> str:
    with db.writing() as conn:
        job_id = add(conn, settings.timezone, prepared, placement)
        # Inside the transaction, or a quick worker's newer state could be overwritten with this one.
        views.View(conn, home, job_id).write_files(conn)
    return job_id


def add(conn: Connection, zone: tzinfo, prepared: Prepared, placement: jobs.Placement) -> str:
    job_id = jobs.new_id(zone)
    jobs.create(conn, job_id, jobs.Kind.NOTES, prepared.inputs, placement)
    store.add(conn, job_id, prepared.entries)
    return job_id


async def _check_address(url: str, allowed: AllowList) -> None:
    """Each call is checked as well. Refusing now keeps the main model from quietly standing in."""
    try:
        await Guard(allowed).check(URL(url), resolve=True)
    except (AddressRefused, ValueError) as error:
        raise InputError(f"llm_api_url: {error if isinstance(error, AddressRefused) else 'not valid'}.") from None
