"""HTML to plain text and Markdown, and the article within a web page."""

import re
import warnings
from dataclasses import dataclass

import turbohtml

from signaldesk.core.text import printable

_NOT_CONTENT = "script, style, noscript, iframe, form, svg, template, figure.enclosure"
_TEXT = turbohtml.PlainText(bullet="- ")
_MAY_BE_RELATIVE = re.compile(r"""(?:href|src)\s*=\s*+["']?+(?!https?:)""", re.I)
_PAID = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.I)
_NOT_WEB = re.compile(r"\s*+(?!https?:|mailto:)[\w\s+.-]++:", re.I)


@dataclass(frozen=True)
class Body:
    text: str = ""
    markdown: str = ""


@dataclass(frozen=True)
class Page:
    title: str
    body: Body
    # All that a visitor sees: block pages and paywalls speak outside the article.
    visible_text: str
    declares_paywall: bool
    has_scripts: bool  # which may fill it in a browser


def absolute_links(markup: str, base: str) -> str:
    if not base or not _MAY_BE_RELATIVE.search(markup):
        return markup
    fragment = turbohtml.parse_fragment(markup)
    _resolve(fragment, base)
    return fragment.inner_html


def render(markup: str, base: str = "") -> Body:
    document = turbohtml.parse(markup, positions=False)
    document.remove(_NOT_CONTENT)
    for image in document.select("img[data-src]"):  # loaded lazily
        image.attrs["src"] = image.attrs["data-src"]
    for element in document.select("a[href], img[src]"):
        name = "href" if element.tag == "a" else "src"
        if _NOT_WEB.match(str(element.attrs[name])):
            del element.attrs[name]
    _resolve(document, base)
    text = re.sub(r"\n(?:[^\S\n]*+\n)+", "\n\n", printable(document.to_text(_TEXT)).replace("\xa0", " ")).strip()
    return Body(text, printable(document.to_markdown()).strip())


def _resolve(node: turbohtml.Node, base: str) -> None:
    try:
        node.resolve_links(base)
    except ValueError:
        return  # a malformed link costs the links, not the article


def parse_page(data: bytes, charset: str | None) -> turbohtml.Document:
    try:
        return turbohtml.parse(data, encoding=charset, detect_encoding=True, positions=False)
    except LookupError:  # charset=utf8mb4
        return parse_page(data, None)


def read_page(data: bytes, charset: str | None, url: str) -> Page:
    document = parse_page(data, charset)
    source = document.serialize()
    # WeChat hides the body until a script has run, so extractors take it for boilerplate.
    wechat = document.select_one("#js_content")
    title = document.select_one("title")
    return Page(
        title=printable(title.text).strip() if title else "",
        body=render(wechat.inner_html if wechat else _main_content(source), url),
        visible_text=printable(document.to_text()),
        declares_paywall=_PAID.search(source) is not None,
        has_scripts="<script" in source,
    )


def _main_content(source: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # its downloader, which we do not use, warns on import
        import trafilatura

    return (
        trafilatura.extract(
            source, output_format="html", include_comments=False, include_formatting=True, include_links=True
        )
        or ""
    )
