"""The tree of commands."""

from typing import Annotated

import typer

from signaldesk import __version__
from signaldesk.cli import digest, knowledge, notes, office, outbox, rules, runs, setup, sources, steps, storage, terms
from signaldesk.cli.shell import group

signaldesk = group("A daily digest from your feeds, and a project office for your chat. Models read; rules decide.")
signaldesk.command()(setup.demo)
signaldesk.command()(setup.init)
signaldesk.command()(setup.doctor)
signaldesk.command()(runs.run)
signaldesk.command()(runs.worker)
signaldesk.command()(knowledge.search)
signaldesk.command()(office.chat)
signaldesk.command()(office.serve)
signaldesk.command()(storage.backup)
signaldesk.command()(storage.restore)
signaldesk.command()(storage.prune)
signaldesk.add_typer(office.commands, name="office")
signaldesk.add_typer(digest.commands, name="digest")
signaldesk.add_typer(setup.skills, name="skills")
signaldesk.add_typer(runs.commands, name="runs")
signaldesk.add_typer(sources.commands, name="sources")
signaldesk.add_typer(rules.commands, name="rules")
signaldesk.add_typer(terms.commands, name="terms")
signaldesk.add_typer(notes.commands, name="notes")
signaldesk.add_typer(knowledge.commands, name="knowledge")
signaldesk.add_typer(outbox.commands, name="outbox")
signaldesk.add_typer(steps.commands, name="step")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(__version__)
        raise typer.Exit


@signaldesk.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass
