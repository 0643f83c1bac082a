"""A day's editions as the text of a Hugo page."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, tzinfo

import jinja2

from signaldesk.core.errors import InputError
from signaldesk.core.files import read_text
from signaldesk.core.home import Home
from signaldesk.digest import rendering
from signaldesk.digest.config import Config, fill
from signaldesk.digest.models import Edition
from signaldesk.digest.rendering import formats
from signaldesk.digest.rendering.outline import Outline

# All that Hugo may act on: shortcodes, HTML, Markdown, attributes, formulas, emoji, bare links and smart punctuation.
_ACTIVE = re.compile(r"""[\\`*_\[\]|~=$#^&<>{}"'@+] | ^[-:] | :(?!\s|$) | -(?=-) | \.(?=\.) | (?<=www)\. | !$""", re.X)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def escape(text: str) -> str:
    """Character references, not backslashes: they stay text wherever a template puts them, and however it cuts them."""
    text = _ACTIVE.sub(lambda found: f"&#{ord(found[0])};", text)
    return _LIST_NUMBER.sub(lambda found: f"{found[1]}&#{ord(found[2])};", text)


def page(editions: Sequence[Edition], config: Config, home: Home, zone: tzinfo) -> str:
    """`editions` are public, of one day, and in order."""
    digest, day = _day(editions, config), date.fromisoformat(editions[0].date)
    # Hugo leaves out a page that is dated ahead of its own clock, and takes a time without an offset for UTC.
    dawn = min(datetime.combine(day, time(), zone), editions[0].created_at.astimezone(zone))
    ours = {
        "title": digest.heading,
        "description": digest.tally,
        "date": dawn.isoformat(timespec="seconds"),
        "lastmod": editions[-1].created_at.astimezone(zone).isoformat(timespec="seconds"),
    }
    theirs = fill(config.hugo.front_matter, day)
    front_matter = {name: value for name, value in ours.items() if name not in map(str.lower, theirs)} | theirs
    body = _body(formats.escaped(digest, escape), config.hugo.template, home)
    return f"{json.dumps(front_matter, ensure_ascii=False, indent=2)}\n\n{body.strip()}\n"


def _day(editions: Sequence[Edition], config: Config) -> Outline:
    """A later edition goes below the earlier ones, so that nothing moves and the numbers run on."""
    say, titles, parts = rendering.Words(editions[-1].language), set(), []
    for edition in editions:
        for part in rendering.outline(edition, config).sections:
            parts.append(replace(part, title=say("continued", title=part.title)) if part.title in titles else part)
            titles.add(part.title)
    whole = editions[-1].model_copy(update={"sections": [it for edition in editions for it in edition.sections]})
    return replace(rendering.outline(whole, config), sections=parts)


def _body(digest: Outline, template: str | None, home: Home) -> str:
    if template is None:
        return formats.fill("stories.md", digest)
    # Not from the working directory, which differs between a command and a worker.
    beside = home.digest_config.parent / template
    source = read_text(path := beside if beside.exists() else home.root / template)
    if re.match(r'\s*(---|\+\+\+)\n\s*\w+\s*[:=]|\s*\{\s*"', source):
        raise InputError(f"{path} begins with front matter. Move that to hugo.front_matter in digest.json.")
    try:
        return formats.environment().from_string(source).render(digest=digest)
    except jinja2.TemplateSyntaxError as error:
        advice = "Hugo's own shortcodes go between {% raw %} and {% endraw %}."
        raise InputError(f"{path}, line {error.lineno}: {str(error.message).rstrip('.')}. {advice}") from None
    except Exception as error:  # a template is a program, and can fail in any way
        raise InputError(f"{path} cannot be filled in: {error}.") from None
