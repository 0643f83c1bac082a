"""What destinations have in common."""

from dataclasses import dataclass
from typing import ClassVar

from signaldesk.digest.config import Config
from signaldesk.digest.models import Form


@dataclass(frozen=True)
class Place:
    name: ClassVar[str]
    config: Config

    @property
    def form(self) -> Form:
        return self.config.form(self.name)

    @property
    def needs_approval(self) -> bool:
        return self.config.needs_approval(self.name)
