"""Which candidates are separate reports of one event."""

from collections.abc import Sequence

from signaldesk.core.text import fold
from signaldesk.reader.models import OpenClawCandidateInput as Candidate


def group(candidates: Sequence[Candidate]) -> list[int]:
    """For each candidate, a number that it shares with the other reports of its event."""
    first: dict[object, int] = {}
    return [
        first.setdefault((one.decision, fold(one.title), fold(one.summary) or n), n) for n, one in enumerate(candidates)
    ]
