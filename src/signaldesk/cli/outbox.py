"""`outbox …`"""

from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.shell import AsJson, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.app import App
    from signaldesk.outbox.models import Sends

commands = group("What was sent to outside services, and what is still to go.")


@commands.command("list")
def list_sends(
    unsent: Annotated[bool, typer.Option("--unsent", help="Only what has not arrived.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=100_000)] = 50,
    as_json: AsJson = False,
) -> None:
    """The latest sends, newest first."""
    with open_app(as_json) as app:
        from signaldesk.outbox import store

        with app.db.reading() as conn:
            show(store.latest(conn, limit, unsent=unsent), as_json, _print)


@commands.command()
def retry(
    send_id: Annotated[int, typer.Argument(max=2**31 - 1, help="As `outbox list` shows it.")], as_json: AsJson = False
) -> None:
    """Send again what failed, or what may not have arrived."""
    with open_app(as_json) as app:
        _send(app, send_id, as_json)


@commands.command()
def drain(as_json: AsJson = False) -> None:
    """Send whatever is due, as a worker does by itself. `retry` cuts a wait short."""
    with open_app(as_json) as app:
        _send(app, None, as_json)


def _send(app: "App", send_id: int | None, as_json: bool) -> None:
    from signaldesk.worker.foreground import send_now

    sends = send_now(app, send_id)
    show(sends, as_json, _print)
    arrived = [send.status == "sent" for send in sends.items]
    raise typer.Exit(0 if all(arrived) else 3 if any(arrived) else 1)


def _print(sends: "Sends") -> None:
    for send in sends.items:
        typer.echo(f"{send.id:>5}  {send.status:<9}{send.channel}  {send.subject}")
        if send.last_error:
            typer.echo(f"       Try {send.attempts}: {send.last_error}")
    if not sends.items:
        typer.echo("Nothing.")
