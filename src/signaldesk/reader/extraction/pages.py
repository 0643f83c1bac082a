"""The article within a web page."""

import re
import warnings
from dataclasses import dataclass

from signaldesk.core.markup import Body, parse_page, render
from signaldesk.core.text import printable
from signaldesk.reader.extraction.content import main_content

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
    title, heading = (
        printable(found.text).strip() if (found := document.select_one(tag)) else "" for tag in ("title", "h1")
    )
    shared = document.select_one('meta[property="og:title"][content]')
    is_headline = heading and (not title or title.startswith(heading))
    headline = str(shared.attrs["content"]) if shared else heading if is_headline else title
    scripts = [script.text for script in document.select("script")]
    visible_text = printable(document.to_text())
    # WeChat hides the body until a script has run, so extractors take it for boilerplate.
    article = document.select_one("#js_content") or main_content(document, (title, headline), url)
    return Page(
        title=title,
        headline=headline,
        body=render(article.inner_html if article else _second_opinion(parse_page(data, charset).serialize()), url),
        visible_text=visible_text,
        declares_paywall=any(map(_PAID.search, scripts)),
        has_scripts=bool(scripts),
    )


def _second_opinion(source: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # its downloader, which we do not use, warns on import
        import trafilatura

    return (
        trafilatura.extract(
            source, output_format="html", include_comments=False, include_formatting=True, include_links=True
        )
        or ""
    )
