"""A long list, a page at a time."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlalchemy import Connection

T = TypeVar("T")


class Page(BaseModel, Generic[T]):
    items: list[T]
    total: int


class Paging(BaseModel):
    limit: int = Field(default=100, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, lt=2**31)

    @property
    def span(self) -> slice:
        return slice(self.offset, self.offset + self.limit)

    def of(self, conn: Connection, query: sa.Select[Any]) -> tuple[Sequence[Any], int]:
        """This page's rows, and how many there are in all."""
        total = conn.execute(sa.select(sa.func.count()).select_from(query.order_by(None).subquery())).scalar_one()
        return conn.execute(query.limit(self.limit).offset(self.offset)).all(), total
