"""What people call sheets, columns, states and units."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal

from signaldesk.core.settings import Language
from signaldesk.core.text import fold, printable
from signaldesk.office.world.models import Kind

Sheet = Literal[Kind, "charter"]

_DATA = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))
_BRACKETS = re.compile(r"[(\[【]([^)\]】]{0,200})[)\]】]")


def key(text: str) -> str:
    return re.sub(r"[\s_*:-]", "", fold(printable(text)))


class Words:
    """Meanings, each with its words."""

    def __init__(self, entries: dict[str, str]) -> None:
        self._words = {meaning: words.split("|") for meaning, words in entries.items()}
        self.meanings = {key(word): meaning for meaning, words in self._words.items() for word in words}

    def read(self, text: str) -> str | None:
        return self.meanings.get(key(text))

    def write(self, meaning: str, language: Language) -> str:
        return self._words[meaning][language == "en"]

    def choices(self) -> str:
        return ", ".join(f"{words[1]} ({words[0]})" for words in self._words.values())


SHEETS = Words(_DATA["sheets"])
HEADERS = {kind: Words(_DATA["headers"]["every"] | _DATA["headers"][kind]) for kind in _DATA["sheets"]}
VALUES = {(kind, field): Words(words) for kind, fields in _DATA["values"].items() for field, words in fields.items()}
TIME, MONEY, _IMPLIED = (Words(_DATA["units"][name]) for name in ("time", "money", "implied"))
EMPTY, _REMARKS = ({key(word) for word in _DATA[name].split("|")} for name in ("empty", "remarks"))


@dataclass(frozen=True)
class Column:
    kind: Sheet
    field: str
    header: str = ""
    units: tuple[str, ...] = ()  # a later one overrules an earlier
    rank: int = 0


def column(kind: Sheet, header: object) -> Column | None:
    if not isinstance(header, str) or not 0 < len(header) <= 80:
        return None
    name, known = key(_BRACKETS.sub("", fold(header))), HEADERS[kind].meanings
    units = [unit for unit in _BRACKETS.findall(fold(header)) if key(unit) not in _REMARKS]
    if name not in known:  # 预算/万元, 成本/天
        name, _, unit = name.partition("/")
        if name not in known or not (MONEY.read(unit) or TIME.read(unit)):
            return None
        units.append(unit)
    given = (*filter(None, [_IMPLIED.read(name)]), *units)
    return Column(kind, known[name], " ".join(header.split()), given, list(known).index(name))


def kind_named(name: str) -> Sheet | None:
    """The last kind that it mentions: 项目任务表 holds tasks."""
    found = re.findall("|".join(SHEETS.meanings), key(name))
    return SHEETS.meanings[found[-1]] if found else None  # type: ignore[return-value]
