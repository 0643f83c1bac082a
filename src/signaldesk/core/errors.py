"""Failures that we expect. Each message names its cause and, where there is one, the remedy."""

import difflib
import errno
import logging
from collections.abc import Iterable
from typing import TypeVar

from pydantic import BaseModel, ValidationError

M = TypeVar("M", bound=BaseModel)
MOST_FAULTS = 20  # that one message names


class SignaldeskError(Exception):
    """Its text is written for users and holds no secret, so any face may show it."""

    exit_code = 1


class InputError(SignaldeskError):
    """An argument, a setting or a file is wrong."""

    exit_code = 2


class NotFound(InputError):
    """An id names nothing."""


class ServiceError(SignaldeskError):
    """An outside service or the database cannot be used."""


def explain(error: Exception) -> str:
    """Any failure in words fit for users. An unexpected one's own text may hold a secret, so only the log gets it."""
    if isinstance(error, SignaldeskError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        remedy = "Free some space" if error.errno == errno.ENOSPC else "Check the disk and the folder's permissions"
        return f"{error.strerror}: {error.filename or 'a file'}. {remedy}."
    logging.getLogger("signaldesk").error("Unexpected failure", exc_info=error)
    return f"Unexpected {type(error).__name__}; the details are in logs/signaldesk.log in the home."


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a wrong one."""
    names = {candidate.lower(): candidate for candidate in known}
    # A name that only lacks its beginning is nearer than any spelling distance says.
    tails = [lower for lower in names if lower.endswith(name.lower().rpartition(".")[2])]
    nearest = difflib.get_close_matches(name.lower(), tails or names, n=1, cutoff=0 if tails else 0.5)
    if nearest:
        return f"Did you mean '{names[nearest[0]]}'?"
    return f"Choose from: {', '.join(list(names.values())[:30]) or '(none)'}."


def field_faults(error: ValidationError) -> str:
    """Pydantic's findings on one line, without the offending values, which may be secrets."""
    faults = []
    for fault in error.errors()[:MOST_FAULTS]:
        place = ".".join(map(str, fault["loc"]))
        message = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {message}" if place else message)
    return "; ".join(faults)


def validated(model: type[M], data: object, source: object = None) -> M:
    """`source` names the file or argument that the data came from."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{source}: {field_faults(error)}" if source else field_faults(error)) from None
