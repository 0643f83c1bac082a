"""What the routes share."""

from typing import Annotated

from fastapi import Depends, Path, Query

from signaldesk.core.paging import Paging


def _paging(
    limit: Annotated[int, Query(ge=1, le=1000)] = 100, offset: Annotated[int, Query(ge=0, lt=2**31)] = 0
) -> Paging:
    return Paging(limit=limit, offset=offset)


Paged = Annotated[Paging, Depends(_paging)]
RowId = Annotated[int, Path(ge=1, lt=2**31)]
