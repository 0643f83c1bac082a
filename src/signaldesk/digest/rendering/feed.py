"""Editions as an Atom feed (RFC 4287), an entry each."""

import uuid
from collections.abc import Sequence
from datetime import UTC
from xml.etree.ElementTree import Element, SubElement, tostring

from signaldesk.core.words import dotted
from signaldesk.digest.config import Config
from signaldesk.digest.models import Edition
from signaldesk.digest.rendering.formats import fill
from signaldesk.digest.rendering.outline import identity, outline

_FEED_ID = uuid.uuid5(uuid.NAMESPACE_URL, "signaldesk:digest").urn


def atom(editions: Sequence[Edition], config: Config | None = None) -> bytes:
    """Of at least one edition."""
    editions = sorted(editions, key=lambda edition: edition.created_at, reverse=True)
    latest = editions[0]
    head = outline(latest, config)
    feed = Element("feed", {"xmlns": "http://www.w3.org/2005/Atom", "xml:lang": head.language})
    _add(feed, id=_FEED_ID, title=head.title, updated=_moment(latest), generator="Signaldesk")
    _add(SubElement(feed, "author"), name=head.title)
    for edition in editions:
        digest = outline(edition, config)
        entry = SubElement(feed, "entry", {"xml:lang": digest.language})
        numbers = [story.number for story in edition.kept + edition.review]
        # Tells a day's later editions from its first.
        ends = sorted({min(numbers, default=1), max(numbers, default=1)})
        span = "#" + "–".join(map(str, ends)) if ends[0] > 1 else ""
        _add(entry, id=identity(edition).urn, title=dotted(digest.heading, span), summary=digest.tally or digest.empty)
        _add(entry, published=_moment(edition), updated=_moment(edition))
        SubElement(entry, "content", type="html").text = fill("stories.html", digest)
    document: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
    return document


def _add(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        SubElement(parent, tag).text = text


def _moment(edition: Edition) -> str:
    return edition.created_at.astimezone(UTC).isoformat(timespec="seconds")
