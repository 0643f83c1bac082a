"""The files of jobs, which are written from rows. Their folders also hold notes, and whatever people put there."""

import re
from pathlib import Path

from signaldesk.core.home import Home

_DRAFT = r"(\w+/)?\.[0-9a-f]{8}\.tmp"  # left by a process that was killed
_OF_A_RUN = re.compile(
    r"(run-state|run-report|raw/freshrss\.raw|candidates/(openclaw-delivery-payload|digest-brief)"
    r"|extracted/item-\d+\.extracted|items/item-\d+\.item|summary/item-\d+\.summary|filter/item-\d+\.filter-decision"
    rf"|candidates/item-\d+\.(article-candidate-record|openclaw-candidate-input))\.json|{_DRAFT}"
)
_OF_A_NOTE_JOB = re.compile(rf"(input|result|job-report|run-state)\.json|{_DRAFT}")


def job_folders(home: Home) -> dict[Path, re.Pattern[str]]:
    """The folders that hold a folder for each job."""
    return {home.run_folder(""): _OF_A_RUN, home.note_job_folder(""): _OF_A_NOTE_JOB}


def is_derived(home: Home, path: Path) -> bool:
    return any(
        path.is_relative_to(folder) and names.fullmatch("/".join(path.relative_to(folder).parts[1:]))
        for folder, names in job_folders(home).items()
    )
