"""Templates, words and static files."""

import gc
import hashlib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2

from signaldesk.clients.addresses import redact_within, veiled
from signaldesk.core.settings import Language
from signaldesk.core.words import catalogue

FRAME = "signaldesk.web.console"
_FOLDER = Path(__file__).parent
# Not from `mimetypes`, which on Windows believes the registry.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@dataclass(frozen=True)
class Words:
    language: Language
    package: str = FRAME

    def __call__(self, key: str, /, **values: object) -> str:
        if values.get("count") == 1 and f"{key}_one" in self:
            key += "_one"
        return (catalogue(self.package).get(key) or catalogue(FRAME)[key])[self.language].format(**values)

    def __contains__(self, key: str) -> bool:
        return key in catalogue(self.package) or key in catalogue(FRAME)

    def listing(self, names: list[str]) -> str:
        return self("comma").join(names)


@dataclass(frozen=True)
class Asset:
    content: bytes
    media_type: str
    url: str


@cache
def assets() -> dict[str, Asset]:
    """A page's `page.css` goes by the page's name."""
    paths = {path.name: path for path in _FOLDER.glob("static/*.*")}
    paths |= {path.parent.name + path.suffix: path for path in _FOLDER.glob("pages/*/page.*")}
    contents = {name: path.read_bytes() for name, path in paths.items() if path.suffix in _TYPES}
    return {
        name: Asset(content, _TYPES[paths[name].suffix], f"/ui/static/{name}?{hashlib.sha256(content).hexdigest()[:8]}")
        for name, content in contents.items()
    }


def web_link(url: object) -> str:
    """Empty unless it is an http(s) address."""
    return url if isinstance(url, str) and re.match("https?://", url, re.I) else ""


class _Templates(jinja2.Environment):
    def join_path(self, template: str, parent: str) -> str:
        """`./name.html` is beside the template that names it."""
        return parent.rpartition("/")[0] + template[1:] if template.startswith("./") else template


@cache
def templates() -> jinja2.Environment:
    found = _Templates(
        loader=jinja2.FileSystemLoader([_FOLDER / "templates", _FOLDER / "pages"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    found.globals["assets"] = assets()
    found.filters |= {
        "web_link": web_link,
        "redacted": redact_within,
        "veiled": veiled,
        "number": lambda value: f"{value:,.0f}",
    }
    return found


def warm_up() -> None:
    """Compiling its templates would take a page's first visit longer than all the rest."""
    for name in templates().list_templates(["html"]):
        templates().get_template(name)
    for words in _FOLDER.glob("**/words.toml"):
        catalogue(".".join([FRAME, *words.parent.relative_to(_FOLDER).parts]))
    gc.collect()
    gc.freeze()  # or each full collection would walk them, and hold up a page or an acknowledgement
