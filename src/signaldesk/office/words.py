"""What the office says, in the language of the settings."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from signaldesk.core.settings import Language

_MOST_LINES = 10


@cache
def catalogue() -> dict[str, dict[Language, str]]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Words:
    language: Language

    def __call__(self, key: str, **values: object) -> str:
        return catalogue()[key][self.language].format(**values)

    def money(self, amount: float) -> str:
        if self.language == "zh" and abs(amount) >= 10_000:
            return f"{amount / 10_000:,.4f}".rstrip("0").rstrip(".") + "万"
        return f"{amount:,.2f}".removesuffix(".00")

    def listing(self, names: Iterable[str]) -> str:
        return self("comma").join(names)

    def section(self, heading: str, entries: Sequence[str], most: int = _MOST_LINES, total: int = 0) -> str:
        """Nothing, if there are no entries. `total` counts those that were not even passed."""
        left = max(total, len(entries)) - most
        more = [self("more", count=left)] if left > 0 else []
        return lines(heading, *(f"- {entry}" for entry in entries[:most]), *more) if entries else ""


def lines(*parts: object) -> str:
    """Those that are not empty."""
    return "\n".join(str(part) for part in parts if part)


def dotted(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)
