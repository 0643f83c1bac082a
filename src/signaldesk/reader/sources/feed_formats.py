"""RSS, Atom and JSON Feed, read into one shape."""

import html
import io
import json
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

import turbohtml

from signaldesk.clients.addresses import without_login
from signaldesk.core.errors import InputError, SignaldeskError
from signaldesk.core.markup import MAX_TAGS, is_too_large
from signaldesk.core.text import decode, one_line, printable
from signaldesk.reader.models import MAX_NAME, MAX_TITLE, MAX_URL

MAX_ENTRIES = 20_000
MAX_FEED_TAGS = 500_000
MAX_ATTRIBUTES = 100

# Feeds put markup into titles that they declare as text, and `Vec<T>` into those declared as HTML.
_TITLE_MARKUP = re.compile(r"</?(?:a|b|i|em|strong|span|font|code|p|br|div|sub|sup|img|mark|cite)(?:\s[^<>]*)?/?>")
_ENTRY_START = re.compile(r"<(item|entry)[\s>]")
_DECLARES_GBK = re.compile(rb"""(?i)encoding=["']gb""")
_CDATA = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))", re.S)
_AMPERSAND = re.compile(r"&(?:(#(?:\d{1,9}|[xX][0-9a-fA-F]{1,8});(?:&#(?:\d{1,9}|[xX][0-9a-fA-F]{1,8});)*+)|(?!\w+;))")
_CROWDED_TAG = re.compile(rf"""<[\w:.-]++(?:\s++[^\s=<>]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+')){{{MAX_ATTRIBUTES + 1}}}""")
# An entity that is used a million times would fill the memory.
_DECLARATION = re.compile(r"<!(?:ENTITY|DOCTYPE)[^<>]*+>?")
# We do not use these, and feedparser compares each of an entry's with all the others.
_CATEGORY = re.compile(r"<(/?)(?:[\w.-]++:)?(?:category|keywords|subject|tags)(?=[\s/>])", re.I)


class NotAFeed(SignaldeskError):
    pass


class FeedTooLarge(InputError):
    def __init__(self, parts: str, limit: int) -> None:
        super().__init__(f"the feed has more {parts} than the limit of {limit:,}")


@dataclass(frozen=True)
class Entry:
    guid: str
    link: str
    title: str
    author: str
    published: str  # as written
    updated: str
    html: str
    base: str  # of the relative links in `html`

    @property
    def date(self) -> str:
        return self.published or self.updated


@dataclass
class FeedDocument:
    title: str
    site_url: str
    entries: list[Entry] = field(default_factory=list)
    unreadable: int = 0


def parse_feed(data: bytes, url: str) -> FeedDocument:
    text = decode(data, "gb18030" if _DECLARES_GBK.search(data[:100]) else "utf-8", likely=None).lstrip()
    base = without_login(url).partition("?")[0]  # or a link such as "#top" would carry the feed's token
    return _json_feed(text, base) if text.startswith("{") else _xml_feed(text, base)


def web_link(link: object, base: str = "") -> str:
    """An absolute http(s) address, or nothing."""
    if not isinstance(link, str) or not link.strip():
        return ""
    try:
        absolute = urljoin(base, printable(link).strip())
    except ValueError:
        return ""
    return absolute if re.match("https?://", absolute, re.I) and len(absolute) <= MAX_URL else ""


def plain_title(title: str, limit: int = MAX_TITLE) -> str:
    is_markup = re.search(r"</|<br|<img ", title)  # "Why <div> soup hurts" is not
    return one_line(html.unescape(_TITLE_MARKUP.sub("", title) if is_markup else title), limit)


def body_text(markup: str) -> str:
    """Of a body that is too large to be extracted, only the opening."""
    markup = markup[:MAX_TAGS] if is_too_large(markup) else markup
    return " ".join(turbohtml.parse(markup, positions=False).to_text().split())


def _collect(document: FeedDocument, raws: Iterable[Any], read: Callable[[Any], Entry]) -> FeedDocument:
    for raw in raws:
        try:
            entry = read(raw)
        except (TypeError, ValueError, AttributeError, LookupError):
            entry = None
        if entry and (entry.title or entry.link or entry.html.strip()):
            document.entries.append(entry)
        else:
            document.unreadable += 1
    return document


def _paragraphs(text: str) -> str:
    return "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines() if line.strip())


def _xml_feed(text: str, url: str) -> FeedDocument:
    text = _DECLARATION.sub(" ", printable(text))
    _check_size(text)
    parsed = _parse_xml(text)
    if not parsed.get("version") and not parsed.entries:
        raise NotAFeed("it is not an RSS, Atom or JSON feed")
    raws = parsed.entries
    if parsed.bozo or text.count("<![CDATA[") > text.count("]]>"):
        raws = _one_by_one(text) or raws
        if not any(raws) and not re.search(r"</(rss|feed|rdf:RDF)>", text):
            raise NotAFeed("the feed breaks off before its first entry")
    site_url = web_link(parsed.feed.get("link"), url)
    base = url if web_link(url) else site_url  # a local file's links are relative to its site

    def read(raw: Any) -> Entry:
        # feedparser offers any guid as the link; only one that is an address can serve.
        link = web_link(raw.get("link"), "" if raw.get("guidislink") and raw.get("link") == raw.get("id") else base)
        details = [*raw.get("content", []), raw.get("summary_detail") or {"value": raw.get("summary", "")}]
        body = max(details, key=lambda detail: len(detail["value"]))
        return Entry(
            guid=printable(raw.get("id", "")).strip(),
            link=link,
            title=plain_title(raw.get("title", "")),
            author=one_line(raw.get("author", ""), MAX_NAME),
            published=printable(raw.get("published", "")),
            updated=printable(dict.get(raw, "updated", "")),
            html=printable(_paragraphs(body["value"]) if _is_plain(body) else body["value"]),
            base=web_link(body.get("base"), base) or link or base,
        )

    return _collect(FeedDocument(plain_title(parsed.feed.get("title", ""), MAX_NAME), site_url), raws, read)


