"""`office people`, `office bind`, `office confirm` and `office cancel`"""

from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.shell import AsJson, open_app, show

if TYPE_CHECKING:
    from signaldesk.office.world.binding import Sender

Proposal = Annotated[int, typer.Argument(min=1, max=999_999_999, help="The proposal's number.")]


def people(limit: Annotated[int, typer.Option(min=1, max=1000)] = 50, as_json: AsJson = False) -> None:
    """List who has written to the Feishu bot or been mentioned, the latest first."""
    with open_app(as_json) as app:
        from signaldesk.core.paging import Paging
        from signaldesk.office.world.binding import senders

        with app.db.reading() as conn:
            page = senders(conn, Paging(limit=limit))
        show(page, as_json, lambda page: typer.echo("\n".join(map(_line, page.items)) or "Nobody has written yet."))


def bind(
    person: Annotated[str, typer.Argument(help="An id from `office people`.")],
    member: Annotated[str | None, typer.Argument(help="Added if new. Default: their name on Feishu.")] = None,
    approver: Annotated[bool | None, typer.Option("--approver/--no-approver")] = None,
    as_json: AsJson = False,
) -> None:
    """Say which member a Feishu user is, and whether they approve proposals."""
    with open_app(as_json) as app:
        from signaldesk.core.errors import validated
        from signaldesk.office.world import binding

        with app.db.writing(durable=True) as conn:
            bound = binding.bind(conn, person, validated(binding.Binding, {"member": member, "approver": approver}))
        show(bound, as_json, lambda sender: typer.echo(_line(sender)))


def confirm(proposal: Proposal, as_json: AsJson = False) -> None:
    """Confirm a proposal as the operator. Its chat is told."""
    _decide(f"confirm #{proposal}", as_json)


def cancel(proposal: Proposal, as_json: AsJson = False) -> None:
    """Cancel a proposal as the operator. Its chat is told."""
    _decide(f"cancel #{proposal}", as_json)


def _decide(text: str, as_json: bool) -> None:
    with open_app(as_json) as app:
        import asyncio

        from signaldesk.chat.models import Answer, from_operator
        from signaldesk.worker.reception import Reception

        async def ask() -> Answer:
            async with Reception(app) as reception:
                return await reception.ask(from_operator(text), float("inf"))

        show(answer := asyncio.run(ask()), as_json, lambda answer: typer.echo(answer.reply))
        raise typer.Exit(answer.status != "completed")


def _line(sender: "Sender") -> str:
    role = f"is {sender.member}" if sender.member else "not bound"
    last = sender.last_chat and f"in {sender.last_chat.removeprefix('feishu:')}: {sender.last_text}"
    parts = sender.id.removeprefix("feishu:"), sender.name, role, sender.is_approver and "approver", last
    return "  ".join(part for part in parts if part)
