"""A run's own files, which are written from its rows. Its folder also holds notes, and whatever people put there."""

import re
from pathlib import Path

from signaldesk.core.home import Home

_NAMES = re.compile(
    r"(run-state|run-report|raw/freshrss\.raw|candidates/(openclaw-delivery-payload|digest-brief)"
    r"|extracted/item-\d+\.extracted|items/item-\d+\.item|summary/item-\d+\.summary|filter/item-\d+\.filter-decision"
    r"|candidates/item-\d+\.(article-candidate-record|openclaw-candidate-input))\.json"
    r"|(\w+/)?\.[0-9a-f]{8}\.tmp"  # the draft of a process that was killed
)


def is_derived(home: Home, path: Path) -> bool:
    runs = home.run_folder("")
    return path.is_relative_to(runs) and bool(_NAMES.fullmatch("/".join(path.relative_to(runs).parts[1:])))
