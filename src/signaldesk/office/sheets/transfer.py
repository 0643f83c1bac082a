"""Import and export of the world."""

from collections.abc import Sequence
from importlib import resources
from itertools import zip_longest
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.core.db import Database, lock
from signaldesk.core.errors import InputError
from signaldesk.core.files import MAX_BYTES
from signaldesk.core.settings import Language
from signaldesk.office.sheets import cells, changes, grids, tables
from signaldesk.office.sheets.merging import Merger
from signaldesk.office.sheets.tables import KINDS
from signaldesk.office.sheets.vocabulary import HEADERS, SHEETS, Column
from signaldesk.office.sheets.vocabulary import Sheet as Sheet
from signaldesk.office.world import store
from signaldesk.office.world.models import RECORDS

Files = Sequence[tuple[str, bytes]]


class Counts(BaseModel):
    added: int = 0
    changed: int = 0
    unchanged: int = 0


class Imported(BaseModel):
    counts: dict[Sheet, Counts]
    ignored: list[str]
    dry_run: bool


class Preview(Imported):
    changes: list[changes.Change]
    revision: str


def import_files(db: Database, files: Files, kind: Sheet | None = None, *, dry_run: bool = False) -> Imported:
    """All or nothing. Each file is a name, which may be empty, and its content."""
    found, findings = _tables(files, kind)
    with db.writing(durable=True) as conn:
        return _merge(conn, found, findings, dry_run)


def preview(db: Database, files: Files, kind: Sheet | None) -> Preview:
    """A dry run on a copy of the world, so that no other writer waits for it."""
    found, findings = _tables(files, kind)
    with db.reading() as conn, store.scratch(conn) as copy:
        before, revision = changes.contents(copy), store.revision(copy)
        done = _merge(copy, found, findings, dry_run=False)
        made = changes.between(before, changes.contents(copy))
    return Preview(counts=done.counts, ignored=done.ignored, dry_run=True, changes=made, revision=revision)


def import_previewed(db: Database, files: Files, kind: Sheet | None, revision: str) -> Imported | None:
    """None, and nothing imported, if the world is no longer as the preview found it."""
    found, findings = _tables(files, kind)
    with db.writing(durable=True) as conn:
        lock(conn, "world")
        return _merge(conn, found, findings, dry_run=False) if store.revision(conn) == revision else None


def import_sample(db: Database) -> Imported:
    counts = import_files(db, sample(), dry_run=True).counts
    if changed := [name for name, count in counts.items() if count.changed]:
        raise InputError(f"The sample would overwrite your {' and '.join(changed)}. Try it in another home.")
    return import_files(db, sample())


def _tables(files: Files, kind: Sheet | None) -> tuple[list[tables.Table], tables.Findings]:
    if sum(len(data) for _, data in files) > MAX_BYTES:
        raise InputError("That is more than the limit of 15 MiB for one import.")
    findings, found = tables.Findings(), list[tables.Table]()
    for name, data in files:
        for table in tables.read(grids.read(name or "The file", data), kind, findings):
            found.append(table)
            if sum(len(table.rows) for table in found) > grids.MAX_ROWS:
                raise InputError(f"There are {grids.TOO_MANY_ROWS}")
    if not found:
        findings.check()
        raise InputError("\n".join(["There is no table to import. An export shows the headers.", *findings.ignored]))
    return found, findings


def _merge(conn: Connection, found: list[tables.Table], findings: tables.Findings, dry_run: bool) -> Imported:
    merger = Merger(conn, findings)
    merger.merge(found)
    findings.check()
    counts = {kind: Counts(**merger.counts[kind]) for kind in KINDS if kind in merger.counts}
    # With no change, the world keeps its revision too.
    if dry_run or not any(count.added or count.changed for count in counts.values()):
        conn.rollback()
    return Imported(counts=counts, ignored=findings.ignored, dry_run=dry_run)


def export(db: Database, format: Literal["xlsx", "csv"], kind: Sheet | None, language: Language) -> bytes:
    if format == "csv" and not kind:
        raise InputError(f"A CSV file holds one kind. Give --kind ({', '.join(KINDS)}), or export to xlsx.")
    with db.reading() as conn:
        sheets = {SHEETS.write(each, language): _rows(conn, each, language) for each in ([kind] if kind else KINDS)}
    return grids.write_csv(*sheets.values()) if format == "csv" else grids.write_xlsx(sheets)


def _rows(conn: Connection, kind: Sheet, language: Language) -> list[Sequence[object]]:
    rows: list[Sequence[object]]
    if kind == "charter":
        charter = store.charter(conn).model_dump()
        columns = [Column(kind, name) for name in charter]
        down = ([[item] for item in value] if isinstance(value, list) else [value] for value in charter.values())
        rows = list(zip_longest(*down))
    else:
        columns = [Column(kind, name) for name in RECORDS[kind].model_fields]
        rows = [[getattr(row, column.field) for column in columns] for row in store.rows(conn, kind)]
    written = ([cells.write(*pair, language) for pair in zip(columns, row, strict=True)] for row in rows)
    return [[HEADERS[kind].write(column.field, language) for column in columns], *written]


def sample() -> list[tuple[str, bytes]]:
    """A small team, in Chinese. It has no dates, so that it never goes stale."""
    folder = resources.files(__package__) / "sample"
    return [(f"{kind}.csv", (folder / f"{kind}.csv").read_bytes()) for kind in KINDS]
