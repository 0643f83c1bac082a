"""`search` and `knowledge …`"""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from signaldesk.cli.shell import AsJson, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.knowledge.models import Changes, Hits

commands = group("Your own documents in the search index.")


def search(
    query: Annotated[list[str], typer.Argument(help="Words or a whole question.")],
    limit: Annotated[int, typer.Option(help="How many documents to show.")] = 10,
    kind: Annotated[Literal["article", "note", "document"] | None, typer.Option(help="Only this kind.")] = None,
    as_json: AsJson = False,
) -> None:
    """Search runs' articles, notes, your own documents and the office's chats."""
    with open_app(as_json) as app:
        from signaldesk.knowledge import search, store

        with app.db.reading() as conn:
            hits = search.search(conn, " ".join(query), limit, kind, chats=True)
            empty = not hits.items and not store.count_passages(conn)
        show(hits, as_json, _print_hits)
        if empty:
            typer.echo(
                "The index is empty. `signaldesk run` adds the articles that it delivers, "
                "and `signaldesk knowledge add PATH` your own documents.",
                err=True,
            )


def _print_hits(hits: "Hits") -> None:
    from signaldesk.core.text import printable

    for number, hit in enumerate(hits.items, 1):
        typer.secho(printable(f"{number}. [{hit.kind}] {hit.title}"), bold=True)
        typer.echo(printable(f"   {hit.source}\n   {hit.snippet}\n"))
    if not hits.items:
        typer.echo("Nothing was found.")


@commands.command()
def add(
    paths: Annotated[list[str], typer.Argument(help="Markdown, text or HTML files, folders or wildcards.")],
    as_json: AsJson = False,
) -> None:
    """Index files. Add a folder again to pick up what has changed or gone."""
    with open_app(as_json) as app:
        from signaldesk.knowledge import folders

        changes = folders.add(app.db, app.home, paths)
        show(changes, as_json, _print_changes)
        if changes.skipped:
            raise typer.Exit(3 if changes.indexed or changes.unchanged else 2)


def _print_changes(changes: "Changes") -> None:
    from signaldesk.core.text import printable

    for fault in changes.skipped:
        typer.secho(f"Skipped: {printable(fault)}", fg="yellow", err=True)
    typer.echo(
        f"Indexed {changes.indexed}; unchanged {changes.unchanged}; "
        f"removed {changes.removed}; skipped {len(changes.skipped)}."
    )


@commands.command()
def remove(
    sources: Annotated[list[str], typer.Argument(help="Files, folders or articles' addresses.")],
    as_json: AsJson = False,
) -> None:
    """Take documents out of the index. The files stay."""
    with open_app(as_json) as app:
        from signaldesk.knowledge import folders

        show(folders.remove(app.db, app.home, sources), as_json, lambda done: typer.echo(f"Removed {done.removed}."))
