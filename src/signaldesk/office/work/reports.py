"""What an agent is told of its report. It stands apart so that listing the tools loads no tables."""

from pydantic import BaseModel


class Reported(BaseModel):
    work_item_id: int
    status: str
    already_reported: bool
