"""Editions for the tests of renderings and destinations."""

from datetime import UTC, datetime

from signaldesk.digest.models import Coverage, Edition, FailingSource, RisingTerm, Section, Story
from signaldesk.llm.usage import Usage

# Each would be markup, or worse, in Markdown, Hugo, HTML or XML.
TRAPS = [
    "{{< figure src=x >}} and {{% unknown %}} and an unclosed {{<",
    "{{ .Title }} {% raw %} {# note #}",
    'AI: 日报 "quoted" it\'s --force --- and so on...',
    "List<String> <div>block</div> <script>alert(1)</script>",
    "before <!--more--> after ]]> &amp; &#60; &copy",
    "[click](javascript:alert(1)) ![pixel](http://pixel.invalid/a.png) [^1] [ref]: x",
    "中文**“加粗”**后 _a_ `code` ~~gone~~ ==mark== :smile: H~2~O",
    r"$$x$$ \(y\) \[z\] C:\new\ a|b",
    "7. not a list",
    "3) nor this",
    "- nor this",
    "# no heading {#id .class onclick=x} #",
    "> no quote",
    ": no definition",
    "+++",
    "---",
    "```",
    "[x] no task",
    "www.bare.invalid ftp://bare.invalid someone@bare.invalid wow!",
]
# And the link that each becomes.
ODD_URLS = {
    "javascript:alert(1)": "",
    "data:text/html,x": "",
    "//news.invalid/a": "",
    "https://": "",
    "https://news.invalid:port/": "",
    "https://news .invalid/": "",
    "http://[broken/": "",
    "https://news.invalid/100%zz?a=1&b=%E4": "https://news.invalid/100%25zz?a=1&b=%E4",
    'https://news.invalid/{{<x>}} (a)"': "https://news.invalid/%7B%7B%3Cx%3E%7D%7D%20%28a%29%22",
    "HTTP://me:password@新闻.invalid:81/文": "http://xn--efvy88h.invalid:81/%E6%96%87",
}


def story(number, **changes):
    fields = {
        "item_id": f"item-{number}",
        "title": f"标题 {number}",
        "url": f"https://news.invalid/{number}",
        "source_name": "来源",
        "published_at": datetime(2026, 3, 24, 9, tzinfo=UTC),
        "summary": f"第 {number} 篇的摘要。",
        "highlights": ["要点"],
        "keywords": ["RSS"],
        "category": "资讯",
        "also_reported_by": [],
        "reasons": ["SECRET rule"],
        "why": ["SECRET rank"],
    }
    return Story(number=number, **fields | changes)


def trapped(number, text, url="https://news.invalid/a"):
    """With `text` wherever others' text can stand."""
    other = Coverage(item_id="other", title=text, url=url, source_name=text)
    lists = {"highlights": [f"{text} ！"], "keywords": [text], "reasons": [text], "also_reported_by": [other]}
    return story(number, title=text, url=url, source_name=text, summary=f"{text} 。", **lists)


def edition(*stories, **changes):
    """Internal, with the word SECRET in all that is."""
    fields = {
        "id": 1,
        "date": "2026-03-25",
        "language": "zh",
        "created_at": datetime(2026, 3, 24, 23, tzinfo=UTC),
        "form": "internal",
        "sections": [Section(key="news", stories=list(stories))],
        "review": [story(99, title="SECRET review")],
        "failing_sources": [FailingSource(name="SECRET source", error="HTTP 404")],
        "rising_terms": [RisingTerm(term="SECRET term", count=4)],
        "usage": Usage(calls=3, failed_calls=0, cached=1, prompt_tokens=12000, completion_tokens=345),
    }
    return Edition(**fields | changes)
