"""Checking a summary file: its fields, and its claims against the article."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from signaldesk.core.text import fold, has_cjk, one_line, term_key
from signaldesk.reader.models import Article, Summary
from signaldesk.reader.summaries.by_model import SummaryReply

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


class Finding(BaseModel):
    field: str
    message: str


class Validation(BaseModel):
    valid: bool
    errors: list[Finding]
    # What may be invented, but may also be a translation or a conversion.
    warnings: list[Finding]


def validate(data: object, article: Article | None) -> Validation:
    """Stricter than a run, which mends what it can: the file is judged as it stands."""
    errors = []
    try:
        Summary.model_validate(data, strict=True)
    except ValidationError as error:
        errors = [Finding(field=".".join(map(str, e["loc"])) or "(file)", message=e["msg"]) for e in error.errors()]
    faulty = {finding.field.partition(".")[0] for finding in errors}
    given: dict[str, Any] = data if isinstance(data, dict) else {}
    sound = {name: given[name] for name in Summary.model_fields if name in given and name not in faulty}
    errors += _limits(sound)
    warnings = [
        Finding(field=name, message="Not a field of a summary") for name in given if name not in Summary.model_fields
    ]
    warnings += (Finding(field=name, message="Empty") for name, value in sound.items() if value == [])
    if article:
        errors += (
            Finding(field=name, message=f"Differs from the article's: {one_line(own, 200)}")
            for name, own in (("title", article.title), ("url", article.url))
            if name in sound and _same(name, sound[name]) != _same(name, own)
        )
        warnings += _unsupported(sound, f"{article.title}\n{article.text}")
    return Validation(valid=not errors, errors=errors, warnings=warnings)


def _same(name: str, value: str) -> str:
    return fold(value) if name == "title" else value.strip().rstrip("/")


def _limits(fields: dict[str, Any]) -> Iterator[Finding]:
    """Those that a run cuts a reply to."""
    schemas = SummaryReply.model_json_schema()["properties"]
    for name, value in fields.items():
        schema = schemas.get(name, {})
        texts = [(name, value, schema)] if isinstance(value, str) else []
        if isinstance(value, list):
            texts = [(f"{name}.{number}", text, schema["items"]) for number, text in enumerate(value)]
            if len(value) > schema["maxItems"]:
                yield Finding(field=name, message=f"Has {len(value)} entries; the most is {schema['maxItems']}")
        for place, text, limits in texts:
            if not text.strip() and name not in ("url", "reason"):
                yield Finding(field=place, message="Must not be empty")
            elif len(text) > limits.get("maxLength", len(text)):
                yield Finding(field=place, message=f"Has {len(text)} characters; the most is {limits['maxLength']}")


def _unsupported(fields: dict[str, Any], source: str) -> Iterator[Finding]:
    figures, letters = _figures(source), term_key.__wrapped__(source)
    claims = [
        ("summary", fields.get("summary", "")),
        *((f"highlights.{n}", t) for n, t in enumerate(fields.get("highlights", ()))),
    ]
    for place, text in claims:
        # A small number may stand in the article as a word, or count its points.
        if strange := sorted(figure for figure in _figures(text) - figures if len(figure) > 1):
            yield Finding(field=place, message=f"The article does not have the figure {', '.join(strange)}")
    for number, keyword in enumerate(fields.get("keywords", ())):
        if term_key(keyword) not in letters and (has_cjk(source) or not has_cjk(keyword)):
            yield Finding(field=f"keywords.{number}", message=f"The article does not mention '{one_line(keyword, 60)}'")


def _figures(text: str) -> set[str]:
    return {figure.replace(",", "") for figure in _FIGURE.findall(fold(text))}
