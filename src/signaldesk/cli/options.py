"""Options that several commands take."""

import os
import re
from datetime import date
from pathlib import Path
from typing import Annotated

import typer


def _year_first(text: str) -> date:
    """03/04/2026 is March to some and April to others."""
    parts = re.fullmatch(r"(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d\d)(\d\d))", text.strip())
    try:
        return date(*map(int, filter(None, parts.groups() if parts else ("0", "0", "0"))))
    except ValueError:
        raise typer.BadParameter("give a date, year first, such as 2026-03-25") from None


def _place(text: str) -> Path:
    return Path(os.path.expanduser(text))  # cmd.exe leaves ~ to the program


def _file(text: str) -> Path:
    if (path := _place(text)).is_dir():
        raise typer.BadParameter(f"{text} is a folder; name a file")
    return path


Day = Annotated[date | None, typer.Option("--date", parser=_year_first, metavar="DATE", help="Such as 2026-03-25.")]
Limit = Annotated[int, typer.Option(help="The most items to fetch, newest first, shared among feeds.")]
IncludeRead = Annotated[bool, typer.Option("--include-read", help="Also take read and delivered items.")]
Context = Annotated[str | None, typer.Option(metavar="FILE", help="Interests to use instead of the saved ones.")]
Rules = Annotated[str | None, typer.Option(metavar="FILE", help="Rules to use instead of the saved ones.")]
Prompt = Annotated[str | None, typer.Option(metavar="FILE", help="A prompt to use instead of the saved one.")]
Timeout = Annotated[float, typer.Option("--timeout", "--timeout-seconds", help="Seconds for each outside call.")]
MaxRetries = Annotated[int, typer.Option(help="Further tries for a model call that fails.")]
Output = Annotated[
    Path | None, typer.Option(metavar="FILE", parser=_file, help="Instead of the usual file in the home.")
]
SaveAs = Annotated[Path | None, typer.Option(metavar="FILE", parser=_file, help="Write it to this file, as UTF-8.")]
OutputDir = Annotated[Path | None, typer.Option(metavar="DIR", parser=_place, help="Instead of the usual folder.")]
Folder = Annotated[
    Path | None, typer.Option("--dir", metavar="DIR", parser=_place, help="Default: ~/.openclaw/skills.")
]
