"""A quick search for the part of a page that holds its article.

It starts from the container with the most prose close beneath it, preferring the headline's surroundings. That
grows to an ancestor which adds more prose than links, and the site's frame is then cut out of it.
Sizes are in UTF-8 bytes, in which Chinese and English say about as much.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlsplit

from turbohtml import Document, Element, Node, Text

_UNSEEN = "script, style, noscript, template, svg, iframe, video, audio, button, select, textarea, label, dialog"
_FRAME = (
    "nav, aside, footer, form, figcaption, section#comments, [role=navigation], [role=complementary], [role=banner],"
    "[role=contentinfo], [role=dialog], [hidden], [aria-hidden=true], [style*='display:none'], [style*='display: none']"
)
_FRAME_NAME = re.compile(
    r"comment(?!ary)|disqus|sidebar|footer|breadcrumb|related|recommend|shar(?:e(?!d)|ing)|social|newsletter|signup"
    r"|subscribe(?!r)|cookie|consent|popup|modal|promo|sponsor|advert|caption|credit|byline|author(?!i)|copyright"
    r"|disclaimer|pagination|popular|trending"
    r"|(?<![a-z])(?:nav|navbar|navigation|menu|ads?|tags|meta|bio|toc|foot)(?![a-z])"
)
# Blog software names a post's own element after its tags and categories, which may be anything.
_SUBJECT = re.compile(r"(?<!\S)(?:tag|category)-\S+")
_SITE = re.compile(r"[^.]*\.(?:(?:com?|org|net|gov|edu|ac)\.(?=..$))?[^.]*$")  # all of example.com.cn
_CONTAINERS = {"body", "main", "article", "section", "div", "td", "form", "header", "footer", "aside", "figure"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "th", "dt"}
_BLOCKS = _CONTAINERS | _HEADINGS | {"p", "pre", "blockquote", "ul", "ol", "dl", "li", "dd", "table"}
_SENTENCE = 40  # less than this in a block is a label, not prose
_ARTICLE = 200
_DOUBT = 0.1  # what prose counts for within the frame, or away from the headline
# Prose that does not look like more of the same must add this share, beyond what teasers would put under its links.
_GROWTH = 0.3
_TEASER = 3


@dataclass(slots=True)
class _Size:
    text: int = 0
    links: int = 0  # to other pages of the site
    loose: int = 0  # outside links and nested blocks
    prose: int = 0
    near: float = 0  # prose, halved for each container that it lies in


_Sizes = dict[Node | None, _Size]


def main_content(document: Document, titles: Collection[str], url: str) -> Element | None:
    """None when in doubt. The document is cut up on the way."""
    if not (body := document.remove(_UNSEEN).select_one("body")):
        return None
    headline = _headline(body, titles)
    anchor = headline or body.select_one("h1") or body
    around = [anchor, *anchor.ancestors]
    frame = _frame(body).difference(around)
    host = urlsplit(url).hostname or ""
    sizes = _measure(body, frame, site=found[0] if (found := _SITE.search(host)) else host)
    home = next((node for node in around if sizes[node].prose >= _ARTICLE), body)
    seed = _seed(body, home, frame, sizes)
    article = _grown(seed, sizes)
    if sizes[article].prose < _ARTICLE or not frame.isdisjoint([seed, *seed.ancestors]):
        return None
    if headline:  # the article has it as its title
        headline.extract()
    _trim(article, frame, sizes)
    return article.strip_tags("form")  # any that is left wraps the article


def _headline(body: Element, titles: Collection[str]) -> Element | None:
    """A heading that makes up much of a title. The site's name is seldom that long."""
    texts = {heading: " ".join(heading.text[:1000].split()) for heading in body.select("h1, h2, h3")[:100]}
    titles = [" ".join(title.split()) for title in titles]
    named = (h for h, text in texts.items() if any(len(t) < 3 * len(text) and text[:15] in t for t in titles))
    return max(named, key=lambda heading: (heading.tag == "h1", len(texts[heading])), default=None)


