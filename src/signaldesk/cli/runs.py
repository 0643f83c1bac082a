"""`run`, `runs …` and `worker`."""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.options import Context, IncludeRead, Limit, MaxRetries, Prompt, Rules, Timeout
from signaldesk.cli.shell import AsJson, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.app import App
    from signaldesk.core.jobs import Placement

commands = group("List, show, resume and cancel runs.")
RunId = Annotated[str, typer.Argument(help="As `runs list` shows it.")]
Feeds = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATH_OR_URL", help="A feed or an OPML list to read instead of the configured sources. Repeatable."
    ),
]
_EXIT_CODES = {"success": 0, "partial": 3}


class StatusChoice(StrEnum):
    RUNNING = "running"
    SUCCESS = "success"
    PARTIAL = "partial"
    FAILED = "failed"


def run(
    limit: Limit = 100,
    mark_read: Annotated[bool, typer.Option("--mark-read", help="Consume the items. Without it, a preview.")] = False,
    include_read: IncludeRead = False,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Only items this recent: 24h, 3d, 2026-03-25.")
    ] = None,
    folder: Annotated[str | None, typer.Option(metavar="NAME", help="Only the feeds of this folder.")] = None,
    feeds: Feeds = None,
    context: Context = None,
    rules: Rules = None,
    prompt: Prompt = None,
    timeout: Timeout = 60,
    max_retries: MaxRetries = 2,
    debug_artifacts: Annotated[bool, typer.Option("--debug-artifacts", help="Write each item's every step.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a digest: fetch, extract, summarise, filter and rank."""
    with open_app(as_json) as app:
        from signaldesk.core.errors import validated
        from signaldesk.reader.runs import start
        from signaldesk.reader.runs.models import RunOptions

        options = validated(
            RunOptions,
            {
                "limit": limit,
                "mark_read": mark_read,
                "include_read": include_read,
                "debug_artifacts": debug_artifacts,
                "timeout_seconds": timeout,
                "max_retries": max_retries,
                "since": since,
                "folder": folder,
            },
        )
        settings = app.settings()
        inputs = start.prepare(
            app.db,
            app.home,
            settings,
            options,
            feeds=feeds or (),
            context=app.home.find_any(context),
            rules=app.home.find_any(rules),
            prompt=app.home.find_any(prompt),
        )
        run_here(app, lambda placement: start.create(app.db, app.home, settings, inputs, placement), as_json)


def run_here(app: "App", place: "Callable[[Placement], str]", as_json: bool, *, throwaway: bool = False) -> None:
    """Run a job in this process, show its result and exit with its code."""
    import sys

    from signaldesk.cli import digest_view, progress
    from signaldesk.worker.foreground import run_job

    shown = not as_json and (throwaway or sys.stderr.isatty())
    run_id = run_job(app, place, lambda run_id: progress.bar(app, run_id, shown=shown))
    status = app.runs.status(run_id)
    show(status, as_json, lambda status: digest_view.print_run(app, status, throwaway=throwaway))
    raise typer.Exit(_EXIT_CODES.get(status.status, 1))


def worker(until_input_closes: Annotated[bool, typer.Option("--until-input-closes", hidden=True)] = False) -> None:
    """Keep the schedule, run queued jobs and send what waits, until stopped. MCP servers otherwise start their own."""
    with open_app() as app:
        from signaldesk.worker.loop import work
        from signaldesk.worker.stopping import end_of_input

        if not until_input_closes:
            announce_schedule(app)
            typer.echo(f"Working for {app.home.root}. Ctrl+C stops.", err=True)
        work(app, self_started=False, until=end_of_input() if until_input_closes else None)


def announce_schedule(app: "App") -> None:
    """A bad one is refused here, while somebody is watching."""
    from signaldesk.worker.schedule import checked

    if when := checked(app):
        typer.echo(f"Schedule: {when}", err=True)


@commands.command("list")
def list_runs(
    status: Annotated[StatusChoice | None, typer.Option(case_sensitive=False)] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000)] = 20,
    as_json: AsJson = False,
) -> None:
    """The latest runs, newest first."""
    with open_app(as_json) as app:
        from signaldesk.cli import digest_view

        show(app.runs.latest(status.value if status else None, limit), as_json, digest_view.print_list)


@commands.command("show")
def show_run(run_id: RunId, as_json: AsJson = False) -> None:
    """A run's status and its digest."""
    with open_app(as_json) as app:
        from signaldesk.cli import digest_view

        show(app.runs.status(run_id), as_json, lambda status: digest_view.print_run(app, status))


@commands.command()
def resume(run_id: RunId, as_json: AsJson = False) -> None:
    """Finish a failed or partial run. Finished work is not paid for again."""
    with open_app(as_json) as app:
        run_here(app, lambda placement: app.runs.resume(run_id, placement), as_json)


@commands.command()
def cancel(run_id: RunId, as_json: AsJson = False) -> None:
    """Stop a run, in whichever process it is. It can be resumed."""
    with open_app(as_json) as app:
        show(
            app.runs.cancel(run_id),
            as_json,
            lambda status: typer.echo(f"Run {status.run_id}: {status.status}. {status.recovery.reason}"),
        )
