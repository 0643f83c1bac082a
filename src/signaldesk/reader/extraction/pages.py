"""The article within a web page."""

import re
import warnings
from dataclasses import dataclass

from signaldesk.core.markup import Body, parse_page, render
from signaldesk.core.text import printable

_PAID = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.I)


@dataclass(frozen=True)
class Page:
    title: str
    # The title less the site's name, where the page tells them apart.
    headline: str
    body: Body
    # All that a visitor sees: block pages and paywalls speak outside the article.
    visible_text: str
    declares_paywall: bool
    has_scripts: bool  # which may fill it in a browser


def read_page(data: bytes, charset: str | None, url: str) -> Page:
    document = parse_page(data, charset)
    source = document.serialize()
    # WeChat hides the body until a script has run, so extractors take it for boilerplate.
    wechat = document.select_one("#js_content")
    title, heading = (
        printable(found.text).strip() if (found := document.select_one(tag)) else "" for tag in ("title", "h1")
    )
    shared = document.select_one('meta[property="og:title"][content]')
    is_headline = heading and (not title or title.startswith(heading))
    return Page(
        title=title,
        headline=str(shared.attrs["content"]) if shared else heading if is_headline else title,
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
