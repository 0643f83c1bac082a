"""Subscription lists, in and out."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from signaldesk.clients.fetcher import same_server
from signaldesk.core.errors import InputError
from signaldesk.core.markup import check_size
from signaldesk.core.text import decode, one_line
from signaldesk.reader.models import MAX_NAME
from signaldesk.reader.sources.feed_formats import web_link
from signaldesk.reader.sources.models import FeedAddress

MAX_OUTLINES = 10_000


def is_opml(data: bytes) -> bool:
    root = re.search(r"<([A-Za-z][\w:]*)", re.sub(r"<!--.*?-->", "", decode(data[: 2**14]), flags=re.S))
    return root is not None and root.group(1).lower() == "opml"


def read_opml(data: bytes, origin: Path | str) -> list[FeedAddress]:
    """A list that the operator holds may name private addresses and files beside it.

    A downloaded one is outside text: only addresses on its own server share its trust.
    """
    import listparser

    check_size(text := decode(data), "The OPML list")
    if text.lower().count("<outline") > MAX_OUTLINES:
        raise InputError(f"The OPML list has more feeds and folders than the limit of {MAX_OUTLINES:,}. Split it.")
    found: dict[str, FeedAddress] = {}
    # With a byte-order mark, because listparser reads anything else as Latin-1.
    for feed in listparser.parse(text.encode("utf-8-sig")).feeds:
        url = web_link(normalise(feed.url), origin) if isinstance(origin, str) else as_typed(feed.url, origin.parent)
        folder = "/".join(feed.categories[-1]) if feed.categories else ""
        if url:
            trusted = isinstance(origin, Path) or same_server(origin, url)
            title = one_line(feed.title, MAX_NAME)
            found.setdefault(url, FeedAddress(url=url, title=title, folder=one_line(folder, MAX_NAME), trusted=trusted))
    return list(found.values())


def normalise(url: str) -> str:
    """Undo the `feed:` scheme of subscribe buttons."""
    return re.sub(r"(?i)^feed:(?=https?:)", "", re.sub(r"(?i)^feed://", "http://", url.strip()))


def as_typed(address: str, folder: Path) -> str:
    """What the operator means by an address with no scheme: a file in `folder`, or else a site."""
    if "://" in (url := normalise(address)):
        return url
    return (folder / url).resolve().as_uri() if os.path.isfile(folder / url) else f"https://{url}"


def write_opml(feeds: Iterable[FeedAddress]) -> bytes:
    root = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(root, "head"), "title").text = "Signaldesk"
    parents = {"": ElementTree.SubElement(root, "body")}
    for feed in feeds:
        if feed.folder not in parents:
            parents[feed.folder] = ElementTree.SubElement(parents[""], "outline", text=feed.folder)
        ElementTree.SubElement(
            parents[feed.folder], "outline", type="rss", text=feed.title or feed.url, xmlUrl=feed.url
        )
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"
