"""Other people's text in Markdown that we write."""

import re
from urllib.parse import quote

from signaldesk.core.text import printable

# Only where a character would act as markup, in CommonMark or in Obsidian, so that the source stays readable.
_MARKUP = re.compile(
    r"""[\\`*\[\]|]
    | (?<![^\W_])_ | _(?![^\W_])
    | ([~=%])(?=\1) | \$(?=.*\$)
    | (?<!\S)[#^]
    | &(?=\#?\w+;)
    | ^[-+>=]""",
    re.X,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def escape(text: str) -> str:
    """One line that renders as `text`: no link, image, tag or HTML comes of it."""
    line = _MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return _LIST_NUMBER.sub(r"\1\\\2", line).replace("<", "&lt;")


def link(text: str, url: str) -> str:
    return f"[{escape(text)}]({address})" if (address := web_address(url)) else escape(text)


def web_address(url: str) -> str:
    """With nothing in it that could end a link or an attribute. Empty unless it is http(s)."""
    return quote(printable(url), safe=":/?#@!$&+,;=%~") if re.match("(?i)https?://", url) else ""
