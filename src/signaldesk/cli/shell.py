"""What all commands share: the app, errors and their exit codes, and `--json`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

if TYPE_CHECKING:
    from pydantic import BaseModel

    from signaldesk.app import App

M = TypeVar("M", bound="BaseModel")
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]


class WithLists(TyperCommand):
    """A command whose list options take every word up to the next option: `--ids 1 2` as `--ids 1 --ids 2`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        lists = {name for parameter in self.params if parameter.multiple for name in parameter.opts}
        spelt_out: list[str] = []
        current = None
        for word in args:
            if word.startswith("-"):
                current = name if (name := word.partition("=")[0]) in lists else None
            elif current and spelt_out[-1] != current:
                spelt_out.append(current)
            spelt_out.append(word)
        return super().parse_args(ctx, spelt_out)


def group(help_text: str) -> typer.Typer:
    return typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


@contextmanager
def open_app(as_json: bool = False, *, prunes: bool = True) -> Iterator["App"]:
    """Pruning follows the command's output, for homes that no server or worker looks after."""
    from signaldesk.app import App
    from signaldesk.core.errors import SignaldeskError, explain

    with App() as app:
        try:
            yield app
        except typer.Exit as ended:
            if prunes and ended.exit_code in (0, 3):
                app.prune_if_due()
            raise
        except BrokenPipeError:
            raise
        except Exception as error:
            message = explain(error)
            typer.secho(f"Error: {message}", fg="red", err=True)
            if as_json:
                _print_json({"error": message})
            raise typer.Exit(error.exit_code if isinstance(error, SignaldeskError) else 1) from None
        if prunes:
            app.prune_if_due()


def show(result: M, as_json: bool, render: Callable[[M], None]) -> None:
    if as_json:
        _print_json(result.model_dump(mode="json"))
    else:
        render(result)


def _print_json(value: object) -> None:
    # Escaped unless the stream is UTF-8: that way any code page carries it whole.
    typer.echo(json.dumps(value, indent=2, ensure_ascii=sys.stdout.encoding.lower() not in ("utf-8", "utf8")))
