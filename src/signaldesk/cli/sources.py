"""`sources …`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.shell import AsJson, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.reader.sources.subscriptions import Subscriptions

commands = group("Direct subscriptions, which need no FreshRSS.")


@commands.command()
def add(
    url: Annotated[str, typer.Argument(help="A feed, or a site that has one.")],
    title: Annotated[str, typer.Option(help="Instead of the feed's own.")] = "",
    folder: str = "",
    as_json: AsJson = False,
) -> None:
    """Subscribe to a feed."""
    with open_app(as_json) as app:
        import asyncio

        from signaldesk.reader.sources import subscriptions

        added = asyncio.run(subscriptions.add(app.db, app.settings(), url, title=title, folder=folder))
        show(
            added,
            as_json,
            lambda feed: typer.echo(f"Subscribed to {feed.title} ({feed.url}): {feed.waiting} items waiting."),
        )


@commands.command("list")
def list_sources(as_json: AsJson = False) -> None:
    """The subscriptions and their health."""
    with open_app(as_json) as app:
        from signaldesk.reader.sources import subscriptions

        show(subscriptions.list_all(app.db), as_json, _print_sources)


def _print_sources(listed: "Subscriptions") -> None:
    for feed in listed.sources:
        state = f"{feed.waiting} waiting" if feed.checked_at else "not read yet"
        typer.echo(f"{feed.id}  {f'[{feed.folder}] ' if feed.folder else ''}{feed.title}  {feed.url}  ({state})")
        if feed.last_error:
            typer.secho(f"{'':14}failures in a row: {feed.failures}; the last: {feed.last_error}", fg="yellow")
    if not listed.sources:
        typer.echo("No direct subscriptions. Add one with `signaldesk sources add URL`.")


@commands.command()
def remove(name: Annotated[str, typer.Argument(help="Its id, address or title.")], as_json: AsJson = False) -> None:
    """Unsubscribe. What was delivered stays remembered."""
    with open_app(as_json) as app:
        from signaldesk.reader.sources import subscriptions

        show(subscriptions.remove(app.db, name), as_json, lambda feed: typer.echo(f"Unsubscribed from {feed.title}."))


@commands.command("import")
def import_opml(file: Annotated[str, typer.Argument(help="An OPML file.")], as_json: AsJson = False) -> None:
    """Subscribe to every feed of an OPML file."""
    with open_app(as_json) as app:
        from signaldesk.reader.sources import subscriptions

        imported = subscriptions.import_opml(app.db, app.home.find(file))
        show(
            imported,
            as_json,
            lambda done: typer.echo(f"Added {done.added}; already subscribed to {done.already_subscribed}."),
        )


@commands.command()
def export(
    file: Annotated[Path | None, typer.Argument(help="A new file. Default: standard output.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write the subscriptions as OPML."""
    with open_app() as app:
        from signaldesk.core.errors import InputError
        from signaldesk.core.files import write_atomically
        from signaldesk.reader.sources import subscriptions

        document = subscriptions.export_opml(app.db)
        if file is None:
            typer.echo(document, nl=False)
        elif file.exists() and not force:
            raise InputError(f"{file} exists. Add --force to replace it.")
        else:
            write_atomically(file, document)
            typer.echo(f"Wrote {file}.")
