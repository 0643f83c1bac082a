"""What a job cost."""

from pydantic import BaseModel


class Usage(BaseModel):
    calls: int
    failed_calls: int
    cached: int
    prompt_tokens: int
    completion_tokens: int
