"""`backup`, `restore` and `prune`."""

from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.shell import AsJson, open_app, show

if TYPE_CHECKING:
    from signaldesk.storage.backup import Backup
    from signaldesk.storage.pruning import Pruned
    from signaldesk.storage.restore import Restored


def backup(
    destination: Annotated[
        str | None, typer.Argument(help="A new ZIP file, or a folder for a dated one. Default: backups/ in the home.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Copy the database, settings, keys and notes into one file. Nothing has to be stopped."""
    with open_app(as_json) as app:
        from pathlib import Path

        from signaldesk.storage.backup import back_up

        done = back_up(app.home, Path(destination).expanduser() if destination else None)
        show(done, as_json, _print_backup)
        for fault in done.unreadable:
            typer.secho(f"Not in the backup: {fault}.", fg="yellow", err=True)
        raise typer.Exit(3 if done.unreadable else 0)


def _print_backup(done: "Backup") -> None:
    typer.echo(f"Backed up the database and {done.files} files to {done.path} ({done.bytes / 2**20:,.1f} MiB).")
    typer.echo("It holds your keys and passwords, unencrypted. Keep it private, and keep a copy on another disk.")
    if done.settings_left_out:
        typer.echo(f"Set only in the environment, and so not in it: {', '.join(done.settings_left_out)}.")


def restore(
    file: Annotated[str, typer.Argument(help="A file that `backup` wrote.")],
    moved: Annotated[
        bool,
        typer.Option("--moved", help="The old home was stopped before the backup, so send what waits and catch up."),
    ] = False,
    sqlite: Annotated[bool, typer.Option("--sqlite", help="Use SQLite, though the backup names a PostgreSQL.")] = False,
    as_json: AsJson = False,
) -> None:
    """Fill a new home from a backup. With SIGNALDESK_DATABASE_URL, the rows go to that empty PostgreSQL."""
    with open_app(as_json) as app:
        from signaldesk.storage import restore

        show(restore.restore(app.home, app.home.find(file), moved=moved, to_sqlite=sqlite), as_json, _print_restored)


def _print_restored(done: "Restored") -> None:
    typer.echo(
        f"Restored the backup of {done.taken_at.astimezone():%Y-%m-%d %H:%M}: "
        f"{done.files} files into {done.home}, and the rows into {done.database}."
    )
    if done.stopped_jobs:
        typer.echo(f"These were under way, and can be resumed: {', '.join(done.stopped_jobs)}.")
    if done.parked_sends:
        typer.echo(f"Sends that may have gone out since: {len(done.parked_sends)}. See `signaldesk outbox list`.")
    typer.echo("Next: signaldesk doctor. Never run the old home beside this one: both would send.")


def prune(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count.")] = False, as_json: AsJson = False
) -> None:
    """Delete the history that is older than SIGNALDESK_KEEP_DAYS. This also happens by itself, once a day."""
    with open_app(as_json, prunes=False) as app:
        from signaldesk.storage import pruning

        days = app.settings().signaldesk_keep_days
        show(pruning.prune(app.db, app.home, days, dry_run=dry_run), as_json, _print_pruned)


def _print_pruned(done: "Pruned") -> None:
    if not done.keep_days:
        typer.echo("SIGNALDESK_KEEP_DAYS is 0, so everything is kept.")
    elif not (counts := {name: count for name, count in done.counts.items() if count}):
        typer.echo(f"There is nothing to prune from before the last {done.keep_days} days.")
    else:
        typer.echo(f"{'Would be pruned' if done.dry_run else 'Pruned'}, from before the last {done.keep_days} days:")
        for name, count in counts.items():
            typer.echo(f"{count:>10,}  {name.replace('_', ' ')}")
