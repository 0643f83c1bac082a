"""JSON from outside, made fit to validate and to store."""

import math
import re
from typing import Any

from signaldesk.core.errors import InputError

MAX_REQUEST = 4 * 2**20
MAX_DEPTH = 50  # pydantic cannot read back what is nested 200 deep
MAX_MEMBERS = 100_000  # a validator keeps a report on each wrong one
TOO_DEEP = f"is nested more deeply than the limit of {MAX_DEPTH} levels."

# JSON can spell what PostgreSQL and UTF-8 cannot.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(value: Any, source: object, _depth: int = 1) -> Any:
    """`value` without NUL and lone surrogates. `source` is what messages call it."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("", value)
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{source} holds a number that is not finite.")
    if not isinstance(value, list | dict):
        return value
    if _depth > MAX_DEPTH:
        raise InputError(f"{source} {TOO_DEEP}")
    if len(value) > MAX_MEMBERS:
        raise InputError(f"{source} has a list or object with more members than the limit of {MAX_MEMBERS:,}.")
    if isinstance(value, list):
        return [storable(member, source, _depth + 1) for member in value]
    return {_UNSTORABLE.sub("", key): storable(member, source, _depth + 1) for key, member in value.items()}
