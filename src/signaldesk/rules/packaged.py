"""The rule files that ship with the product, which give each reason in every language."""

import json
from importlib.resources.abc import Traversable
from typing import Any


def in_language(file: Traversable, language: str) -> list[dict[str, Any]]:
    """The rules as a user would write them."""
    rules: list[dict[str, Any]] = json.loads(file.read_bytes())
    for rule in rules:
        rule["action"]["reason"] = rule["action"]["reason"][language]
    return rules
