"""What a page keeps between two requests. It stays in this process, so a page must expect it to be gone."""

import secrets
from typing import Generic, TypeVar

T = TypeVar("T")
_MOST = 3


class Held(Generic[T]):
    """The latest few, each under a name that is fit for an address."""

    def __init__(self) -> None:
        self._values: dict[str, T] = {}

    def add(self, value: T) -> str:
        self._values[name := secrets.token_hex(8)] = value
        for old in list(self._values)[:-_MOST]:
            self.drop(old)
        return name

    def get(self, name: str) -> T | None:
        return self._values.get(name)

    def drop(self, name: str) -> None:
        self._values.pop(name, None)
