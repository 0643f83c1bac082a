"""fetch_feed: read the sources, and choose the run's items."""

import asyncio
from collections.abc import Iterable
from functools import partial
from typing import Any

from sqlalchemy import Connection

from signaldesk.clients.addresses import redact
from signaldesk.clients.greader import GReader
from signaldesk.core.db import batches, lock
from signaldesk.core.errors import InputError, ServiceError, suggest
from signaldesk.core.executors import reap
from signaldesk.core.text import fold
from signaldesk.reader import ledger
from signaldesk.reader.runs import store
from signaldesk.reader.runs.models import Stats
from signaldesk.reader.runs.stages import duplicates
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.sources import store as feed_store
from signaldesk.reader.sources.items import Fetched
from signaldesk.reader.sources.models import FeedAddress, SourceReport
from signaldesk.reader.sources.refresh import Refresher
from signaldesk.reader.sources.server import Offer, Server
from signaldesk.reader.sources.sharing import fair_share


async def fetch_feed(run: Run) -> None:
    if (await run.db.read(lambda conn: store.get(conn, run.id))).stats is not None:
        return
    await asyncio.to_thread(reap, run.db, run.home)  # a killed run lets go of its items
    feeds = [feed for feed in run.inputs.feeds if _in_folder(run, [feed.folder]) or _may_be_a_list(run, feed)]
    reports: list[SourceReport] = []
    offer, folders = Offer(), {feed.folder for feed in run.inputs.feeds}
    async with run.fetcher() as fetcher:
        refresher = Refresher(run.db, fetcher, run.settings.timezone)
        refreshing = asyncio.create_task(
            refresher.refresh(feeds, insist=run.attempt.number > 1, follow_lists=run.inputs.feeds_were_given)
        )
        try:
            if run.inputs.uses_server:
                offer = await _ask_server(run, reports, folders)
            refreshed = await refreshing
        finally:
            refreshing.cancel()
            await asyncio.gather(refreshing, return_exceptions=True)
    folders |= {address.folder for address, _ in refreshed}
    if (folder := run.inputs.options.folder) and not _in_folder(run, folders):
        raise InputError(f"There is no folder '{folder}'. {suggest(folder, sorted(folders - {''}))}")
    refreshed = [(address, report) for address, report in refreshed if _in_folder(run, [address.folder])]
    reports += (report for _, report in refreshed)
    await run.attempt.commit(lambda conn: store.update(conn, run.id, sources=reports))
    if all(report.error for report in reports):
        causes = "; ".join(f"{report.name}: {report.error}" for report in reports[:3])
        raise ServiceError(
            f"No feed could be read ({len(reports)} failed). {causes}. Check the network, or run `signaldesk doctor`."
        )
    given = {feed_store.feed_id(address.url): address for address, _ in refreshed}
    choose = partial(_choose, run=run, feeds=given, sources_failed=sum(bool(report.error) for report in reports))
    while not await run.attempt.commit(partial(choose, offer=offer)):
        offer = await _ask_server(run, [], set())


def _in_folder(run: Run, folders: Iterable[str]) -> bool:
    """A folder includes its sub-folders."""
    wanted = run.inputs.options.folder
    return not wanted or any(f"{fold(folder)}/".startswith(f"{fold(wanted)}/") for folder in folders)


def _may_be_a_list(run: Run, feed: FeedAddress) -> bool:
    return run.inputs.feeds_were_given and not feed.folder


async def _ask_server(run: Run, reports: list[SourceReport], folders: set[str]) -> Offer:
    """Adds the server's report and folders to those given."""
    account, options = run.account(), run.inputs.options
    report = SourceReport(name="FreshRSS", url=redact(account.url), kind="server")
    reports.append(report)
    held = await run.db.read(lambda conn: store.held(conn, "remote_id", except_run=run.id)) if options.mark_read else ()
    try:
        async with GReader(account, options.timeout_seconds) as client:
            within = None
            if options.folder:
                feeds = await client.feeds()
                folders.update(folder for feed in feeds for folder in feed.folders)
                within = [feed for feed in feeds if _in_folder(run, feed.folders)]
            offer = await Server(run.db, client, account).offer(
                limit=options.limit, include_read=options.include_read, since=run.inputs.since, within=within, held=held
            )
    except ServiceError as error:
        report.status, report.error = "failed", str(error)
        await run.attempt.commit(lambda conn: store.update(conn, run.id, sources=reports))
        raise
    report.unreadable_entries = offer.unreadable
    return offer


def _choose(conn: Connection, run: Run, feeds: dict[str, FeedAddress], offer: Offer, sources_failed: int) -> bool:
    """Under one lock, so that two runs at once divide the items instead of both paying for them.

    False if another run has just taken what the server offered, and the server has more.
    """
    options = run.inputs.options
    lock(conn, "ledger")
    waiting = offer.waiting + feed_store.waiting(
        conn, list(feeds), since=run.inputs.since, include_read=options.include_read
    )
    if not options.include_read:
        taken = {row.item_id for row in ledger.find(conn, "item_id", list(offer.items))}
        taken.update(store.held(conn, "item_id", except_run=run.id) if options.mark_read else ())
        waiting = [entry for entry in waiting if entry.item_id not in taken]
        if offer.not_fetched and len(waiting) < options.limit and not taken.isdisjoint(offer.items):
            return False
    chosen = fair_share(waiting, options.limit, ledger.last_served(conn) if len(waiting) > options.limit else {})
    position = 0
    sizes: dict[str, int] = {}
    for batch in batches([entry.item_id for entry in chosen], 200):
        loaded = {entry.item.item_id: entry for entry in feed_store.load(conn, batch, feeds)}
        entries = [offer.items.get(item_id) or loaded[item_id] for item_id in batch]
        rows = [_rows(run.id, at, entry) for at, entry in enumerate(entries, position + 1)]
        store.add_items(conn, [item for item, _ in rows], [text for _, text in rows])
        sizes |= {entry.item.item_id: len(entry.item.content_html) for entry in entries}
        position += len(batch)
    duplicates.within_run(conn, run, sizes)
    if not options.include_read:
        duplicates.already_consumed(conn, run.id)
    stats = Stats(
        fetched=len(chosen), left_behind=len(waiting) - len(chosen) + offer.not_fetched, sources_failed=sources_failed
    )
    store.update(conn, run.id, stats=stats)
    return True


def _rows(run_id: str, position: int, entry: Fetched) -> tuple[dict[str, Any], dict[str, Any]]:
    key = {"run_id": run_id, "position": position}
    item = {
        "item_id": entry.item.item_id,
        "feed": entry.feed,
        "story": entry.story,
        "remote_id": entry.remote_id,
        "item": entry.item.model_dump(mode="json", exclude={"content_html"}),
        "extracted": False,
        "cached": False,
    }
    return key | item, key | {"raw": entry.raw, "content_html": entry.item.content_html}
