"""HTML to plain text and Markdown."""

import re
from dataclasses import dataclass

import turbohtml

from signaldesk.core.errors import InputError
from signaldesk.core.text import printable

MAX_TAGS = 100_000  # a page's article takes more than linear time to find

_NOT_CONTENT = "script, style, noscript, iframe, form, svg, template, figure.enclosure"
_TEXT = turbohtml.PlainText(bullet="- ")
_MAY_BE_RELATIVE = re.compile(r"""(?:href|src)\s*=\s*+["']?+(?!https?:)""", re.I)
_NOT_WEB = re.compile(r"\s*+(?!https?:|mailto:)[\w\s+.-]++:", re.I)


@dataclass(frozen=True)
class Body:
    text: str = ""
    markdown: str = ""


def is_too_large(markup: str | bytes) -> bool:
    return (markup.count("<") if isinstance(markup, str) else markup.count(b"<")) > MAX_TAGS


def check_size(markup: str | bytes, name: object = "The HTML") -> None:
    if is_too_large(markup):
        raise InputError(f"{name} has more tags than the limit of {MAX_TAGS:,}.")


def absolute_links(markup: str, base: str) -> str:
    if not base or is_too_large(markup) or not _MAY_BE_RELATIVE.search(markup):
        return markup
    fragment = turbohtml.parse_fragment(markup)
    _resolve(fragment, base)
    return fragment.inner_html


def render(markup: str, base: str = "") -> Body:
    check_size(markup)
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
    check_size(data, "The page")
    try:
        return turbohtml.parse(data, encoding=charset, detect_encoding=True, positions=False)
    except LookupError:  # charset=utf8mb4
        return parse_page(data, None)
