"""`demo`, `init` and `doctor`."""

import json
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.options import Folder
from signaldesk.cli.runs import Feeds, run_here
from signaldesk.cli.shell import AsJson, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.setup.agent_skills import Installed
    from signaldesk.setup.doctor import Diagnosis
    from signaldesk.setup.init import Initialised

skills = group("The skills that teach an agent to use Signaldesk.")
_SAMPLES = ("outputs/reference/", "outputs/freshrss/")
_MARKS = {"ok": ("ok", "green"), "skipped": ("--", None), "warning": ("warn", "yellow"), "failed": ("FAIL", "red")}


def demo(
    feeds: Feeds = None, as_json: AsJson = False, payload: Annotated[bool, typer.Option(hidden=True)] = False
) -> None:
    """Try a run on sample feeds. It uses a throw-away home and no model."""
    with open_app(as_json) as own:
        from signaldesk.reader.runs import start
        from signaldesk.setup.demo import throwaway
        from signaldesk.worker.foreground import run_job

        with throwaway(own, feeds or ()) as (app, inputs):
            place = partial(start.create, app.db, app.home, app.settings(), inputs)
            if payload:  # for the console
                typer.echo(app.runs.payload(run_job(app, place)).model_dump_json().encode())
            else:
                run_here(app, place, as_json, throwaway=True)


def init(
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="DIR", help="Bring over a reader folder's configs, prompts and term history."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write an editable home, and print how to register the MCP server. No file of yours is overwritten."""
    with open_app(as_json) as app:
        from signaldesk.setup.init import initialise

        done = initialise(app, app.home.find_any(source))
        show(done, as_json, _print_initialised)
        left_behind = done.brought_over.left_behind if done.brought_over else []
        for fault in left_behind:
            typer.secho(f"Not brought over: {fault}", fg="yellow", err=True)
        if done.brought_over and (unused := done.brought_over.unused_policy_keys):
            typer.secho(f"term_cleanup_policy.json has keys that mean nothing here: {', '.join(unused)}", err=True)
        raise typer.Exit(3 if left_behind else 0)


def _print_initialised(done: "Initialised") -> None:
    typer.echo(f"Home: {done.home}")
    copied = done.brought_over.files if done.brought_over else []
    for verb, names in (
        ("copied", copied),
        ("wrote", done.written),
        ("kept", [n for n in done.kept if n not in copied]),
    ):
        for name in names:
            if not name.startswith(_SAMPLES):
                typer.echo(f"  {verb:<7}{name}")
    if any(name.startswith(_SAMPLES) for name in done.written):
        typer.echo("  wrote  samples for `signaldesk step`, in outputs/")
    if done.brought_over:
        typer.echo(f"  copied {done.brought_over.term_days} days of keyword counts, but no settings or keys")
    typer.echo(
        "\nNext:\n"
        "  1. In .env, name a model and your FreshRSS, or subscribe: signaldesk sources add URL\n"
        "  2. In configs/filter_context.personal.json, list your interests.\n"
        "  3. signaldesk doctor, then signaldesk run\n"
        "\nTo register the MCP server with OpenClaw, merge this into ~/.openclaw/openclaw.json.\n"
        'Most other clients take the "signaldesk" entry under "mcpServers".\n'
    )
    typer.echo(json.dumps(done.registration, indent=2))


@skills.command()
def install(folder: Folder = None, as_json: AsJson = False) -> None:
    """Copy the skills to where OpenClaw finds them, or update them there. One that you have edited stays."""
    with open_app(as_json) as app:
        from signaldesk.setup import agent_skills
        from signaldesk.setup.init import registration

        done = agent_skills.install(folder)
        show(done, as_json, _print_installed)
        if not as_json:
            typer.echo("\nThe digest skill needs the MCP server. If openclaw.json lacks it, merge this in:\n")
            typer.echo(json.dumps(registration(app), indent=2))
        raise typer.Exit(3 if any(skill.outcome == "kept" for skill in done.skills) else 0)


def _print_installed(done: "Installed") -> None:
    for skill in done.skills:
        advice = "  (it differs from ours; to get ours, move it away)" if skill.outcome == "kept" else ""
        typer.echo(f"{skill.outcome:<10}{skill.path}{advice}")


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
        detail = check.detail.replace("\n", "\n" + " " * 17)
        typer.echo(f"{typer.style(f'{mark:<5}', fg=colour)} {check.name:<10} {detail}")
