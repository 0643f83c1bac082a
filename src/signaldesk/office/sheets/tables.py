"""What a grid holds: its kind, its header, and the values of each row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any, get_args

from signaldesk.core.errors import InputError
from signaldesk.core.text import fold, one_line
from signaldesk.office.sheets import cells
from signaldesk.office.sheets.grids import HEAD, Grid
from signaldesk.office.sheets.vocabulary import HEADERS, SHEETS, Column, Sheet, column, kind_named

MAX_FAULTS = 20
KINDS: tuple[Sheet, ...] = get_args(Sheet)
KEY = {"members": "name", "projects": "name", "tasks": "title", "budgets": "name", "risks": "title"}
_TOTAL = re.compile(r"(?:.{0,20}(?:合 ?计|总 ?计|小 ?计)|汇总|共计|(?:grand |sub-?)?totals?|sum) ?(?:\(.*\))?:?")
_FOOTNOTE = re.compile(
    r"(?:注|备注|说明|制表人?|数据来源|导出时间|notes?|source) ?:|# |```|(?:exported|generated) (?:on|at|by) "
)


@dataclass(eq=False)
class Row:
    place: str
    number: int
    headers: dict[str, str]  # by field
    values: dict[str, Any] = field(default_factory=dict)
    is_faulty: bool = False


@dataclass(frozen=True)
class Table:
    kind: Sheet
    rows: list[Row]


@dataclass
class Findings:
    ignored: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def fault(self, row: Row, name: str, message: str) -> None:
        row.is_faulty = True
        where = f", column {row.headers.get(name, name)}" if name else ""
        self.add(f"{row.place}, row {row.number}{where}: {message.rstrip('.?')}{'?' if message[-1] == '?' else '.'}")

    def add(self, fault: str) -> None:
        if len(self.faults) == MAX_FAULTS:
            self.faults.append(f"There are more faults than these {MAX_FAULTS}.")
            self.check()
        self.faults.append(fault)

    def check(self) -> None:
        if self.faults:
            raise InputError("\n".join(["Nothing was imported.", *self.faults]))


def read(grids: Sequence[Grid], wanted: Sheet | None, findings: Findings) -> Iterator[Table]:
    """The tables of one file."""
    shown = [grid for grid in grids if not grid.is_hidden]
    is_alone, named = len(shown) == 1, {kind_named(grid.sheet) for grid in shown}
    for grid in grids:
        called = kind_named(grid.sheet)
        if is_alone:
            called = wanted or called or kind_named(PureWindowsPath(grid.file).stem)
        if grid.is_hidden:
            findings.ignored.append(f"{grid.place}: hidden, or a chart")
        elif wanted and not is_alone and called != wanted and (called or wanted in named):
            findings.ignored.append(f"{grid.place}: not {wanted}")
        elif kind := _kind(grid, wanted or called, bool(wanted), is_alone, findings):
            yield Table(kind, list(_rows(grid, kind, findings)))


def _fields(kind: Sheet, headers: Sequence[object]) -> set[str]:
    return {found.field for header in headers if (found := column(kind, header))} - {"id", "number"}


def _header(grid: Grid, kind: Sheet) -> tuple[int, set[str]]:
    """The index of the likeliest header row, and its fields. -1 for a charter whose headers run down the side."""
    rows = [(index, _fields(kind, row)) for index, (_, row) in enumerate(grid.rows[:HEAD])]
    if kind == "charter" and all(len(fields) < 2 for _, fields in rows):
        filled = ([cell for cell in row if cell != ""] for _, row in grid.rows[:HEAD])
        beside = _fields(kind, [row[0] for row in filled if len(row) > 1])
        # A lone header with something under it heads a column.
        if len(beside) > 1 or (beside and not any(row[0] for _, row in grid.rows[1:] if not _fields(kind, row))):
            return -1, beside
    return max(rows, key=lambda row: (len(row[1]), KEY.get(kind) in row[1]), default=(0, set()))


def _kind(grid: Grid, called: Sheet | None, is_sure: bool, is_alone: bool, findings: Findings) -> Sheet | None:
    fields = {kind: _header(grid, kind)[1] for kind in KINDS}
    fits = {kind: len(found) for kind, found in fields.items() if found and (kind not in KEY or KEY[kind] in found)}
    best = [kind for kind in fits if fits[kind] == max(fits.values())]
    # 项目计划 may hold anything.
    if called == "projects" and not is_sure and best and called not in best:
        called = None
    if called in fits:
        return called
    if not is_alone and (len(fields[called]) if called else max(fits.values(), default=0)) < 2:
        findings.ignored.append(f"{grid.place}: no table that is understood")
    elif not grid.rows:
        findings.add(f"{grid.place} is empty.")
    elif called:
        needed = KEY.get(called, "goals")
        names = f"{HEADERS[called].write(needed, 'zh')} or {HEADERS[called].write(needed, 'en')}"
        findings.add(f"{grid.place}: {called} need a column headed {names}. If it holds something else, give --kind.")
    elif len(best) == 1:
        return best[0]
    elif best:
        findings.add(f"{grid.place}: it could hold {' or '.join(best)}. Give --kind, or name it after what it holds.")
    else:
        findings.add(f"{grid.place}: no header of {SHEETS.choices()} was found. An export shows the headers.")
    return None


def _columns(grid: Grid, kind: Sheet, start: int, findings: Findings) -> dict[int, Column]:
    number, headers = grid.rows[start]
    known = {index: found for index, header in enumerate(headers) if (found := column(kind, header))}
    chosen: dict[str, int] = {}
    for index, found in sorted(known.items(), key=lambda entry: entry[1].rank):
        if (first := chosen.setdefault(found.field, index)) != index and known[first].rank == found.rank:
            findings.add(f"{grid.place}, row {number}: two columns are headed {found.header}. Rename or delete one.")
    for index, header in enumerate(headers):
        if index in chosen.values():
            continue
        if header != "":
            findings.ignored.append(f"{grid.place}, column {one_line(cells.as_text(header), 60)}")
        elif any(row[index : index + 1] not in ([], [""]) for _, row in grid.rows[start:]):
            findings.ignored.append(f"{grid.place}, column {index + 1}: no header")
    return {index: known[index] for index in sorted(chosen.values())}


def _rows(grid: Grid, kind: Sheet, findings: Findings) -> Iterator[Row]:
    start, _ = _header(grid, kind)
    if start < 0:
        yield from _rows_sideways(grid, findings)
        return
    columns, header_row = _columns(grid, kind, start, findings), grid.rows[start][1]
    headers = {found.field: found.header for found in columns.values()}
    if grid.separator:
        _unmerge([line for _, line in grid.rows[start + 1 :]], {found.field: at for at, found in columns.items()})
    for number, line in grid.rows[start + 1 :]:
        given = {found: line[index] if index < len(line) else "" for index, found in columns.items()}
        by_field = {found.field: cell for found, cell in given.items() if cell != ""}
        if line == header_row or (by_field.keys() <= {"number"} and sum(cell != "" for cell in line) == len(by_field)):
            continue
        if kind != "charter" and _is_remark(by_field):
            findings.ignored.append(f"{grid.place}, row {number}: a total or a footnote")
            continue
        row = Row(grid.place, number, headers)
        if any(line[len(header_row) :]):
            findings.fault(row, "", f"more cells than headers. Put quotes around a cell with '{grid.separator}' in it")
        else:
            _fill(row, given, grid, findings)
        yield row


def _rows_sideways(grid: Grid, findings: Findings) -> Iterator[Row]:
    """目标 | the first goal, and further ones beside or below it."""
    side = min(at for _, line in grid.rows[:HEAD] for at, cell in enumerate(line) if _fields("charter", [cell]))
    found, has_begun = None, False
    for number, line in grid.rows:
        label, *values = line[side:] or [""]
        found = found if label == "" else column("charter", label)
        if found and found.field not in ("id", "number"):
            has_begun = True
            for cell in values or [""]:
                yield _fill(Row(grid.place, number, {found.field: found.header}), {found: cell}, grid, findings)
        elif has_begun or any(values):
            findings.ignored.append(f"{grid.place}, row {number}: {one_line(cells.as_text(label), 60)}")


def _fill(row: Row, given: dict[Column, object], grid: Grid, findings: Findings) -> Row:
    for found, cell in given.items():
        try:
            row.values[found.field] = cells.read(found, cell, grid.separator)
        except ValueError as error:
            findings.fault(row, found.field, f"'{one_line(cells.as_text(cell), 40)}': {error}")
    return row


def _is_remark(by_field: dict[str, object]) -> bool:
    """A total among numbers, or a footnote. An exported row has an id, whatever it is called."""
    if cells.as_text(by_field.get("id", "")).isdigit():
        return False
    texts = [fold(cell) for name, cell in by_field.items() if isinstance(cell, str)]
    words = [text for text in texts if not re.fullmatch(r"\W*(?:\d[\d,. ]*\D{0,5})?", text)]
    is_footnote = len(by_field) == 1 and any(map(_FOOTNOTE.match, texts))
    is_subtotal = len(words) == 2 and "project" in by_field and words[0] == fold(str(by_field["project"]))
    return is_footnote or ((len(words) == 1 or is_subtotal) and bool(_TOTAL.fullmatch(words[-1])))


def _unmerge(lines: list[list[Any]], at: dict[str, int]) -> None:
    """Saved as CSV, a merged project column names each project once, left of its first task."""
    if "id" in at or "project" not in at or at["project"] > at["title"]:
        return
    index, project = at["project"], ""
    titled = [line for line in lines if any(line[at["title"] : at["title"] + 1])]
    names = [line[index] for line in titled if line[index]]
    if len(set(names)) == len(names):
        for line in titled:
            line[index] = project = line[index] or project
