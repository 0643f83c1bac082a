"""`step pull` and `step extract`."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.clients.fetcher import Fetcher, fetcher_for
from signaldesk.clients.greader import GReader
from signaldesk.core.db import Database, batches, lock, now
from signaldesk.core.errors import InputError, ServiceError
from signaldesk.core.files import read_json, to_json, write_atomically
from signaldesk.core.home import Home
from signaldesk.core.jobs import new_id
from signaldesk.core.settings import Settings
from signaldesk.reader import extracted, ledger
from signaldesk.reader.extraction import quality
from signaldesk.reader.extraction.articles import extract
from signaldesk.reader.models import Article, Extracted, Item, QualityFlags
from signaldesk.reader.runs import store as run_store
from signaldesk.reader.runs.models import RunOptions
from signaldesk.reader.sources import store as feed_store
from signaldesk.reader.sources import subscriptions
from signaldesk.reader.sources.items import Fetched, raw_entry
from signaldesk.reader.sources.refresh import Refresher
from signaldesk.reader.sources.server import Offer, Server
from signaldesk.reader.sources.sharing import fair_share

_CONSUMER = "step"  # stands in the ledger for a run's id


class Pulled(BaseModel):
    item_ids: list[str]
    marked_read: int
    # Sources that could not be read, items that could not be extracted, marking that was not confirmed.
    failures: list[str]
    paths: list[str]


@dataclass(frozen=True)
class Puller:
    db: Database
    home: Home
    settings: Settings
    options: RunOptions

    async def pull(self, *, and_extract: bool) -> Pulled:
        """Marking comes last, and with `and_extract` covers only the items whose text was got."""
        entries, failures = await self._fetch()
        items = [entry.item for entry in entries]
        result = Pulled(item_ids=[item.item_id for item in items], marked_read=0, failures=failures, paths=[])
        self._write(result, "raw", {"items": [raw_entry(entry.raw, entry.item.content_html) for entry in entries]})
        self._write(result, "items", {"items": items})
        done = await self._extract(items, result) if and_extract else set(result.item_ids)
        if self.options.mark_read:
            if entries:
                self._keep_a_copy(Path(result.paths[-1]))
            await self._mark([entry for entry in entries if entry.item.item_id in done], result)
        return result

    async def extract_file(self, path: Path) -> Pulled:
        if self.options.mark_read:
            raise InputError("--mark-read needs the items' source, so it cannot go with --items.")
        data = read_json(path)
        listed = data.get("items", [data]) if isinstance(data, dict) else data
        try:
            items = [extracted.as_extractable(entry) for entry in (listed if isinstance(listed, list) else [listed])]
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        result = Pulled(item_ids=[item.item_id for item in items], marked_read=0, failures=[], paths=[])
        await self._extract(items, result)
        return result

    async def _fetch(self) -> tuple[list[Fetched], list[str]]:
        options, account = self.options, self.settings.server()
        addresses = await self.db.read(feed_store.addresses)
        if account is None and not addresses:
            raise subscriptions.nothing_to_read(self.home)
        offer = Offer()
        if account:
            async with GReader(account, options.timeout_seconds) as client:
                offer = await Server(self.db, client, account).offer(
                    limit=options.limit,
                    include_read=options.include_read,
                    since=None,
                    within=None,
                    held=await self._held("remote_id"),
                )
        async with fetcher_for(self.settings, options.timeout_seconds) as fetcher:
            refreshed = await Refresher(self.db, fetcher, self.settings.timezone).refresh(addresses)
        failures = [f"{report.name}: {report.error}" for _, report in refreshed if report.error]
        if account is None and len(failures) == len(refreshed):
            raise ServiceError(f"No feed could be read. {'; '.join(failures[:3])}.")
        feeds = {feed_store.feed_id(address.url): address for address in addresses}
        held = await self._held("item_id")

        def choose(conn: Connection) -> list[Fetched]:
            waiting = offer.waiting + feed_store.waiting(conn, list(feeds), include_read=options.include_read)
            free = [entry for entry in waiting if entry.item_id not in held]
            ids = [entry.item_id for entry in fair_share(free, options.limit, ledger.last_served(conn))]
            stored = {
                entry.item.item_id: entry for batch in batches(ids) for entry in feed_store.load(conn, batch, feeds)
            }
            return [offer.items.get(item_id) or stored[item_id] for item_id in ids]

        return await self.db.read(choose), failures

    async def _held(self, column: str) -> set[str]:
        """What a live run is about to deliver is not ours to consume."""
        if not self.options.mark_read:
            return set()
        return set(await self.db.read(lambda conn: run_store.held(conn, column, except_run=_CONSUMER)))

    async def _extract(self, items: Sequence[Item], result: Pulled) -> set[str]:
        async with fetcher_for(self.settings, self.options.timeout_seconds) as fetcher:
            articles = await asyncio.gather(*(self._article(item, fetcher) for item in items))
        results = [Extracted(item=item, article=article) for item, article in zip(items, articles, strict=True)]
        self._write(result, "extracted", {"results": results})
        faults = {entry.item.item_id: fault for entry in results if (fault := _fault(entry.article))}
        result.failures += (f"Item {item_id} was not extracted: {fault}." for item_id, fault in faults.items())
        return {item.item_id for item in items} - faults.keys()

    async def _article(self, item: Item, fetcher: Fetcher) -> Article:
        try:
            return await extract(item, fetcher, self.db)
        except InputError as error:  # a body past the limit costs only its own item
            flags = QualityFlags(is_low_content=True)
            return Article(
                title=item.title, url=item.url, text="", quality_flags=flags, fetch_error=str(error).rstrip(".")
            )

    async def _mark(self, entries: Sequence[Fetched], result: Pulled) -> None:
        def consume(conn: Connection) -> None:
            lock(conn, "ledger")
            mine = {"run_id": _CONSUMER, "story": None, "consumed_at": now(conn)}
            ledger.consume(
                conn, [{"item_id": e.item.item_id, "feed": e.feed, "remote_id": e.remote_id, **mine} for e in entries]
            )

        await self.db.write(consume, durable=True)
        own = {entry.remote_id for entry in entries if entry.remote_id}
        if account := self.settings.server():
            try:
                async with GReader(account, self.options.timeout_seconds) as client:
                    await Server(self.db, client, account).reconcile(own, await self._held("remote_id"))
            except ServiceError as error:
                result.failures.append(f"Marking read was not confirmed; the next --mark-read finishes it. {error}")
                return
        result.marked_read = len(entries)

    def _keep_a_copy(self, path: Path) -> None:
        """The next step replaces the file, and no run will hold its items."""
        copy = path.parent / "consumed" / f"{new_id(self.settings.timezone)}.json"
        write_atomically(copy, path.read_bytes(), durable=True)

    def _write(self, result: Pulled, kind: str, content: object) -> None:
        path = self.home.root / "outputs" / "freshrss" / kind / f"freshrss.{kind}.json"
        write_atomically(path, to_json(content))
        result.paths.append(str(path))


def _fault(article: Article) -> str | None:
    """A short post whose page is gone is still whole. A stub is not."""
    flags = article.quality_flags
    is_stub = flags.is_low_content or flags.is_blocked or quality.trails_off(article.text)
    if article.fetch_error and is_stub:
        return article.fetch_error
    return None if article.text else "it has no text"
