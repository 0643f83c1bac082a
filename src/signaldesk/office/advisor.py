"""One message's use of models. Everything that it is asked has a way to go on without it."""

import asyncio
import json
import tomllib
from functools import cache, cached_property
from importlib.resources import files

from signaldesk.core.db import Database
from signaldesk.core.errors import InputError, ServiceError
from signaldesk.core.home import Home
from signaldesk.core.settings import Model, Settings
from signaldesk.llm import routing
from signaldesk.llm.gateway import AskFailed, Gateway
from signaldesk.llm.prompts import in_language
from signaldesk.llm.providers import Provider, Providers
from signaldesk.llm.replies import M
from signaldesk.office.functions import TIERS, Function, Role
from signaldesk.office.work.trace import Trace

_SECONDS = {"fast": 20, "strong": 60}
_REPLY_TOKENS = 2048


@cache
def _prompts() -> dict[str, str]:
    return tomllib.loads(files(__package__).joinpath("prompts.toml").read_text("utf-8"))


class KeptProviders(Providers):
    """A chat's calls come one at a time, and each would otherwise learn its provider's dialect anew."""

    def __init__(self) -> None:
        super().__init__()
        self._kept: set[Provider] = set()

    def get(self, model: Model, ceiling: int) -> Provider:
        self._kept.add(provider := super().get(model, ceiling))
        return provider


class Advisor:
    def __init__(self, db: Database, home: Home, settings: Settings, providers: Providers, trace: Trace) -> None:
        self._db, self._home, self._settings, self._providers, self._trace = db, home, settings, providers, trace
        self._unusable: set[Model] = set()
        self.calls = 0
        self.failures: list[str] = []

    @cached_property
    def _routing(self) -> tuple[routing.Routing, dict[str, str]]:
        return routing.load(self._home, self._settings, TIERS)

    def _model_for(self, function: Function[M]) -> Model | None:
        try:
            model = routing.choose(function.name, function.tier, self._settings, *self._routing)
        except InputError as error:
            self.failures.append(str(error))
            self._trace.add("model", function_name=function.name, error=str(error))
            return None
        return None if model in self._unusable else model

    async def ask(self, function: Function[M], role: Role | None = None, /, **data: object) -> M | None:
        """None with no model, or if it fails. A person is waiting, so nothing is tried twice."""
        if (model := self._model_for(function)) is None:
            return None
        prompt = "\n".join(_prompts()[part] for part in ("preamble", role, function.name) if part)
        provider = self._providers.get(model, self._settings.llm_max_concurrency)
        about, seconds = (
            {"function_name": function.name, "role_key": role, "model": model.name},
            _SECONDS[function.tier],
        )
        self.calls += 1
        try:
            async with (
                Gateway(
                    self._db, provider, self._settings, job_id=self._trace.id, timeout=seconds, max_retries=0
                ) as gateway,
                asyncio.timeout(seconds + 1),  # also while it is throttled
            ):
                answer = await gateway.ask(
                    function.name,
                    in_language(prompt, self._settings.signaldesk_language),
                    json.dumps(data, ensure_ascii=False, default=str),
                    function.reply,
                    least_tokens=_REPLY_TOKENS,
                )
        except (AskFailed, ServiceError, TimeoutError) as error:
            self._unusable.add(model)
            self.failures.append(str(error) or f"no answer within {seconds} s")
            self._trace.add("model", **about, error=self.failures[-1])
            return None
        self._trace.add("model", **about, cached=answer.cached, reply=answer.value)
        return answer.value
