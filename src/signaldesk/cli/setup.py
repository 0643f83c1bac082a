"""`demo`, `init` and `doctor`."""

import json
from typing import TYPE_CHECKING

import typer

from signaldesk.cli.runs import Feeds, run_here
from signaldesk.cli.shell import AsJson, open_app, show

if TYPE_CHECKING:
    from signaldesk.setup.doctor import Diagnosis
    from signaldesk.setup.init import Initialised

_MARKS = {"ok": ("ok", "green"), "skipped": ("--", None), "warning": ("warn", "yellow"), "failed": ("FAIL", "red")}


def demo(feeds: Feeds = None, as_json: AsJson = False) -> None:
    """Try a run on sample feeds. It uses a throw-away home and no model."""
    with open_app(as_json) as own:
        from signaldesk.reader.runs import start
        from signaldesk.setup.demo import throwaway

        with throwaway(own, feeds or ()) as (app, inputs):
            run_here(
                app,
                lambda placement: start.create(app.db, app.home, app.settings(), inputs, placement),
                as_json,
                throwaway=True,
            )


def init(as_json: AsJson = False) -> None:
    """Write an editable home, and print how to register the MCP server. No file is overwritten."""
    with open_app(as_json) as app:
        from signaldesk.setup.init import initialise

        show(initialise(app), as_json, _print_initialised)


def _print_initialised(done: "Initialised") -> None:
    typer.echo(f"Home: {done.home}")
    for name in done.written + done.kept:
        typer.echo(f"  {'wrote' if name in done.written else 'kept '} {name}")
    typer.echo(
        "\nNext:\n"
        "  1. In .env, name a model and your FreshRSS, or subscribe: signaldesk sources add URL\n"
        "  2. In configs/filter_context.personal.json, list your interests.\n"
        "  3. signaldesk doctor, then signaldesk run\n"
        "\nTo register the MCP server with OpenClaw, merge this into ~/.openclaw/openclaw.json.\n"
        'Most other clients take the "signaldesk" entry under "mcpServers".\n'
    )
    typer.echo(json.dumps(done.registration, indent=2))


def doctor(as_json: AsJson = False) -> None:
    """Try each configured service, and say how to mend what fails."""
    with open_app(as_json) as app:
        import asyncio

        from signaldesk.setup.doctor import diagnose

        diagnosis = asyncio.run(diagnose(app))
        show(diagnosis, as_json, _print_diagnosis)
        raise typer.Exit(0 if diagnosis.ok else 1)


def _print_diagnosis(diagnosis: "Diagnosis") -> None:
    for check in diagnosis.checks:
        mark, colour = _MARKS[check.status]
        detail = check.detail.replace("\n", "\n" + " " * 16)
        typer.echo(f"{typer.style(f'{mark:<5}', fg=colour)} {check.name:<9} {detail}")
