"""From what a model wrote to the object that was asked for."""

import json
import re
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from signaldesk.core.errors import InputError, field_faults
from signaldesk.core.values import storable

M = TypeVar("M", bound=BaseModel)
# Repairing takes time by the product of the two.
_MOST_REPAIRED, _MOST_BRACES = 20_000, 50


class InvalidReply(ValueError):
    """Its text is sent back to the model."""


def parse(content: str, reply_type: type[M]) -> M:
    if not content.lstrip().startswith("{"):
        # Self-hosted models sometimes leave out the opening tag of their reasoning.
        content = content.split("</think>", 1)[-1]
    found = re.search(r"\{.*\}|\{.*", content, re.S)
    if not found:
        raise InvalidReply("the reply holds no JSON object")
    try:
        data = json.loads(found.group())
    except (ValueError, RecursionError):
        data = _repair(found.group())
    if isinstance(data, dict) and len(data) == 1 and isinstance(inner := next(iter(data.values())), dict):
        data = data if data.keys() <= reply_type.model_fields.keys() else inner  # {"result": {…}}
    try:
        return reply_type.model_validate(storable(data, "the reply"))
    except InputError as error:
        raise InvalidReply(str(error)) from None
    except ValidationError as error:
        raise InvalidReply(field_faults(error)) from None


def _repair(text: str) -> object:
    if len(text) > _MOST_REPAIRED or text.count("{") > _MOST_BRACES:
        raise InvalidReply("the reply is not valid JSON, and too long to repair")
    import json_repair

    try:
        return json_repair.loads(text)
    except (ValueError, RecursionError):
        raise InvalidReply("the reply is not valid JSON") from None
