"""Feishu's error codes, by what is to be done about them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from enum import Enum, auto
from typing import TypeVar

from signaldesk.clients import http
from signaldesk.core.errors import ServiceError
from signaldesk.core.text import one_line

T = TypeVar("T")
_WAITS = (0.2, 1, 2, 4, 8)


class Trouble(Enum):
    UNREACHABLE = auto()  # the request never left
    UNANSWERED = auto()  # it may have taken effect
    THROTTLED = auto()
    STALE_TOKEN = auto()
    PARENT_GONE = auto()
    NO_THREADS = auto()
    BAD_CARD = auto()
    REFUSED = auto()  # for its content or its target, and for good
    CREDENTIALS = auto()
    SETUP = auto()  # until an administrator changes the app
    QUOTA = auto()
    CROWDED = auto()


PASSING = (Trouble.UNREACHABLE, Trouble.UNANSWERED, Trouble.THROTTLED)
NOT_IN_CHAT, NO_SCOPE = 230002, 99991672
_CODES = {
    Trouble.THROTTLED: (99991400, 230020, 11232),
    Trouble.UNANSWERED: (230049, 1500, 2200, 1, 1000040343),
    Trouble.STALE_TOKEN: (99991663, 99991661, 99991671, 99991664, 99991665, 99991666, 99991668),
    Trouble.PARENT_GONE: (230011, 230019, 230050, 231003),
    Trouble.NO_THREADS: (230071, 230072),
    Trouble.BAD_CARD: (230025, 230099),
    Trouble.CREDENTIALS: (99991543,),
    Trouble.SETUP: (230006, 230027, NO_SCOPE, 99991662),
    Trouble.QUOTA: (99991403,),
}
_TROUBLES = {code: trouble for trouble, codes in _CODES.items() for code in codes}
_REMEDIES = {
    Trouble.CREDENTIALS: "Check the app id and secret, and that the base URL is the app's own: Feishu's or Lark's.",
    Trouble.SETUP: "In the developer console, enable the bot, grant its scopes, and publish a version.",
    Trouble.QUOTA: "The app's monthly API quota is used up.",
    Trouble.CROWDED: "The app has too many connections. Stop its other clients.",
}


class FeishuError(ServiceError):
    def __init__(
        self, trouble: Trouble, cause: str, code: int | None = None, wait: float = 0, status: int | None = None
    ) -> None:
        super().__init__(f"{cause} {_REMEDIES.get(trouble, '')}".strip())
        self.trouble, self.code, self.wait, self.status = trouble, code, wait, status


def of_network(error: Exception, timeout: float) -> FeishuError:
    trouble = Trouble.UNREACHABLE if http.never_left(error) else Trouble.UNANSWERED
    return FeishuError(trouble, f"Feishu cannot be reached: {http.describe(error, timeout)}.")


def of_answer(status: int, headers: Mapping[str, str], answer: Mapping[str, object], otherwise: Trouble) -> FeishuError:
    """`otherwise` is what a code means that is not listed here."""
    code, reset = answer.get("code"), headers.get("x-ogw-ratelimit-reset", "")
    wait = min(float(reset), 3600) if reset.isdecimal() else 0
    if not isinstance(code, int):  # a gateway's or a proxy's page
        trouble = Trouble.THROTTLED if status == 429 else Trouble.UNANSWERED
        return FeishuError(
            trouble, f"Feishu's address answered HTTP {status}, and not as Feishu does.", None, wait, status
        )
    by_status = Trouble.THROTTLED if status == 429 else Trouble.UNANSWERED if status >= 500 else otherwise
    cause = f"Feishu answered {code}: {one_line(str(answer.get('msg', '')), 300).rstrip('.')}."
    return FeishuError(_TROUBLES.get(code, by_status), cause, code, wait, status)


async def patiently(read: Callable[[], Awaitable[T]]) -> T:
    """For a call that changes nothing, while somebody waits for it: a quarter of a minute of tries."""
    for wait in _WAITS:
        try:
            return await read()
        except FeishuError as error:
            if error.trouble not in PASSING:
                raise
            await asyncio.sleep(max(wait, min(error.wait, _WAITS[-1])))
    return await read()
