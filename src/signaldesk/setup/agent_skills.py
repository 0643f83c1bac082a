"""The packaged skills, and installing them for an agent."""

import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from signaldesk.core.files import write_marked

FILE = "SKILL.md"


class Skill(BaseModel):
    name: str
    path: str
    # `kept`: the file there is the user's.
    outcome: Literal["installed", "kept"]


class Installed(BaseModel):
    skills: list[Skill]


def packaged() -> dict[str, bytes]:
    """A wheel carries them in this package; a clone has them at its root."""
    here = Path(__file__).parent
    folder = here / "skills" if (here / "skills").exists() else here.parents[2] / "skills"
    return {path.parent.name: path.read_bytes() for path in sorted(folder.glob(f"*/{FILE}"))}


def install(folder: Path | None) -> Installed:
    folder = folder or Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw").expanduser() / "skills"
    skills = []
    for name, content in packaged().items():
        path = folder.absolute() / name / FILE
        skills.append(Skill(name=name, path=str(path), outcome="installed" if write_marked(path, content) else "kept"))
    return Installed(skills=skills)
