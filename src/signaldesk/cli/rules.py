"""`rules …`"""

from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.options import Context
from signaldesk.cli.shell import AsJson, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.reader.filtering import CheckedRules

commands = group("The rules that keep and drop articles.")


@commands.command()
def check(
    file: Annotated[str | None, typer.Argument(help="Default: the rules that a run would use.")] = None,
    rules: Annotated[str | None, typer.Option(metavar="FILE", help="The same, spelt as for `run`.")] = None,
    context: Context = None,
    as_json: AsJson = False,
) -> None:
    """Name every fault of a rules file, or list its rules in the order they run."""
    with open_app(as_json) as app:
        from signaldesk.reader import filtering

        criteria = filtering.load_criteria(
            app.home,
            app.settings().signaldesk_language,
            context=app.home.find_any(context),
            rules=app.home.find_any(file or rules),
        )
        show(filtering.CheckedRules.of(criteria.rules), as_json, _print_rules)


def _print_rules(checked: "CheckedRules") -> None:
    for rule in checked.rules:
        stop = "  (then stop)" if rule.stop_on_match else ""
        typer.echo(f"{rule.action.priority:>5}  {rule.action.decision:<7}{rule.rule_id}{stop}")
    typer.echo(f"No faults. {len(checked.rules)} rules are enabled.")
