"""`terms …`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.options import Day, Output
from signaldesk.cli.shell import AsJson, WithLists, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.terms.apply import Applied, Change
    from signaldesk.terms.review import Bundled, Suggested

commands = group("Keywords: count them, review them, and turn them into interests, aliases and stop words.")
_FLAGS = {
    "interest_keyword_suggestions": "--accept-interest",
    "watch_terms": "--accept-watch",
    "alias_suggestions": "--accept-alias",
    "stopword_suggestions": "--accept-stopword",
}


@commands.command()
def index(
    payload: Annotated[str, typer.Option("--input", metavar="FILE", help="A delivery payload.")],
    day: Day = None,
    as_json: AsJson = False,
) -> None:
    """Count a payload's keywords. A run does this itself, and no article counts twice."""
    with open_app(as_json) as app:
        done = app.terms.index(app.home.find(payload), day)
        counts = f"{done.date}: {done.new_articles} of {done.articles} articles were new."
        show(done, as_json, lambda _: typer.echo(f"{counts}\nThe counts are in {Path(done.stats_path).parent}"))


@commands.command()
def bundle(
    days: Annotated[int, typer.Option(min=1, max=36500, help="Ending on the latest day that has counts.")] = 7,
    top: Annotated[int, typer.Option(min=1, max=5000, help="How many of the commonest terms.")] = 50,
    output: Output = None,
    as_json: AsJson = False,
) -> None:
    """Gather recent counts and the term settings, for a review."""
    with open_app(as_json) as app:
        show(app.terms.bundle(days, top, output), as_json, _print_bundle)


def _print_bundle(made: "Bundled") -> None:
    span = made.window
    found = f"{len(made.terms)} terms from {span.articles} articles, {span.first_day} to {span.last_day}."
    typer.echo(f"{found if made.terms else 'No keywords are counted yet; each run adds its own.'}\nWrote {made.path}")


@commands.command()
def suggest(
    source: Annotated[str | None, typer.Option("--bundle", metavar="FILE", help="Default: the latest.")] = None,
    emit_markdown: Annotated[bool, typer.Option("--emit-markdown", help="Also write them as Markdown.")] = False,
    output: Output = None,
    as_json: AsJson = False,
) -> None:
    """Suggest interests, terms to watch, aliases and stop words, by fixed rules."""
    with open_app(as_json) as app:
        show(
            app.terms.suggest(app.home.find_any(source), output, emit_markdown=emit_markdown),
            as_json,
            _print_suggestions,
        )


def _print_suggestions(made: "Suggested") -> None:
    for name, listed in made.lists().items():
        typer.echo(f"{_FLAGS[name]}{'' if listed else ': no suggestions'}")
        for entry in listed:
            target = getattr(entry, "canonical", None)
            typer.echo(f"  {entry.term}{f' -> {target}' if target else ''}  ({entry.reason})")
    for path in filter(None, (made.path, made.markdown_path)):
        typer.echo(f"Wrote {path}")


@commands.command(cls=WithLists)
def apply(
    source: Annotated[str | None, typer.Option("--suggestions", metavar="FILE", help="Default: the latest.")] = None,
    accept_interest: Annotated[list[str] | None, typer.Option(metavar="TERM…", help="Keep articles on these.")] = None,
    accept_watch: Annotated[list[str] | None, typer.Option(metavar="TERM…", help="Label articles on these.")] = None,
    accept_alias: Annotated[
        list[str] | None, typer.Option(metavar="TERM…", help="Suggested aliases, or your own as ALIAS=NAME.")
    ] = None,
    accept_stopword: Annotated[list[str] | None, typer.Option(metavar="TERM…", help="Ignore these.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the diff, and change nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the accepted suggestions into the config files, all or none."""
    with open_app(as_json) as app:
        from signaldesk.terms.apply import Accepted

        accepted = Accepted(accept_alias or (), accept_stopword or (), accept_interest or (), accept_watch or ())
        show(app.terms.apply(app.home.find_any(source), accepted, dry_run=dry_run), as_json, _print_applied)


def _print_applied(done: "Applied") -> None:
    def named(changes: "list[Change]") -> str:
        return ", ".join(f"{change.term} ({change.kind})" for change in changes)

    typer.echo(done.diff, nl=False)
    if done.already_there:
        typer.echo(f"Already there: {named(done.already_there)}")
    if done.changes:
        typer.echo(
            f"{'A dry run, so nothing was written. Would add' if done.dry_run else 'Added'}: {named(done.changes)}"
        )
