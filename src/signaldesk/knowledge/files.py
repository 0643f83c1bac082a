"""A Markdown, text or HTML file as a document."""

import os
import re
from itertools import pairwise
from pathlib import Path

import turbohtml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from signaldesk.core import markup
from signaldesk.core.errors import InputError
from signaldesk.core.files import read_text
from signaldesk.knowledge.models import Document, Kind

SUFFIXES = (".md", ".markdown", ".txt", ".html", ".htm")
# Past either, Markdown is indexed as it stands. Parsing takes about a kilobyte for each mark.
_DEEPEST, _MOST_MARKS = 100, 200_000
_MARKS = (*"\n*_`[<>|~&\\", "- ", "+ ", ". ", ") ")

# Link definitions are left as text, since footnotes look just like them.
_BLOCKS = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable("table").disable(["reference", "inline"])
# Apart, since each opening bracket is tried again at every level that is allowed.
_INLINE = MarkdownIt("commonmark", {"maxNesting": 4}).enable("strikethrough")
# In Markdown, other tags are more likely to be prose, such as List<String>.
_FORMATTING = re.compile(r"<!--|</?(?:[abiu]|br|code|del|em|font|img|kbd|mark|small|span|strong|su[bp])\b")
# YAML or Hugo's TOML. It is read by pattern, since much of what people type there is valid in neither.
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n(?=(?:\s*#.*\n)*+\s*[\w-]+ *[:=：])((?:.*\n)*?)(?:\1|\.\.\.) *$", re.M)
_PROSE = re.compile(r"^(?![\s#\[\]-]|[\w -]+(?::|=)|[a-zA-Z]+：).", re.M)  # then the dashes were only rules
_FIELD = re.compile(r"^(\w+) *[:=：](?: *[|>][+-]?$)?(.*(?:\n[ \t-].*)*)", re.M)
_LABELS = ("tags", "tag", "keywords", "categories", "category", "topics", "aliases", "description", "summary")


class NoText(InputError):
    pass


def key(resolved: Path) -> str:
    return f"file:{os.path.normcase(resolved)}"


def read(path: Path, kind: Kind = "document") -> Document:
    path = Path(os.path.realpath(path))
    if re.search("[\ud800-\udfff]", str(path)):  # as from a Windows archive unpacked elsewhere
        raise InputError(f"The name of {path} is not valid UTF-8. Rename it.")
    text = read_text(path)
    if text.rstrip("\0").count("\0") > 1 + len(text) // 1000:
        raise NoText(f"{path} is not a text file. If it should be, save it as UTF-8.")
    title = tags = ""
    if (suffix := path.suffix.lower()) in (".html", ".htm"):
        markup.check_size(text, path)
        title, text = _from_html(text)
    elif suffix in (".md", ".markdown"):
        title, tags, text = _from_markdown(text)
    if not (text.strip() or tags or title):
        raise NoText(f"{path} holds no text.")
    return Document(key(path), kind, title or path.stem, str(path), text, tags)


def _from_html(html: str) -> tuple[str, str]:
    page = turbohtml.parse(html, positions=False)
    page.remove("nav, svg")  # a drawing has titles of its own
    for form in page.select("form"):  # which may wrap the whole page
        form.unwrap()
    titles = (element.text.strip() for element in page.select("title, h1, h2, h3, h4, h5, h6"))
    return next(filter(None, titles), ""), markup.render(page.html).text


def _from_markdown(text: str) -> tuple[str, str, str]:
    fields: dict[str, str] = {}
    if (front := _FRONT_MATTER.match(text)) and not _PROSE.search(front[2]):
        fields = {name.lower(): value.strip() for name, value in _FIELD.findall(front[2])}
        text = text[front.end() :]
    title = fields.get("title", "")
    if quoted := re.fullmatch(r"""(["'])(.*)\1""", title, re.S):
        title = quoted[2].replace('\\"', '"').replace("''", "'")
    tags = " ".join(filter(None, map(fields.get, _LABELS)))
    blocks = _BLOCKS.parse(text) if sum(map(text.count, _MARKS)) <= _MOST_MARKS else None
    if blocks is None or any(block.level >= _DEEPEST - 1 for block in blocks):
        return title, tags, text
    headings = (_plain(block) for before, block in pairwise(blocks) if before.type == "heading_open")
    return title or next(headings, ""), tags, "\n\n".join(filter(None, map(_plain, blocks)))


def _plain(token: Token) -> str:
    match token.type:
        case "inline":
            return "".join(map(_plain, _INLINE.parseInline(token.content)[0].children or []))
        case "image":
            return "".join(map(_plain, token.children or []))
        case "softbreak" | "hardbreak":
            return "\n"
        case "html_block":
            return markup.render(token.content).text
        case "html_inline" if _FORMATTING.match(token.content):
            return " " if token.content.startswith("<br") else ""
        case "text":  # CommonMark sees no emphasis in **注意：**正文, and knows no [[links]]
            return re.sub(r"\*\*|\[\[|\]\]", "", token.content)
    return token.content
