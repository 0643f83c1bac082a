"""What the jobs of one process share about a model: its pace, its dialect and the questions under way."""

import asyncio
from weakref import WeakValueDictionary

from signaldesk.core.settings import Model
from signaldesk.llm.dialect import Dialect
from signaldesk.llm.pacing import AdaptiveLimit


class Provider:
    def __init__(self, model: Model, ceiling: int) -> None:
        self.model = model
        self.limit = AdaptiveLimit(ceiling)
        self.dialect = Dialect(model)
        self.asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


class Providers:
    def __init__(self) -> None:
        # Weak, so that tomorrow's run does not inherit a limit lowered by today's outage.
        self._in_use: WeakValueDictionary[tuple[Model, int], Provider] = WeakValueDictionary()

    def get(self, model: Model, ceiling: int) -> Provider:
        return self._in_use.setdefault((model, ceiling), Provider(model, ceiling))
