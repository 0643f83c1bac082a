"""The command line. Commands import what they use when they run, so that `--help` stays quick."""

import io
import sys

from signaldesk.core.startup import tune_interpreter


def _start() -> None:
    tune_interpreter()
    for stream in (sys.stdout, sys.stderr):
        # A Windows pipe is cp936 or cp1252, which lack most of what a title may hold.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def main() -> None:
    _start()
    from signaldesk.cli.commands import signaldesk

    signaldesk(prog_name="signaldesk")


def validate() -> None:
    _start()
    from signaldesk.cli.validator import program

    program(prog_name="validate-llm-result")
