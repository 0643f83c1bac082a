"""The one place where an entry of either kind of source becomes an item."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from turbohtml.extract import clean_url

from signaldesk.core.text import fingerprint, fold, one_line, printable
from signaldesk.reader.models import MAX_NAME, Item
from signaldesk.reader.sources.feed_formats import body_text

# Those of Chinese sites and apps, which `clean_url` does not know.
_TRACKING = re.compile(
    r"(?:&|(?<=\?))(?:spm\w*|scm|from|from_source|share\w+|vd_source|chksm|\w*scene|srcid|isappinstalled|wfr)=[^&#]*"
    r"|#(?:wechat_redirect|rd)$"
)


@dataclass(frozen=True)
class Fetched:
    item: Item
    feed: str
    # As the source gave it, less the body.
    raw: dict[str, Any]
    remote_id: str | None = None

    @property
    def story(self) -> str | None:
        """Equal for one article, whichever feed brought it. The day tells the editions of a recurring post apart."""
        if self.item.self_contained:
            return None
        edition = self.item.published_at.date() if self.item.published_at else body_text(self.item.content_html)
        return fingerprint(address(self.item), fold(self.item.title), edition)


def address(item: Item) -> str:
    """Without its scheme and tracking parameters."""
    return _TRACKING.sub("", clean_url(item.url) or item.url).replace("?&", "?").rstrip("?").partition("://")[2]


def article_key(item: Item) -> str:
    """As `Fetched.story`, for any item. An id alone would not do: two files may number their items alike."""
    if item.url and item.published_at and not item.self_contained:
        return fingerprint(address(item), fold(item.title), item.published_at.date())
    return fingerprint(item.item_id, address(item) or item.title)


def raw_entry(raw: dict[str, Any], content_html: str) -> dict[str, Any]:
    """With its body back in, where a GReader server has it."""
    return {**raw, "summary": {"content": content_html}}


def make_item(
    *,
    item_id: str,
    title: str,
    url: str,
    site_url: str,
    source_name: str,
    author: str,
    published_at: datetime | None,
    folders: list[str],
    content_html: str,
) -> Item:
    opening = "" if title else one_line(body_text(content_html), 60)
    # Miniflux, and many feeds, give the site's address to an entry that has none.
    has_page = bool(url) and url.rstrip("/") != site_url.rstrip("/")
    return Item(
        item_id=item_id,
        title=title or opening or url,
        url=url,
        source_name=one_line(source_name, MAX_NAME),
        author=one_line(author, MAX_NAME) or None,
        published_at=published_at,
        folders=[one_line(folder, MAX_NAME) for folder in folders if folder],
        content_html=printable(content_html),
        self_contained=not has_page or bool(opening),
    )
