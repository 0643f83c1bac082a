"""Filling our templates. A Markdown one gets its texts escaped beforehand; an HTML one escapes them itself."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any

from signaldesk.core.markdown import escape
from signaldesk.digest.config import Config
from signaldesk.digest.models import Edition
from signaldesk.digest.rendering.outline import Outline, outline

if TYPE_CHECKING:
    from jinja2 import Environment

# Ours, or percent-encoded already.
_SAFE_FIELDS = ("url", "key", "date", "language", "also_label")


def markdown(edition: Edition, config: Config | None = None) -> str:
    """Agents copy it into Hugo sites, where {{% would open a shortcode."""
    return fill("digest.md", escaped(outline(edition, config), lambda text: escape(text).replace("{%", "&#123;%")))


def text(edition: Edition, config: Config | None = None) -> str:
    return fill("digest.txt", outline(edition, config))


def html(edition: Edition, config: Config | None = None) -> str:
    return fill("page.html", outline(edition, config))


def letter(edition: Edition, config: Config | None = None) -> str:
    """HTML for mail clients, which drop style sheets and know no modern layout."""
    return fill("letter.html", outline(edition, config))


def fill(template: str, digest: Outline) -> str:
    return environment().get_template(template).render(digest=digest).strip() + "\n"


def escaped(value: Any, how: Callable[[str], str]) -> Any:
    """An outline, or any part of one, with all its texts escaped."""
    if is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in fields(value) if field.name not in _SAFE_FIELDS)
        return replace(value, **{name: escaped(getattr(value, name), how) for name in names})
    if isinstance(value, list):
        return [escaped(inner, how) for inner in value]
    return how(value) if isinstance(value, str) else value


@cache
def environment() -> "Environment":
    import jinja2

    made = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(["html"], default_for_string=False),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters["linked"] = lambda label, url: f"[{label}]({url})" if url else label
    return made
