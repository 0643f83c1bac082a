"""The line on which a part of a rule stands. Python's JSON parser keeps no places."""

import json
import re
from functools import cached_property

_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class Lines:
    def __init__(self, text: str) -> None:
        """`text` is a valid JSON list."""
        self._text = text

    def of(self, index: int, place: str) -> int:
        """`place` is like `conditions_all[0].field`. What is missing has the line of what should hold it."""
        at = self._rules[str(index)]
        for step in re.findall(r"[^.\[\]]+", place):
            if (inner := self._parts(at).get(step)) is None:
                break
            at = inner
        return self._text.count("\n", 0, at) + 1

    @cached_property
    def _rules(self) -> dict[str, int]:
        return self._parts(self._skip(0))

    def _parts(self, start: int) -> dict[str, int]:
        """Where each value of the list or object at `start` begins, by index or key."""
        text, found = self._text, dict[str, int]()
        at = self._skip(start + 1)
        while text[start] in "[{" and text[at] not in "]}":
            key, at = _DECODER.raw_decode(text, at) if text[start] == "{" else (str(len(found)), at)
            found[key] = at = self._skip(at)
            at = self._skip(_DECODER.raw_decode(text, at)[1])
        return found

    def _skip(self, at: int) -> int:
        between = _BETWEEN.match(self._text, at)
        return between.end() if between else at
