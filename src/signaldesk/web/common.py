"""What the routes share."""

from typing import Annotated

from fastapi import Depends, Path, Query

from signaldesk.chat.dispatcher import NoAnswerYet
from signaldesk.core.errors import InputError, NotFound, SignaldeskError
from signaldesk.core.paging import Paging

_STATUSES = ((NotFound, 404), (InputError, 422), (NoAnswerYet, 504), (SignaldeskError, 503), (Exception, 500))


def status_of(error: Exception) -> int:
    return next(status for kind, status in _STATUSES if isinstance(error, kind))


def _paging(
    limit: Annotated[int, Query(ge=1, le=1000)] = 100, offset: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> Paging:
    return Paging(limit=limit, offset=offset)


Paged = Annotated[Paging, Depends(_paging)]
RowId = Annotated[int, Path(ge=1, lt=2**31)]
