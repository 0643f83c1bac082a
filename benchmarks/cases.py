"""A declared call, timed in the small home and in the large one."""

import math
import re
import statistics
import time
from dataclasses import dataclass

from benchmarks.scene import AT_ONCE, LARGE, SMALL, fill
from benchmarks.table import Row, shown
from signaldesk.notes.ima.channel import ImaChannel

_NAME = r"{(\w+).*?}"
_ENOUGH_SECONDS, _MOST_CALLS = 0.7, 9


@dataclass(frozen=True)
class Case:
    """`{name}` in any of its texts stands for that attribute of the `Scene`."""

    call: str
    says: str  # a pattern, which the answer holds only if the call has done its work
    body: object = None
    input: str = ""
    given: str = ""  # an attribute that the call needs and does not name
    model: bool = False  # whether one is configured. It answers in 1 s.
    more: object = None  # of a `Scale`: the seconds that it must wait besides the model's rounds

    @property
    def path(self):
        return f"`{re.sub(_NAME, lambda name: name[1].upper(), self.call)}`"


@dataclass(frozen=True)
class Face:
    """A way to call the product."""

    call: object  # of a case's call and body, filled in: the seconds and the answer
    floor: float
    against: str
    stays_up: bool = True  # then a case's first call, which loads its code, is reported apart


def uploads(scale):
    return (scale.few - 1) * ImaChannel.interval


def compare(bench, cases, open_face):
    """Each case's two rows. A case that fails is left out, and named at the end."""
    measured, faults = {}, []
    for scale in (SMALL, LARGE):
        with bench.scene(scale) as scene, open_face(scene) as face:
            for number, case in enumerate(cases):
                try:
                    measured[number, scale.name] = measure(case, scene, face)
                except AssertionError as fault:
                    faults.append(f"{case.call} ({scale.name}): {fault}")
    yield from (measured[key] for key in sorted(measured, key=lambda key: key[0]))
    assert not faults, "\n".join(faults)


def measure(case, scene, face):
    scene.use_model(case.model)
    times, floors, deadline = [], [], time.monotonic() + _ENOUGH_SECONDS
    while not (kept := times[face.stays_up :]) or (len(kept) < _MOST_CALLS and time.monotonic() < deadline):
        try:
            fill(case.given, scene)
            words = [fill(word, scene) for word in case.call.split()]
            words = [str(each) for word in words for each in (word if isinstance(word, list) else [word])]
            body = fill(case.body, scene)
            scene.model.calls.clear()
            took, answer = face.call(words, body)
            floors.append(math.ceil(len(scene.model.calls) / AT_ONCE) + (case.more(scene.scale) if case.more else 0))
        finally:
            scene.settle()
        assert re.search(case.says, answer), f"no {case.says!r} in {answer[:600]}"
        times.append(took)
        if face.stays_up and len(times) == 1:
            deadline = time.monotonic() + _ENOUGH_SECONDS
    figure, waits = statistics.median(kept), floors[-1]
    return Row(
        case.path,
        ", ".join(filter(None, (f"{scene.scale.name} home", fill(case.input, scene)))),
        figure,
        face.floor + waits,
        face.against + (f" and {waits:g} s of waiting on services" if waits else ""),
        note=f"first call {shown(times[0])}" if times[0] > 2 * figure + 0.05 else "",
    )
