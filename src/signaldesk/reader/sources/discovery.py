"""From the address that a person has to the feed behind it."""

import asyncio
import re
from dataclasses import dataclass
from urllib.parse import urljoin

from signaldesk.clients.addresses import redact
from signaldesk.clients.fetcher import Fetcher, FetchError, Response, same_server
from signaldesk.core.errors import InputError, ServiceError
from signaldesk.core.markup import parse_page
from signaldesk.reader.sources import opml
from signaldesk.reader.sources.feed_formats import FeedDocument, NotAFeed, parse_feed, web_link
from signaldesk.reader.sources.models import FeedAddress
from signaldesk.reader.sources.refresh import download

_USUAL_PATHS = ("feed", "rss.xml", "atom.xml", "feed.xml", "index.xml", "rss", "feed.json")
_FEED_TYPE = re.compile(r"application/(rss\+xml|atom\+xml|rdf\+xml|feed\+json|json)\b", re.I)
_FEED_LIKE = re.compile(r"(^|[/.])(feed|rss|atom)(\.xml|\.json|/)?$", re.I)


class NoFeed(InputError):
    """The page was read, and leads to none."""


@dataclass(frozen=True)
class Discovered:
    address: FeedAddress
    response: Response
    document: FeedDocument


async def discover(fetcher: Fetcher, address: FeedAddress) -> Discovered:
    """The address itself if it is a feed; else the first working feed that its page names or its site has."""
    try:
        page = await download(fetcher, address)
    except FetchError as error:
        raise ServiceError(f"Cannot read {redact(address.url)}: {error}.") from None
    if opml.is_opml(page.body):
        raise InputError("That is a list of feeds. Save it, and use `signaldesk sources import`.")
    try:
        return Discovered(address, page, await asyncio.to_thread(parse_feed, page.body, page.url))
    except NotAFeed:
        pass
    named, problem = _named_feeds(page), ""
    guesses = [urljoin(page.url, prefix + path) for prefix in ("", "/") for path in _USUAL_PATHS if web_link(page.url)]
    for url in dict.fromkeys(named + guesses):
        candidate = address.model_copy(
            update={"url": url, "trusted": address.trusted and same_server(address.url, url)}
        )
        try:
            response = await download(fetcher, candidate)
            return Discovered(candidate, response, await asyncio.to_thread(parse_feed, response.body, response.url))
        except (FetchError, NotAFeed) as error:
            if url in named and not problem:
                problem = f" The page names {redact(url)}, but that failed: {error}."
    raise NoFeed(f"No feed was found at {redact(address.url)}.{problem or ' Give the address of the feed itself.'}")


def _named_feeds(page: Response) -> list[str]:
    document = parse_page(page.body, page.charset)
    declared = [
        link
        for link in document.select("link[rel~=alternate i][href]")
        if _FEED_TYPE.match(str(link.attrs.get("type")))
    ]
    declared.sort(key=lambda link: re.search("(?i)comments|评论", link.serialize()) is not None)
    linked = [link for link in document.select("a[href]") if _FEED_LIKE.search(str(link.attrs["href"]))]
    urls = [web_link(link.attrs["href"], page.url) for link in declared + linked]
    # A page's plain links may well be to other people's feeds.
    return [url for n, url in enumerate(urls) if url and (n < len(declared) or same_server(page.url, url))][:6]
