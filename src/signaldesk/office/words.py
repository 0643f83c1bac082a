"""What the office says, in the language of the settings."""

from collections.abc import Sequence

from signaldesk.core.words import Catalogue

_MOST_LINES = 10


class Words(Catalogue):
    package = __package__

    def money(self, amount: float) -> str:
        if self.language == "zh" and abs(amount) >= 10_000:
            return f"{amount / 10_000:,.4f}".rstrip("0").rstrip(".") + "万"
        return f"{amount:,.2f}".removesuffix(".00")

    def section(self, heading: str, entries: Sequence[str], most: int = _MOST_LINES, total: int = 0) -> str:
        """Nothing, if there are no entries. `total` counts those that were not even passed."""
        left = max(total, len(entries)) - most
        more = [self("more", count=left)] if left > 0 else []
        return lines(heading, *(f"- {entry}" for entry in entries[:most]), *more) if entries else ""


def lines(*parts: object) -> str:
    """Those that are not empty."""
    return "\n".join(str(part) for part in parts if part)
