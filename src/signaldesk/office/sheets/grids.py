"""Bytes to rows of cells, and back."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import Any

from signaldesk.core.errors import InputError
from signaldesk.core.text import decode
from signaldesk.office.sheets.vocabulary import HEADERS, key

MAX_ROWS = 20_000
MAX_COLUMNS = 500
MAX_CELLS = 3_000_000
MAX_UNPACKED = 50 * 2**20
HEAD = 30  # filled rows, among which the header must be
TOO_MANY_ROWS = f"more rows than the limit of {MAX_ROWS:,} for one import. Import them in parts."

# A spreadsheet would run these. Apostrophes count too, so that taking one off is always right.
_FORMULA = re.compile(r"'*[=+\-@＝＋－＠]")
_ROW_OR_CELL = re.compile(
    rb"""<(?:\w++:)?(row|c)(?=[\s/>])(?:[^<>]*?\sr\s*=\s*["']([A-Za-z]{0,9})0*(\d{0,10}))?+[^<>]*+(?:(?<=/)(>))?"""
)
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})""")
_NO_RESULT = re.compile(rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


@dataclass(frozen=True)
class Grid:
    file: str
    sheet: str
    rows: list[tuple[int, list[Any]]]  # the filled ones, numbered as a spreadsheet shows them
    separator: str = ""
    is_hidden: bool = False

    @property
    def place(self) -> str:
        return f"{self.file}, sheet {self.sheet}" if self.sheet else self.file


def read(name: str, data: bytes) -> list[Grid]:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old .xls file, or has a password. Save it as .xlsx without one, or as CSV.")
    return list(_read_xlsx(name, data)) if data.startswith(b"PK\x03\x04") else [_read_csv(name, decode(data))]


def _filled(name: str, rows: Iterable[list[Any]]) -> list[tuple[int, list[Any]]]:
    filled = []
    for number, row in enumerate(rows, 1):
        if row.count("") == len(row):
            continue
        if any(row[MAX_COLUMNS:]):
            raise InputError(f"{name}, row {number}: more columns than the limit of {MAX_COLUMNS}.")
        cells = [cell.strip() if isinstance(cell, str) else cell for cell in row[:MAX_COLUMNS]]
        if cells.count("") < len(cells):
            filled.append((number, cells))
        if len(filled) > MAX_ROWS + HEAD:
            raise InputError(f"{name}: {TOO_MANY_ROWS}")
    return filled


def _read_csv(name: str, text: str) -> Grid:
    def headers(separator: str) -> int:
        lines = islice(filter(None, (line.strip(f" {separator}") for line in text[:50_000].splitlines())), HEAD)
        split = ([key(re.split(r"[(（]", cell)[0].strip(' "')) for cell in line.split(separator)] for line in lines)
        counts = (sum(cell in words.meanings for cell in row) for row in split for words in HEADERS.values())
        return max(counts, default=0)

    if "\0" in text[:1000]:
        raise InputError(f"{name} is neither a CSV file nor an xlsx workbook.")
    # Counting separators misleads under a title, or beside lists of skills. The header does not.
    separator = max(",;\t，|", key=lambda candidate: (headers(candidate), candidate in text))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = _filled(name, reader)
    except csv.Error:
        raise InputError(
            f"{name}, at or before line {reader.line_num}: a quotation mark is not closed or not doubled, "
            "or a cell is far too long."
        ) from None
    for _, row in rows:
        row[:] = [cell.removeprefix("'") if _FORMULA.match(cell) else cell for cell in row]
    return Grid(name, "", rows, separator)


def _read_xlsx(name: str, data: bytes) -> Iterator[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_workbook(name, zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
                yield Grid(name, about.name, [], is_hidden=True)
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
            rows = _filled(name, sheet.to_python(skip_empty_area=False, preserve_errors=True))
            by_index = {number - 1: cells for number, cells in rows}
            merged = [
                (top, left, range(top + 1, min(bottom, sheet.total_height) + 1))
                for (top, left), (bottom, _) in sheet.merged_cell_ranges
            ]
            if sum(len(below) for _, _, below in merged) > MAX_CELLS:
                raise InputError(f"{name} merges more than the limit of {MAX_CELLS:,} cells.")
            for top, left, below in merged:
                if left < len(by_index.get(top, ())):
                    for index in by_index.keys() & below:
                        by_index[index][left] = by_index[top][left]
            if rows:
                yield Grid(name, about.name, rows)
    except (CalamineError, zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError):
        raise InputError(f"{name} is damaged, or is not an xlsx workbook. Save it again as .xlsx or CSV.") from None


def _check_workbook(name: str, archive: zipfile.ZipFile) -> None:
    archive.getinfo("xl/workbook.xml")
    too_large = InputError(f"{name} unpacks to more than the limit of {MAX_UNPACKED // 2**20} MiB.")
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
        raise too_large
    cells, sizes, uses = 0, list[int](), Counter[bytes]()
    for part in archive.infolist():
        with archive.open(part) as file:
            xml = file.read(part.file_size)
        if formula := _NO_RESULT.search(xml):
            raise InputError(
                f"{name}, cell {formula[1].decode()}: the formula has no saved result. Open the file and save it."
            )
        # The reader allocates the whole rectangle, so one stray far cell would end the process.
        width, height = _reach(xml)
        if (cells := cells + width * height) > MAX_CELLS:
            raise InputError(
                f"{name} reaches to column {_letters(width)} and row {height}, past the limit of "
                f"{MAX_CELLS:,} cells. Delete what lies outside the tables."
            )
        uses.update(_SHARED_TEXT.findall(xml))
        if part.filename.lower().endswith("sharedstrings.xml"):
            sizes = list(map(len, re.split(rb"</(?:\w+:)?si>|<(?:\w+:)?si ?/>", xml)))
    # A text is stored once, and copied for each cell that shows it.
    if sum(sizes[int(index)] * count for index, count in uses.items() if int(index) < len(sizes)) > MAX_UNPACKED:
        raise too_large


def _reach(xml: bytes) -> tuple[int, int]:
    """The furthest column and row with a filled cell. One that names no place follows the one before it."""
    width = height = column = row = 0
    for tag, letters, digits, is_empty in map(re.Match.groups, _ROW_OR_CELL.finditer(xml)):
        if tag == b"row":
            column, row = 0, int(digits) if digits else row + 1
            continue
        column = _column(letters) if letters else column + 1
        if not is_empty:
            width, height = max(width, column), max(height, int(digits) if digits else row)
    return width, height


@lru_cache(maxsize=1024)
def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[::-1]))


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column else ""


def write_csv(rows: Iterable[Sequence[object]]) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows
    )
    return out.getvalue().encode("utf-8-sig")


def write_xlsx(sheets: Mapping[str, Sequence[Sequence[object]]]) -> bytes:
    from xlsxwriter import Workbook

    out = io.BytesIO()
    with Workbook(out, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.set_row(0, None, bold)
            sheet.set_column(0, len(rows[0]) - 1, 18)
            sheet.freeze_panes(1, 0)
            for y, row in enumerate(rows):
                for x, cell in enumerate(row):
                    _write_cell(sheet, y, x, cell)
    return out.getvalue()


def _write_cell(sheet: Any, y: int, x: int, cell: object) -> None:
    if isinstance(cell, date) and cell.year > 1900:
        sheet.write_datetime(y, x, cell)
    elif isinstance(cell, int | float) and float(f"{cell:.15g}") == cell:  # Excel keeps 15 digits
        sheet.write_number(y, x, cell)
    elif (text := str(cell)).startswith("<r>"):  # the library would take it for its own markup
        sheet.write_rich_string(y, x, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(y, x, text)
