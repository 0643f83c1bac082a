"""`serve`, `chat` and `office …`"""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli import people, sheets
from signaldesk.cli.shell import AsJson, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.chat.models import Answer
    from signaldesk.office.replay import Replayed

commands = group("The office's team, projects and budgets, and how well it reads messages.")
commands.command("import")(sheets.import_world)
commands.command("export")(sheets.export_world)
for command in (people.people, people.bind, people.confirm, people.cancel):
    commands.command()(command)


def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 opens it to the network.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8790,
) -> None:
    """Serve the console, the HTTP API and MCP, keep the Feishu bot connected, and run a worker."""
    with open_app() as app:
        from signaldesk.cli.runs import announce_schedule
        from signaldesk.web import server

        announce_schedule(app)
        token = "SIGNALDESK_TOKEN" if app.settings().signaldesk_token else f"in {app.home.token}"
        server.serve(app, host, port, lambda address: typer.echo(f"Serving on {address} (the token is {token})."))


def chat(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[MESSAGE]", help="Default: one a line of input.")
    ] = None,
    chat_id: Annotated[str, typer.Option("--chat", "--chat-id")] = "terminal",
    sender_id: Annotated[str, typer.Option("--sender", "--sender-id", help="A member's name or id.")] = "me",
    overheard: Annotated[bool, typer.Option("--overheard", help="As group chat that is not addressed to it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Talk to the office."""
    with open_app(as_json) as app:
        import asyncio

        from signaldesk.chat.models import Message
        from signaldesk.core.errors import InputError, validated
        from signaldesk.core.files import MAX_BYTES
        from signaldesk.core.text import decode
        from signaldesk.worker.reception import Reception

        def message(text: str) -> Message:
            fields = {"channel": "cli", "chat_id": chat_id, "sender_id": sender_id, "addressed": not overheard}
            return validated(Message, {**fields, "text": text})

        async def say(said: Message) -> "Answer":
            async with Reception(app) as reception:
                answer = await reception.ask(said, float("inf"))
                show(answer, as_json, _print_answer)
                return answer

        if words or not sys.stdin.isatty():
            if len(piped := b"" if words else sys.stdin.buffer.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise InputError("The input is larger than the limit of 15 MiB.")
            texts = [" ".join(words)] if words else filter(str.strip, decode(piped).splitlines())
            # All are checked before the first is said, so that the mended input can be given again whole.
            answers = [asyncio.run(say(said)) for said in list(map(message, texts))]
            raise typer.Exit(any(answer.status == "failed" for answer in answers))
        typer.echo("Say `help` for examples. An empty line ends the chat.", err=True)
        while text := _prompt():
            asyncio.run(say(message(text)))


def _prompt() -> str:
    try:
        return input("> ").strip()
    except (EOFError, KeyboardInterrupt):
        return ""


def _print_answer(answer: "Answer") -> None:
    from signaldesk.core.text import printable

    for text in filter(None, (*answer.notices, answer.reply)):
        typer.echo(printable(text))


@commands.command()
def replay(
    file: Annotated[str, typer.Argument(help='JSON lines: {"text", "mentioned", "intent", "chat_id", "sender_id"}.')],
    with_model: Annotated[
        bool, typer.Option("--with-model", help="Use the configured models, and pay for them.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run labelled or recorded messages through the kernel, changing nothing, and score how it read them."""
    with open_app(as_json) as app:
        import asyncio

        from signaldesk.worker.rehearsal import rehearse

        result = asyncio.run(rehearse(app, app.home.find(file), with_model=with_model))
        show(result, as_json, _print_replayed)
        raise typer.Exit(bool(result.inconsistencies))


def _print_replayed(result: "Replayed") -> None:
    from signaldesk.core.text import one_line

    intents = sorted({*result.confusion, *(name for row in result.confusion.values() for name in row)})
    if result.accuracy is not None:
        typer.echo(f"{'label / read as':26}" + "".join(f"{number:>5}" for number in range(1, len(intents) + 1)))
        for number, label in enumerate(intents, 1):
            counts = result.confusion.get(label, {})
            typer.echo(f"{number:>2} {label:23}" + "".join(f"{counts.get(name, '.'):>5}" for name in intents))
        for miss in result.misses:
            typer.echo(f"{miss.label} read as {miss.read_as}: {one_line(miss.text, 80)}")
        typer.echo(f"Right: {result.labelled - len(result.misses)} of {result.labelled} ({result.accuracy:.1%}).")
        typer.echo(f"Of those, asked back instead of done: {result.asked_back}.")
        typer.echo(f"Questions and small talk acted on: {len(result.wrongly_acted)}.")
    typer.echo(f"Receipts consistent: {result.receipts_consistent} of {result.messages}.")
    for fault in result.inconsistencies:
        typer.echo(one_line(fault, 200))