def _frame(body: Element) -> set[Element]:
    is_named = cache(lambda name: _FRAME_NAME.search(_SUBJECT.sub("", (name or "").lower())))
    frame = set(body.select(_FRAME))
    frame.update(e for e in body.select("[class]") if is_named(e.attr("class")))
    # Manuals make a section's id from its heading, and highlighters have a class for comments.
    frame.update(e for e in body.select("[id]:is(div:not(.section), ul, ol)") if is_named(e.attr("id")))
    return frame.difference(body.select("pre *, code *"))


def _measure(body: Element, frame: set[Element], site: str) -> _Sizes:
    """What lies in the frame does not count for its ancestors."""
    sizes: _Sizes = defaultdict(_Size)
    for element in reversed(list(body.iter_elements(include_self=True))):
        size, tag = sizes[element], element.tag
        for child in element:
            if isinstance(child, Text) and (text := child.data.strip()):
                length = len(text.encode(errors="replace"))
                size.text += length
                size.loose += length
        if tag == "a" and (href := element.attr("href")):
            cites = site not in href if href.startswith("http") else href.startswith("#") and href != "#"
            size = sizes[element] = _Size(size.text, links=0 if cites else size.text)
        if size.loose > _SENTENCE and tag in _BLOCKS and tag not in _HEADINGS:
            size.prose += size.loose
            size.near += size.loose
            if tag == "p":  # links within a sentence are no menu
                size.links = 0
        if size.text and element not in frame:
            above = sizes[element.parent]
            above.text += size.text
            above.links += size.links
            above.loose += 0 if tag in _BLOCKS else size.loose
            above.prose += size.prose
            above.near += size.near / 2 if tag in _CONTAINERS else size.near
    return sizes


def _seed(body: Element, home: Node, frame: set[Element], sizes: _Sizes) -> Element:
    trust: dict[Node | None, float] = {body.parent: 1}
    for element in body.iter_elements(include_self=True):
        trust[element] = trust[element.parent] * (_DOUBT if element in frame else 1 / _DOUBT if element == home else 1)
    return max(
        body.iter_elements(_CONTAINERS, include_self=True),
        key=lambda e: trust[e] * sizes[e].near * (1 - sizes[e].links / (sizes[e].text or 1)),
    )


def _grown(seed: Element, sizes: _Sizes) -> Element:
    best = child = seed
    while child.tag not in ("article", "main", "body") and isinstance(parent := child.parent, Element):
        siblings = (e for e in parent if isinstance(e, Element) and e != child and sizes[e].prose)
        goes_on = sizes[parent].loose > _SENTENCE or any(e.tag == "p" or _are_alike(e, child) for e in siblings)
        prose, links = sizes[parent].prose - sizes[best].prose, sizes[parent].links - sizes[best].links
        if parent.tag in _CONTAINERS and prose > (links if goes_on else _TEASER * links + _GROWTH * sizes[best].prose):
            best = parent
        child = parent
    return best


def _are_alike(one: Element, other: Element) -> bool:
    """Two bare divs have nothing in common."""
    return (one.tag, one.attr("class")) == (other.tag, other.attr("class")) != ("div", None)


def _trim(article: Element, frame: set[Element], sizes: _Sizes) -> None:
    for element in article.select(":not(pre *)"):
        size, tag = sizes[element], element.tag
        is_menu = tag in ("div", "section", "ul", "ol", "p") and not size.prose and size.links > size.text / 2
        in_sentence = tag not in _BLOCKS and sizes[element.parent].loose
        if is_menu or (element in frame and (not in_sentence or element.matches(_FRAME))):
            element.extract()
    for row in article.select("tr:only-child"):  # code beside its line numbers, which Markdown has no table for
        match row.select("pre"):
            case [numbers, code] if "".join(numbers.text.split()).isdigit() and (table := row.closest("table")):
                table.replace_with(code.extract())
