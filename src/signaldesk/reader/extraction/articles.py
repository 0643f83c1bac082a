"""Use the feed's text when it is whole, and the page when the feed has only a teaser."""

import asyncio
import time
from dataclasses import dataclass

import sqlalchemy as sa

from signaldesk.clients.fetcher import Fetcher, FetchError
from signaldesk.core import markup
from signaldesk.core.db import Database, Json, metadata, upsert
from signaldesk.core.errors import explain
from signaldesk.core.markup import Body
from signaldesk.core.text import fingerprint, one_line
from signaldesk.reader.extraction import quality
from signaldesk.reader.extraction.pages import Page, read_page
from signaldesk.reader.models import MAX_TITLE, Article, Item, QualityFlags

# A page's text changes with every view counter. Keeping it keeps its summary in the cache.
pages = sa.Table(
    "pages",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("fetched_at", sa.Double, nullable=False),
    sa.Column("article", Json, nullable=False),
)

_ACCEPT = {"Accept": "text/html, */*;q=0.5"}
_BLOCKING_STATUSES = (401, 403, 412, 429, 451)
_PAYMENT_REQUIRED = 402
_FRESHRSS_CUT = range(499_997, 500_001)  # it cuts bodies at 500,000 bytes and does not say so


@dataclass(frozen=True)
class _Teaser:
    """An item with whatever real text its feed gave."""

    item: Item
    body: Body
    blocked: bool

    @classmethod
    def of(cls, item: Item) -> "_Teaser":
        body = markup.render(item.content_html, item.url)
        blocked = not item.self_contained and quality.is_relayed_block_page(body.text, item.title)
        return cls(item, Body() if blocked else body, blocked)

    def article(
        self, *, error: str | None = None, unseen: bool = False, blocked: bool = False, paywalled: bool = False
    ) -> Article:
        """`error` says why the page could not take its place; `unseen`, that the page may well hold an article.

        A bare headline is then incomplete, not empty: a site's bad minute must not get it dropped for good.
        """
        text = self.body.text
        paywalled = paywalled or quality.is_paywall(text)
        cut = quality.trails_off(text) or len(self.item.content_html.encode()) in _FRESHRSS_CUT
        flags = QualityFlags(
            is_low_content=quality.is_low(text, is_post=self.item.self_contained),
            is_truncated=paywalled or cut or unseen or (error is not None and not quality.is_trivial(text)),
            is_paywalled=paywalled,
            is_blocked=blocked or self.blocked,
        )
        return _article(self.item, self.body, flags).model_copy(update={"fetch_error": error})

    def with_page(self, page: Page) -> Article:
        body, title = page.body, self.item.title
        if quality.is_block_page(page.title, body.text or page.visible_text, title):
            return self.article(error="the site showed a verification or block page", unseen=True, blocked=True)
        paywalled = quality.is_paywall(body.text) or quality.hides_the_rest(
            body.text, page.visible_text, page.declares_paywall
        )
        if quality.is_trivial(body.text):
            return self.article(
                error="the page does not hold the article", unseen=page.has_scripts, paywalled=paywalled
            )
        if quality.is_unrelated(body.text, f"{page.title} {page.visible_text}", title, self.body.text):
            return self.article(
                error="the site showed another page", unseen=True, blocked=not paywalled, paywalled=paywalled
            )
        if len(body.text) <= len(self.body.text):
            return self.article(paywalled=paywalled)
        flags = QualityFlags(is_low_content=quality.is_low(body.text), is_truncated=paywalled, is_paywalled=paywalled)
        return _article(self.item, body, flags).model_copy(update={"origin": "page"})


def _article(item: Item, body: Body, flags: QualityFlags) -> Article:
    return Article(title=item.title, url=item.url, text=body.text, markdown=body.markdown, quality_flags=flags)


async def extract_page(url: str, fetcher: Fetcher) -> Article:
    """With no feed entry to fall back on, a page that cannot be had is a `FetchError`."""
    response = await fetcher.get(url, headers=_ACCEPT)
    page = await asyncio.to_thread(read_page, response.body, response.charset, response.url)
    article = _Teaser.of(Item(item_id="", title="", url=url.strip())).with_page(page)
    return article.model_copy(update={"title": one_line(page.headline, MAX_TITLE) or article.url, "origin": "page"})


async def extract(item: Item, fetcher: Fetcher, db: Database) -> Article:
    teaser = _Teaser.of(item)
    if item.self_contained or not item.url or not quality.may_be_teaser(teaser.body.text):
        return teaser.article()
    key = fingerprint(item.item_id, item.url, item.title, teaser.body.text, length=32)
    if known := await db.read(lambda conn: conn.scalar(sa.select(pages.c.article).where(pages.c.key == key))):
        return Article.model_validate(known)
    try:
        response = await fetcher.get(item.url, headers=_ACCEPT)
    except FetchError as error:
        return teaser.article(
            error=str(error),
            unseen=not error.gone,
            blocked=error.status in _BLOCKING_STATUSES,
            paywalled=error.status == _PAYMENT_REQUIRED,
        )
    try:
        page = await asyncio.to_thread(read_page, response.body, response.charset, response.url)
    except Exception as error:  # a page that trips the extractor must not cost the teaser
        return teaser.article(error=explain(error), unseen=True)
    article = teaser.with_page(page)
    if article.fetch_error is None:
        row = {"key": key, "fetched_at": time.time(), "article": article}
        await db.write(lambda conn: conn.execute(upsert(conn, pages).on_conflict_do_nothing(), row))
    return article
