"""`digest …`"""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.options import Day, SaveAs
from signaldesk.cli.shell import AsJson, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.digest.results import Judged, Picked, Published

commands = group("Show and publish the digest, and pick from it.")
Edition = Annotated[int | None, typer.Option("--edition", metavar="ID", min=1, max=2**31 - 1, help="By its id.")]
Numbers = Annotated[list[str], typer.Argument(metavar="NUMBER…", help="As the edition shows them: 1 3, or 2-4.")]
_BY_SUFFIX = {".html": "html", ".htm": "html", ".xml": "atom", ".atom": "atom", ".json": "json"}


class FormChoice(StrEnum):
    INTERNAL = "internal"
    PUBLIC = "public"


class FormatChoice(StrEnum):
    MARKDOWN = "markdown"
    HTML = "html"
    ATOM = "atom"
    JSON = "json"


@commands.command("show")
def show_digest(
    run: Annotated[
        str | None, typer.Option("--run", "--run-id", metavar="RUN_ID", help="A run's, also a preview's.")
    ] = None,
    edition: Edition = None,
    day: Day = None,
    upcoming: Annotated[bool, typer.Option("--next", help="What `publish` would freeze now.")] = False,
    form: Annotated[FormChoice, typer.Option(case_sensitive=False)] = FormChoice.INTERNAL,
    format: Annotated[
        FormatChoice | None, typer.Option(case_sensitive=False, help="Default: by --output's ending, else markdown.")
    ] = None,
    output: SaveAs = None,
    as_json: AsJson = False,
) -> None:
    """The latest edition, or another."""
    with open_app(as_json) as app:
        from signaldesk.core.errors import validated
        from signaldesk.core.files import to_json, write_atomically
        from signaldesk.digest.results import Which

        which = validated(Which, {"edition_id": edition, "date": day, "next": upcoming, "run_id": run})
        format = format or FormatChoice(_BY_SUFFIX.get(output.suffix.lower() if output else "", "markdown"))
        shown = app.digest.show(which, form.value, format.value)
        document = to_json(shown.edition) if shown.content is None else shown.content.encode()
        if output:
            write_atomically(output, document)
        if as_json or not output:
            # The other formats declare UTF-8, so a pipe's code page must not touch them.
            show(shown, as_json, lambda _: typer.echo(shown.content if format == "markdown" else document, nl=False))
        if shown.notice and not as_json:
            typer.secho(shown.notice, dim=True, err=True)


@commands.command()
def publish(
    approve: Annotated[bool, typer.Option("--approve", help="Also send it where a person must agree first.")] = False,
    edition: Edition = None,
    as_json: AsJson = False,
) -> None:
    """Freeze what has been consumed since the last edition, and send it. Nothing is sent twice.

    With nothing new, or with --edition, it only finishes that edition's sends.
    """
    with open_app(as_json) as app:
        from signaldesk.worker.foreground import deliver

        digest = app.digest
        queued = digest.publish(approve=approve, edition_id=edition)
        deliver(app, queued.send_ids)
        show(result := digest.with_outcomes(queued), as_json, _print_published)
        arrived = [delivery.status == "sent" for delivery in result.deliveries]
        raise typer.Exit(1 if arrived and not any(arrived) else 3 if result.warnings or not all(arrived) else 0)


@commands.command()
def pick(numbers: Numbers, edition: Edition = None, day: Day = None, as_json: AsJson = False) -> None:
    """Write a knowledge note on each story, upload it if IMA is configured, and rank its like higher."""
    with open_app(as_json) as app:
        from signaldesk.worker.foreground import run_job

        result = app.picks.outcome(run_job(app, lambda placement: app.picks.start(numbers, edition, day, placement)))
        show(result, as_json, _print_picked)
        whole = all(one.note_path and (not one.upload or one.upload.status == "sent") for one in result.stories)
        raise typer.Exit(0 if whole else 3 if any(one.note_path for one in result.stories) else 1)


@commands.command()
def dismiss(
    numbers: Numbers,
    edition: Edition = None,
    day: Day = None,
    undo: Annotated[bool, typer.Option("--undo", help="Forget the dismissal, or the pick. Notes stay.")] = False,
    as_json: AsJson = False,
) -> None:
    """Rank the like of these stories lower. No rule is overridden."""

    def render(result: "Judged") -> None:
        for story in result.stories:
            typer.echo(f"{'Forgot' if undo else 'Dismissed'} {story.number} of {result.date}: {story.title}")

    with open_app(as_json) as app:
        show(app.picks.dismiss(numbers, edition, day, undo=undo), as_json, render)


def _print_published(result: "Published") -> None:
    about = f"{result.edition_id} of {result.date}: {result.kept} kept, {result.review} to review."
    if result.edition_id is None:
        typer.echo("There is nothing to publish. `signaldesk run --mark-read` consumes the items for an edition.")
    else:
        typer.echo(f"Froze edition {about}" if result.is_new else f"No new edition. Edition {about}")
    for delivery in result.deliveries:
        which = "" if delivery.edition_id == result.edition_id else f", edition {delivery.edition_id}"
        typer.echo(
            f"  {delivery.status:<9}{delivery.destination}{which}{f': {delivery.error}' if delivery.error else ''}"
        )
    for path in result.files:
        typer.echo(f"  {'file':<9}{path}")
    for line in (*_advice(result), *result.warnings):
        typer.secho(line, fg="yellow", err=True)


def _advice(result: "Published") -> list[str]:
    statuses = {delivery.status for delivery in result.deliveries}
    advice = {
        "Once the cause is mended, publish again.": "failed" in statuses,
        "Look whether it arrived; if not, `signaldesk outbox list` and `retry` send it again.": "unknown" in statuses,
        "A worker, or `signaldesk outbox drain`, goes on trying.": statuses - {"sent", "failed", "unknown"},
        f"The first edition leaves out {result.runs_left_out} older runs; `digest show --run` has them.": (
            result.runs_left_out
        ),
        f"Failing sources: {result.sources_failed}.": result.sources_failed,
    }
    return [
        *(
            f"Edition {one} waits for approval ({', '.join(result.needs_approval)}): "
            f"signaldesk digest publish --approve --edition {one}"
            for one in result.awaiting_approval
        ),
        *(
            f"Edition {one} has not reached everyone: signaldesk digest publish --edition {one}"
            for one in result.unsent
        ),
        *(line for line, applies in advice.items() if applies),
        *(f"  {source.name}: {source.error}" for source in result.failing_sources),
    ]


def _print_picked(result: "Picked") -> None:
    from signaldesk.core.text import printable

    for story in result.stories:
        upload = f"  (IMA: {story.upload.status})" if story.upload else ""
        typer.echo(f"{story.number:>3}. {story.title}")
        typer.secho(
            f"     {story.note_path or printable(story.error or '')}{upload}", fg="red" if story.error else None
        )
    for warning in result.warnings:
        typer.secho(printable(warning), fg="yellow", err=True)
    if any(story.model == "extractive" for story in result.stories):
        typer.echo("No model is configured, so the notes hold the articles' own sentences.", err=True)
    if result.status == "failed":
        typer.echo("Once the cause is mended, pick them again. Nothing is paid for twice.", err=True)
