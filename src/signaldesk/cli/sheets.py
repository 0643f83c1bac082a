"""`office import` and `office export`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from signaldesk.cli.shell import AsJson, open_app, show

if TYPE_CHECKING:
    from signaldesk.office.sheets.transfer import Imported

# Spelt out, so that `--help` need not load the models.
_Sheet = Literal["members", "projects", "tasks", "budgets", "risks", "charter"]


def import_world(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="FILE…", help="CSV or xlsx.")] = None,
    kind: Annotated[_Sheet | None, typer.Option(case_sensitive=False, help="Default: by name or headers.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check and count, and change nothing.")] = False,
    sample: Annotated[bool, typer.Option("--sample", help="Import a small sample team.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add and update members, projects, tasks, budgets, risks and the charter, all or none."""
    with open_app(as_json) as app:
        from signaldesk.core.errors import InputError
        from signaldesk.core.files import read_bytes
        from signaldesk.office.sheets import transfer

        if sample == bool(paths) or (sample and kind):
            raise InputError("Give either the files to import, or --sample without --kind.")
        files = transfer.sample() if sample else [(str(path), read_bytes(path)) for path in _expanded(paths or [])]
        if sample and not dry_run:
            done = transfer.import_sample(app.db)
        else:
            done = transfer.import_files(app.db, files, kind, dry_run=dry_run)
        show(done, as_json, _print_imported)


def _expanded(paths: list[Path]) -> list[Path]:
    """Windows shells leave wildcards to the program."""
    return [found for path in paths for found in ("*" in path.name and sorted(path.parent.glob(path.name))) or [path]]


def _print_imported(done: "Imported") -> None:
    for kind, count in done.counts.items():
        typer.echo(f"{kind}: {count.added} added, {count.changed} changed, {count.unchanged} unchanged")
    for ignored in done.ignored:
        typer.echo(f"Ignored: {ignored}")
    if done.dry_run:
        typer.echo("A dry run, so nothing was written.")


def export_world(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="Ending in .xlsx or .csv.")],
    kind: Annotated[_Sheet | None, typer.Option(case_sensitive=False, help="Default: all, or a CSV's name.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write the world as a workbook, or one kind of record as CSV."""
    with open_app() as app:
        from signaldesk.core.errors import InputError
        from signaldesk.core.files import write_atomically, write_new
        from signaldesk.office.sheets.transfer import export
        from signaldesk.office.sheets.vocabulary import kind_named

        language = app.settings().signaldesk_language
        if path.suffix.lower() == ".xlsx":
            content = export(app.db, "xlsx", kind, language)
        elif path.suffix.lower() == ".csv":
            content = export(app.db, "csv", kind or kind_named(path.stem), language)
        else:
            raise InputError(f"{path} must end in .xlsx or .csv.")
        if force:
            write_atomically(path, content)
        elif not write_new(path, content):
            raise InputError(f"{path} exists. Give --force to replace it.")
        typer.echo(f"Wrote {path}")
