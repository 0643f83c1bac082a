"""Writing out the defaults and samples, for the user to edit."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from signaldesk.app import App
from signaldesk.core.files import to_json, write_new
from signaldesk.setup import agent_skills, defaults, reference
from signaldesk.setup.bring_over import BroughtOver, bring_over


class Initialised(BaseModel):
    home: str
    written: list[str]
    kept: list[str]
    brought_over: BroughtOver | None
    registration: dict[str, Any]


def initialise(app: App, source: Path | None = None) -> Initialised:
    home, language = app.home, app.settings().signaldesk_language
    home.create()
    brought = bring_over(app, source) if source else None
    samples = {path: to_json(content) for path, content in reference.samples(home, language).items()}
    result = Initialised(home=str(home.root), written=[], kept=[], brought_over=brought, registration=registration(app))
    copies = {home.root / "skills" / name / agent_skills.FILE: text for name, text in agent_skills.packaged().items()}
    for path, content in (defaults.editable(home, language) | copies | samples).items():
        is_new = write_new(path, content, private=path == home.env)
        (result.written if is_new else result.kept).append(path.relative_to(home.root).as_posix())
    return result


def registration(app: App) -> dict[str, Any]:
    """Absolute paths, because a gateway hands its servers neither our PATH nor our environment."""
    folders = [sysconfig.get_path("scripts"), os.path.dirname(sys.argv[0]), os.environ.get("PATH", "")]
    command = os.path.abspath(shutil.which("summary-mcp", path=os.pathsep.join(folders)) or "summary-mcp")
    return {"mcp": {"servers": {"signaldesk": {"command": command, "env": {"SIGNALDESK_HOME": str(app.home.root)}}}}}
