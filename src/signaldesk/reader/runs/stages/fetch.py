"""fetch_feed: read the sources, and choose the run's items."""

import asyncio
from collections.abc import Iterable

from signaldesk.clients.addresses import redact
from signaldesk.clients.greader import GReader
from signaldesk.core.errors import InputError, ServiceError, suggest
from signaldesk.core.executors import reap
from signaldesk.core.text import fold
from signaldesk.reader.runs import store
from signaldesk.reader.runs.stages.choice import Choice
from signaldesk.reader.runs.stages.run import Run
from signaldesk.reader.sources import store as feed_store
from signaldesk.reader.sources.models import FeedAddress, SourceReport
from signaldesk.reader.sources.refresh import Refresher
from signaldesk.reader.sources.server import Offer, Server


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
    while not await Choice(run, given, offer).make(sources_failed=sum(bool(report.error) for report in reports)):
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
