"""The folders that a caller who is not the operator may name."""

import os
import re
from pathlib import Path

from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.core.text import one_line


class Confinement:
    """The home and the folders of SIGNALDESK_ALLOW_PATHS, with links resolved."""

    def __init__(self, home: Home, allowed: str) -> None:
        self._home = home
        folders = filter(None, (part.strip(' "') for part in re.split(f"[,;，；{os.pathsep}]", allowed)))
        # As given too, since the home itself may be reached through a link.
        given = [home.root, *(home.root / Path(folder).expanduser() for folder in folders)]
        self._roots = [path.resolve() for path in given]
        self._drives = {path.drive.lower() for path in (*given, *self._roots)}

    def existing(self, given: str) -> Path:
        """As `Home.find`, but it does not tell what exists outside."""
        here = self._inside(Path.cwd() / given)
        path = here if here and here.exists() else self.place(given)
        if not path.exists():
            raise InputError(f"There is no file {one_line(given, 300)} in {self._home.root}.")
        return path

    def place(self, given: str | Path) -> Path:
        """A relative path starts at the home."""
        if (path := self._inside(self._home.root / os.path.expanduser(given))) is None:
            raise InputError(
                f"{one_line(str(given), 300)} lies outside the home, {self._home.root}. "
                "The operator can allow other folders with SIGNALDESK_ALLOW_PATHS."
            )
        return path

    def _inside(self, path: Path) -> Path | None:
        if path.drive.lower() not in self._drives:  # merely resolving \\host\share would log in to that host
            return None
        try:
            resolved = path.resolve()
        except (OSError, ValueError, RuntimeError):
            return None
        return resolved if any(resolved.is_relative_to(root) for root in self._roots) else None
