"""`configs/digest.json`: what the digest is called, how it is arranged, and who gets which form."""

import re
from datetime import date
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from signaldesk.core.errors import suggest, validated
from signaldesk.core.files import read_json
from signaldesk.core.home import Home
from signaldesk.core.text import fold, split_terms
from signaldesk.digest.models import Form
from signaldesk.reader.models import SECTIONS

_REMARKS = ("_", "$", "//")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_Folded = BeforeValidator(lambda value: fold(value) if isinstance(value, str) else value)


def _key(name: object) -> str:
    """frontMatter, Front-Matter and front matter are all front_matter."""
    return re.sub(r"[\s_-]", "", fold(str(name)))


def _known(given: dict[str, Any], names: dict[str, str], kind: str) -> dict[str, Any]:
    """`given` under our own names. `names` maps each spelling to one of them."""
    by_key, found = {_key(spelling): name for spelling, name in names.items()}, {}
    for spelling, value in given.items():
        if spelling.startswith(_REMARKS):
            continue
        if (name := by_key.get(_key(spelling))) is None:
            raise ValueError(f"unknown {kind} '{spelling}'. {suggest(spelling, names)}")
        if name in found:
            raise ValueError(f"'{name}' is given twice. Merge the two.")
        found[name] = value
    return found


class Group(BaseModel):
    """An object in the file. A null or an empty text means the default."""

    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _as_people_write_it(cls, given: object) -> dict[str, Any]:
        if not isinstance(given, dict):
            raise ValueError(f"expected an object with any of {', '.join(cls.model_fields)}.")
        values = _known(given, {name: name for name in cls.model_fields}, "key")
        return {name: value for name, value in values.items() if value not in (None, "")}


class Audience(Group):
    form: Annotated[Form, _Folded] = "internal"


class Webhook(Audience):
    # Whether the receiver drops a repeated Idempotency-Key, so that a try which got no answer may be repeated.
    idempotent: bool = False


class Hugo(Group):
    form: Annotated[Literal["public"], _Folded] = "public"
    path: str = "content/posts/digest-{date}.md"
    front_matter: dict[str, Any] = {}
    template: str | None = None
    # A line for the system's shell.
    deploy: str | None = None
    deploy_timeout_seconds: float = Field(default=300, gt=0, le=3600)

    @field_validator("path", "template", "deploy")
    @classmethod
    def _no_stray_escape(cls, text: str) -> str:
        if any(character < " " for character in text):
            raise ValueError("must be one line, with each backslash written as \\\\ or /.")
        return text

    @field_validator("path")
    @classmethod
    def _a_page_a_day_inside_the_site(cls, pattern: str) -> str:
        path = PureWindowsPath(pattern)
        if path.anchor or ".." in path.parts:
            raise ValueError("must stay inside HUGO_SITE_DIR, as content/posts/{date}.md does.")
        if path.suffix not in (".md", ".markdown"):
            raise ValueError("must end in .md.")
        if re.search(r'[<>:"|?*]|/[.#][^/]*$', path.as_posix()):
            raise ValueError("holds a character that Windows refuses, or names a file that Hugo ignores.")
        _check_daily(pattern)
        return path.as_posix()

    @field_validator("front_matter")
    @classmethod
    def _nothing_that_loses_the_page(cls, fields: dict[str, Any]) -> dict[str, Any]:
        for name, value in fields.items():
            if name.lower() in ("date", "publishdate", "pubdate", "published"):
                raise ValueError(f"leave '{name}' out. Hugo silently skips a page dated ahead, so we date it.")
            if name.lower() == "url" and "://" in str(value):
                raise ValueError("Hugo refuses a whole address as 'url'. Give a path, or put it under 'params'.")
            if name.lower() in ("url", "slug"):
                _check_daily(str(value))
        fill(fields, date.min)
        return fields


class Config(Group):
    title: str | None = None
    # Titles by key, for the sections that come first. An empty title is the built-in one.
    sections: dict[str, str] = {}
    # Whether public destinations wait for a person.
    approval: bool = False
    hugo: Hugo = Hugo()
    feishu: Audience = Audience()
    feishu_webhook: Audience = Audience()
    email: Audience = Audience()
    webhook: Webhook = Webhook()

    @field_validator("sections", mode="before")
    @classmethod
    def _by_key_or_category(cls, given: object) -> object:
        if isinstance(names := split_terms(given), list):
            given = dict.fromkeys(map(str, names))
        if not isinstance(given, dict):
            return given
        spellings = {key: key for key in SECTIONS.values()} | {str(name): key for name, key in SECTIONS.items()}
        return {key: title or "" for key, title in _known(given, spellings, "section").items()}

    @property
    def section_order(self) -> list[str]:
        """Every section's key. An edition is numbered in this order when it is frozen."""
        return list(dict.fromkeys([*self.sections, *SECTIONS.values()]))

    def form(self, destination: str) -> Form:
        audience: Audience | Hugo = getattr(self, destination)
        return audience.form

    def needs_approval(self, destination: str) -> bool:
        return self.approval and self.form(destination) == "public"


def load(home: Home) -> Config:
    path = home.digest_config
    return validated(Config, read_json(path), path) if path.exists() else Config()


def fill(pattern: Any, day: date) -> Any:
    """A text, or all texts within a JSON value, with {date}, {year}, {month} and {day} filled in."""
    values = {"date": day.isoformat(), "year": f"{day.year}", "month": f"{day.month:02}", "day": f"{day.day:02}"}

    def value(found: re.Match[str]) -> str:
        if found[1].lower() not in values:
            raise ValueError(f"unknown placeholder '{found[0]}'. {suggest(found[1], values)}")
        return values[found[1].lower()]

    if isinstance(pattern, dict):
        return {name: fill(inner, day) for name, inner in pattern.items()}
    if isinstance(pattern, list):
        return [fill(inner, day) for inner in pattern]
    return _PLACEHOLDER.sub(value, pattern) if isinstance(pattern, str) else pattern


def _check_daily(pattern: str) -> None:
    days = date(2001, 1, 1), date(2001, 1, 2), date(2001, 2, 1), date(2002, 1, 1)
    if len({fill(pattern, day) for day in days}) < len(days):
        raise ValueError(f"'{pattern}' must differ from day to day: use {{date}}, or {{year}}, {{month}} and {{day}}.")
