"""Field types for replies. What is too long is cut: asking again would cost more than the lost tail is worth."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from signaldesk.core.text import fold, one_line, split_terms


def _has_words(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("must not be empty")
    return text


def clip(limit: int) -> BeforeValidator:
    return BeforeValidator(lambda value: one_line(value, limit) if isinstance(value, str) else value)


def clip_list(most: int, *, terms: bool) -> BeforeValidator:
    def mend(value: object) -> object:
        if isinstance(value, str):
            value = split_terms(value) if terms else value.splitlines()
        if not isinstance(value, list) or not all(isinstance(part, str | int | float) for part in value):
            return value
        return list({fold(str(part)): str(part) for part in value if str(part).strip()}.values())[:most]

    return BeforeValidator(mend)


Term = Annotated[str, Field(max_length=60), clip(60)]
HAS_WORDS = AfterValidator(_has_words)
