"""`validate-llm-result`"""

from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.shell import AsJson, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.reader.steps.validation import Validation

program = group("")


@program.command()
def validate(
    result: Annotated[str, typer.Argument(help="A summary file.")],
    extracted: Annotated[str | None, typer.Option(metavar="FILE", help="The article that it summarises.")] = None,
    item_id: Annotated[str | None, typer.Option("--id", metavar="ITEM_ID", help="Which article of a batch.")] = None,
    as_json: AsJson = False,
) -> None:
    """Name each fault of a summary by its field. Exits with 1 if there is one."""
    with open_app(as_json) as app:
        from signaldesk.core.files import read_json
        from signaldesk.reader.steps import inputs, validation

        data = read_json(app.home.find(result))
        about = {name: data.get(name) for name in ("url", "title")} if isinstance(data, dict) else {}
        article = inputs.article(app.home.find(extracted), item_id, **about).article if extracted else None
        checked = validation.validate(data, article)
        show(checked, as_json, _print)
        raise typer.Exit(0 if checked.valid else 1)


def _print(checked: "Validation") -> None:
    from signaldesk.core.text import printable

    for kind, findings in (("error", checked.errors), ("warning", checked.warnings)):
        for finding in findings:
            typer.echo(printable(f"{kind}: {finding.field}: {finding.message}"))
    typer.echo("The summary is valid." if checked.valid else "The summary is not valid.")
