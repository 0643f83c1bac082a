"""The one table. A group is a module of this package with a function `rows(bench)`, which yields its rows."""

from dataclasses import dataclass

HEAD = "| Path | Input | Figure | Floor or baseline | Ratio | Target | Note |\n|---|---|--:|---|--:|---|---|"


class Missing(Exception):
    """What a group needs and this machine lacks. It takes the place of the rows that the group has yet to yield."""


@dataclass(frozen=True)
class Row:
    path: str
    input: str
    figure: float
    floor: float | None = None  # or a baseline; from the same run, in the same unit
    against: str = ""  # what the floor is
    unit: str = "s"  # "" for a score
    target: str = ""
    met: bool | None = None
    note: str = ""

    def __str__(self):
        floor = "" if self.floor is None else f"{shown(self.floor, self.unit)}, {self.against}"
        ratio = shown(self.figure / self.floor, "") if self.floor else ""
        target = self.target and f"{self.target}: {'met' if self.met else '**missed**'}"
        return line(self.path, self.input, shown(self.figure, self.unit), floor, ratio, target, self.note)


def shown(figure, unit="s"):
    if unit == "s" and abs(figure) < 0.1:
        figure, unit = figure * 1000, "ms"
    digits = f"{figure:,.0f}" if abs(figure) >= 100 or isinstance(figure, int) else f"{figure:#.3g}"
    return f"{digits} {unit}".strip()


def line(*cells):
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"