def _check_size(text: str) -> None:
    if max(sum(map(text.count, pair)) for pair in (("<item", "<entry"), ("</item>", "</entry>"))) > MAX_ENTRIES:
        raise FeedTooLarge("entries", MAX_ENTRIES)
    if (tags := _CDATA.sub("<", text)).count("<") > MAX_FEED_TAGS:
        raise FeedTooLarge("tags", MAX_FEED_TAGS)
    if _CROWDED_TAG.search(tags):
        raise FeedTooLarge("attributes on one tag", MAX_ATTRIBUTES)


def _parse_xml(text: str) -> Any:
    import feedparser

    # Its search of what stands before the root takes time by the square of the blank lines there.
    start = root.start() if (root := re.search(r"<\w", text, re.A)) else 0
    parts = _CDATA.split(text[:start].replace("\n", " ") + text[start:])
    parts[::2] = [_AMPERSAND.sub(_mend_ampersand, _CATEGORY.sub(r"<\1unused", part)) for part in parts[::2]]
    try:
        return feedparser.parse(
            # A stream: it would try anything else as a path or an address.
            io.BytesIO("".join(parts).encode()),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ValueError, OverflowError, RecursionError, LookupError, AssertionError):
        return feedparser.FeedParserDict(version="malformed", bozo=True, feed={}, entries=[])


def _one_by_one(text: str) -> list[Any]:
    """A malformed feed's entries, each parsed alone, since an unclosed comment or CDATA swallows what follows.

    None stands for one that cannot be read. That includes half an entry, which must wait to arrive whole.
    """
    root, first = re.search(r"<(rss|feed|rdf:RDF)\b[^<>]{0,4000}>", text), _ENTRY_START.search(text)
    if not root or not first:
        return []
    opening, closing = (f"{root[0]}<channel>", "</channel></rss>") if root[1] == "rss" else (root[0], f"</{root[1]}>")
    end = f"</{first[1]}>"
    *whole, rest = text[first.start() :].split(end)
    entries = (_parse_xml(opening + chunk + end + closing).entries for chunk in whole)
    return [raw for found in entries for raw in found or [None]] + [None] * bool(_ENTRY_START.search(rest))


def _mend_ampersand(found: re.Match[str]) -> str:
    """feedparser turns a bare R&D into R&D; and gives up on an emoji written as two surrogates."""
    if not found[1]:
        return "&amp;"
    numbers = (int(digits, 16 if x else 10) for x, digits in re.findall(r"&#([xX]?)(\w+);", found[0]))
    text = "".join(chr(number) for number in numbers if number <= sys.maxunicode)
    return "".join(f"&#{ord(c)};" for c in text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def _is_plain(body: dict[str, str]) -> bool:
    return body.get("type") == "text/plain" and not re.search(r"</(p|div|a)>|<br\b", body["value"])


def _json_feed(text: str, url: str) -> FeedDocument:
    if text.count("{") + text.count("[") > MAX_FEED_TAGS:
        raise FeedTooLarge("brackets", MAX_FEED_TAGS)
    try:
        feed = json.loads(text, strict=False)
    except ValueError:
        raise NotAFeed("it is not valid JSON") from None
    except RecursionError:
        raise NotAFeed("its JSON is nested too deeply") from None
    if not isinstance(feed.get("items"), list):
        raise NotAFeed("it is JSON, but not a JSON Feed")
    if len(feed["items"]) > MAX_ENTRIES:
        raise FeedTooLarge("entries", MAX_ENTRIES)
    site_url = web_link(feed.get("home_page_url"), url)
    base = url if web_link(url) else site_url

    def read(raw: dict[str, Any]) -> Entry:
        link = web_link(raw.get("url"), base) or web_link(raw.get("external_url"), base) or web_link(raw.get("id"))
        people = raw.get("authors") or [raw.get("author") or {}]
        names = (person.get("name") if isinstance(person, dict) else person for person in people)
        return Entry(
            guid=printable(str(raw.get("id") or "")),
            link=link,
            title=plain_title(str(raw.get("title") or "")),
            author=one_line("; ".join(str(name) for name in names if name), MAX_NAME),
            published=printable(str(raw.get("date_published") or "")),
            updated=printable(str(raw.get("date_modified") or "")),
            html=printable(raw.get("content_html") or _paragraphs(raw.get("content_text") or raw.get("summary") or "")),
            base=link or base,
        )

    return _collect(FeedDocument(plain_title(str(feed.get("title") or ""), MAX_NAME), site_url), feed["items"], read)
