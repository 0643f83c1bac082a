"""`rules …`"""

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from signaldesk.cli.options import Context
from signaldesk.cli.shell import AsJson, group, open_app, show

if TYPE_CHECKING:
    from signaldesk.reader.filtering import CheckedRules
    from signaldesk.reader.runs.replay import Replay

commands = group("The rules that keep and drop articles.")
_File = Annotated[str | None, typer.Argument(help="Default: the rules that a run would use.")]
_Rules = Annotated[str | None, typer.Option(metavar="FILE", help="The same, spelt as for `run`.")]


@commands.command()
def check(
    file: _File = None,
    rules: _Rules = None,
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


@commands.command()
def test(
    file: _File = None,
    rules: _Rules = None,
    context: Context = None,
    days: Annotated[int | None, typer.Option(metavar="N", help="The runs of the last N days. Default: 7.")] = None,
    run: Annotated[str | None, typer.Option(metavar="ID", help="One run instead.")] = None,
    as_json: AsJson = False,
) -> None:
    """Replay rules over stored runs and list the decisions that would change. No model is called."""
    with open_app(as_json) as app:
        from signaldesk.reader.runs.replay import replay

        result = replay(
            app.db,
            app.home,
            app.settings().signaldesk_language,
            rules=app.home.find_any(file or rules),
            context=app.home.find_any(context),
            days=days,
            run_id=run,
        )
        show(result, as_json, _print_replay)


def _print_replay(result: "Replay") -> None:
    if not result.items:
        typer.echo("There are no decided items to replay. Try more --days, or make a preview with `signaldesk run`.")
        return
    alike = defaultdict(list)
    for change in result.changes:
        sides = (f"{side.decision} ({', '.join(side.rules) or side.reason})" for side in (change.before, change.after))
        alike[" -> ".join(sides)].append(f"  {change.title}  [{change.source_name}] {change.url}")
    for heading, lines in sorted(alike.items()):
        typer.secho(f"{heading}: {len(lines)}", bold=True)
        typer.echo("\n".join(lines) + "\n")
    if idle := [rule_id for rule_id, count in result.matches.items() if not count]:
        typer.echo(f"Matched nothing: {', '.join(idle)}")
    unknown = sum(change.after.decision == "unknown" for change in result.changes)
    typer.echo(
        f"{len(result.changes) - unknown} of {result.items} decisions in {result.runs} runs would change."
        + (f" {unknown} more might, once summarised." if unknown else "")
    )
