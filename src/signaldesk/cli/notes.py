"""`notes …`"""

from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.options import OutputDir
from signaldesk.cli.shell import AsJson, WithLists, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.app import App
    from signaldesk.core.jobs import Placement
    from signaldesk.notes.models import JobResult

commands = group("Knowledge notes: a model reads a whole article and writes what to keep of it.")
JobId = Annotated[str, typer.Argument(help="As `notes write` printed it.")]


@commands.command(cls=WithLists)
def write(
    extracted: Annotated[str, typer.Option(metavar="FILE", help="An extracted file: one article, or a batch.")],
    ids: Annotated[list[str] | None, typer.Option(metavar="ID…", help="Which articles of a batch.")] = None,
    output_dir: OutputDir = None,
    upload: Annotated[bool, typer.Option("--upload", help="Also upload to IMA, which cannot delete.")] = False,
    timeout: Annotated[float, typer.Option(min=0.001, max=3600, help="Seconds for each model call.")] = 120,
    as_json: AsJson = False,
) -> None:
    """Write a note on each article named, by default in single_summaries beside the extracted file."""
    with open_app(as_json) as app:
        from signaldesk.notes.choice import Override
        from signaldesk.notes.jobs import start

        settings, source = app.settings(), app.home.find(extracted)
        prepared = start.prepare(
            app.home,
            settings,
            source,
            ids or (),
            output_dir or start.default_folder(source),
            upload=upload,
            timeout=timeout,
            override=Override(),
        )
        _run(app, lambda placement: start.create(app.db, app.home, settings, prepared, placement), as_json)


@commands.command("show")
def show_job(job_id: JobId, as_json: AsJson = False) -> None:
    """A job's notes, and the present state of their uploads."""
    with open_app(as_json) as app:
        show(app.note_jobs.so_far(job_id), as_json, _print)


@commands.command()
def resume(job_id: JobId, as_json: AsJson = False) -> None:
    """Finish a failed job. Finished work is not paid for again."""
    with open_app(as_json) as app:
        _run(app, lambda placement: app.note_jobs.resume(job_id, placement), as_json)


def _run(app: "App", place: "Callable[[Placement], str]", as_json: bool) -> None:
    from signaldesk.worker.foreground import run_job

    def announce(job_id: str) -> "nullcontext[None]":
        typer.echo(f"Job {job_id} has started.", err=True)  # whoever kills it needs the id to resume
        return nullcontext()

    result = app.note_jobs.so_far(run_job(app, place, announce))
    show(result, as_json, _print)
    unsent = any(note.upload and note.upload.status != "sent" for note in result.notes)
    whole = result.status == "success" and not result.unmatched_ids and not unsent
    raise typer.Exit(0 if whole else 3 if result.notes else 1)


def _print(result: "JobResult") -> None:
    from signaldesk.core.text import printable

    typer.echo(f"Job {result.job_id}: {result.status}, {result.progress.done} of {result.progress.total} notes.")
    for note in result.notes:
        typer.echo(f"{note.path}{f'  (IMA: {note.upload.status})' if note.upload else ''}")
    for warning in result.warnings:
        typer.secho(printable(warning), fg="yellow", err=True)
    if result.error_summary:
        advice = f"Once that is mended: signaldesk notes resume {result.job_id}"
        typer.secho(f"Error: {printable(result.error_summary)}\n{advice}", fg="red", err=True)
