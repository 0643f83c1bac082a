"""Making one write happen once, at a service that would happily do it twice."""

import time
from collections.abc import Awaitable, Callable

from pydantic import BaseModel

from signaldesk.clients.ima import ImaError, Trouble

# A write that IMA took may need a moment to show. It counts as lost when two look-ups this far apart miss it.
SETTLE_SECONDS = 20


class Write(BaseModel):
    # What IMA calls the result, once that is known.
    id: str | None = None
    # A request may have reached IMA.
    in_doubt: bool = False
    missed_at: float | None = None


class CannotTell(Exception):
    """A write got no answer, and IMA refuses to be asked about it."""


async def once(
    state: Write,
    save: Callable[[], Awaitable[None]],
    write: Callable[[], Awaitable[str]],
    find: Callable[[], Awaitable[str | None]],
    *,
    dare: bool = False,
) -> str:
    """`save` stores `state`, which is changed in place. With `dare`, what cannot be looked up is written again."""
    if state.id:
        return state.id
    try:
        found = await _look_up(state, save, find) if state.in_doubt else None
    except CannotTell:
        if not dare:
            raise
        found = None
    if found is None:
        state.in_doubt, state.missed_at = True, None
        await save()
        try:
            found = await write()
        except ImaError as error:
            if error.trouble is not Trouble.UNANSWERED:
                state.in_doubt = False
                await save()
            raise
    state.id, state.in_doubt, state.missed_at = found, False, None
    await save()
    return found


async def _look_up(
    state: Write, save: Callable[[], Awaitable[None]], find: Callable[[], Awaitable[str | None]]
) -> str | None:
    try:
        if found := await find():
            return found
    except ImaError as error:
        if error.trouble is not Trouble.REFUSED or error.is_login:
            raise
        raise CannotTell(str(error)) from None
    if state.missed_at is None:
        state.missed_at = time.time()
        await save()
    if (wait := state.missed_at + SETTLE_SECONDS - time.time()) > 0:
        raise ImaError("A write to IMA got no answer, and does not show there yet.", Trouble.NOT_NOW, wait=wait)
    return None
