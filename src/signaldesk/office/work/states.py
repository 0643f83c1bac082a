"""The states of a work item, and the only moves between them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

State = Literal[
    "received",
    "understood",
    "needs_input",
    "planned",
    "waiting_manual",
    "executing",
    "reviewing",
    "dispatched",
    "completed",
    "ignored",
    "rejected",
    "cancelled",
    "superseded",
    "expired",
    "failed",
]

MOVES: dict[State, tuple[State, ...]] = {
    "received": ("understood", "failed"),
    # A follow-up has no plan of its own, unless it revises one.
    "understood": ("ignored", "needs_input", "planned", "completed", "rejected", "failed"),
    "needs_input": ("superseded",),
    "planned": ("executing", "waiting_manual", "rejected", "failed"),
    "waiting_manual": ("executing", "cancelled", "superseded", "expired", "rejected"),
    "executing": ("reviewing",),
    "reviewing": ("completed", "dispatched"),
    "dispatched": ("completed", "failed"),
    # OpenClaw may report after its time has run out.
    "failed": ("completed",),
}


def check(path: Sequence[State]) -> None:
    for before, after in pairwise(path):
        if after not in MOVES.get(before, ()):
            raise RuntimeError(f"A work item cannot go from {before} to {after}.")
