"""What a form sent."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

from starlette.requests import Request

from signaldesk.core.errors import M, validated
from signaldesk.core.values import MAX_REQUEST

_MOST_FILES, _MOST_FIELDS = 20, 5000


class Upload(NamedTuple):
    name: str
    content: bytes


@dataclass
class Form:
    """The frame's own fields begin with an underscore."""

    fields: dict[str, list[str]] = field(default_factory=dict)
    uploads: dict[str, list[Upload]] = field(default_factory=dict)

    @classmethod
    async def read(cls, request: Request) -> "Form":
        form = cls()
        async with request.form(max_files=_MOST_FILES, max_fields=_MOST_FIELDS, max_part_size=MAX_REQUEST) as sent:
            for name, value in sent.multi_items():
                if isinstance(value, str):
                    form.fields.setdefault(name, []).append(value.replace("\r\n", "\n").replace("\0", ""))
                elif value.filename:
                    form.uploads.setdefault(name, []).append(Upload(value.filename, await value.read()))
        return form

    def __getitem__(self, name: str) -> str:
        """Stripped, and empty if it was not sent, as an unticked box is not."""
        return self.fields.get(name, [""])[-1].strip()

    def all(self, name: str) -> list[str]:
        return [value.strip() for value in self.fields.get(name, [])]

    def file(self, name: str) -> Upload | None:
        return next(iter(self.files(name)), None)

    def files(self, name: str) -> list[Upload]:
        return self.uploads.get(name, [])

    def parsed(self, model: type[M], **more: object) -> M:
        """A blank field takes the model's default."""
        return validated(model, {name: self[name] for name in model.model_fields if self[name]} | more)

    def digest(self) -> bytes:
        found = hashlib.sha256(ascii(self.fields).encode())
        for uploads in self.uploads.values():
            for upload in uploads:
                found.update(upload.content)
        return found.digest()


@dataclass
class Refusal:
    """An action that failed, for the page that shows its form again."""

    action: str
    form: Form
    message: str
    status: int
    is_shown: bool = False


@dataclass(frozen=True)
class Filled:
    """A form as a template draws it: blank, or as it was sent and refused."""

    id: str
    refusal: Refusal | None

    def value(self, name: str, default: object = "") -> object:
        if self.refusal and name in self.refusal.form.fields:
            return self.refusal.form.fields[name][-1]
        return "" if default is None else default

    def is_ticked(self, name: str, value: object, default: bool) -> bool:
        return str(value) in self.refusal.form.all(name) if self.refusal else default
