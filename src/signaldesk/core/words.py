"""What end users read, in their language."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import ClassVar

from signaldesk.core.settings import Language


@cache
def catalogue(package: str) -> dict[str, dict[Language, str]]:
    return tomllib.loads(files(package).joinpath("words.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Catalogue:
    """A feature subclasses it, and names the package that holds its words.toml."""

    package: ClassVar[str]
    language: Language

    def __call__(self, key: str, **values: object) -> str:
        return catalogue(self.package)[key][self.language].format(**values)

    def listing(self, names: Iterable[str]) -> str:
        return self("comma").join(names)


def dotted(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)
