"""Writing out the defaults, for the user to edit."""

import os
import shutil
import sys
import sysconfig
from importlib.resources import files
from typing import Any

from pydantic import BaseModel

from signaldesk.app import App
from signaldesk.core.files import to_json
from signaldesk.reader.filtering import default_rules
from signaldesk.reader.summaries.by_model import default_prompt


class Initialised(BaseModel):
    home: str
    written: list[str]
    kept: list[str]
    registration: dict[str, Any]


def initialise(app: App) -> Initialised:
    home = app.home
    home.create()
    defaults = {
        home.env: files(__package__).joinpath("env.template").read_bytes(),
        home.rules: to_json(default_rules(app.settings().signaldesk_language)),
        home.context: to_json({"interest_topics": [], "interest_keywords": [], "source_tags": []}),
        home.watchlist: to_json({"terms": []}),
        home.summary_prompt: default_prompt().encode(),
    }
    result = Initialised(home=str(home.root), written=[], kept=[], registration=_registration(app))
    for path, content in defaults.items():
        name = path.relative_to(home.root).as_posix()
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if path == home.env else 0o644)
        except FileExistsError:
            result.kept.append(name)
            continue
        with open(descriptor, "wb") as file:
            file.write(content)
        result.written.append(name)
    return result


def _registration(app: App) -> dict[str, Any]:
    """Absolute paths, because a gateway hands its servers neither our PATH nor our environment."""
    folders = [sysconfig.get_path("scripts"), os.path.dirname(sys.argv[0]), os.environ.get("PATH", "")]
    command = os.path.abspath(shutil.which("summary-mcp", path=os.pathsep.join(folders)) or "summary-mcp")
    return {"mcp": {"servers": {"signaldesk": {"command": command, "env": {"SIGNALDESK_HOME": str(app.home.root)}}}}}
