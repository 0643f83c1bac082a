"""Which model serves which function."""

from collections.abc import Collection, Mapping
from typing import Literal

from pydantic import BaseModel, ConfigDict

from signaldesk.core.errors import InputError, suggest, validated
from signaldesk.core.files import place_of, read_json
from signaldesk.core.home import Home
from signaldesk.core.settings import ApiKey, Model, Settings, WebAddress, variables

Tier = Literal["fast", "strong"]


class Provider(BaseModel):
    model_config = ConfigDict(extra="forbid")

    base_url: WebAddress
    # The name of the variable, in the environment or `.env`, that holds its key.
    api_key_env: str | None = None


class Routing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    description: str = ""
    providers: dict[str, Provider] = {}
    functions: dict[str, str] = {}


class _Key(BaseModel):
    key: ApiKey


def choose(function: str, tier: Tier, settings: Settings, routing: Routing, keys: Mapping[str, str]) -> Model | None:
    """All precedence: the function's line in the file, else its tier's model if tiers are on, else the active model."""
    if not settings.openclaw_routing_enabled:
        routing = Routing()
    of_tier = settings.llm_fast_model if tier == "fast" else settings.llm_strong_model
    reference = routing.functions.get(function) or (of_tier if settings.llm_mixed_routing_enabled else None)
    provider, _, name = (reference or "").partition("/")
    if name and (known := routing.providers.get(provider)):
        if known.api_key_env and not keys.get(known.api_key_env):
            raise InputError(f"{function} is routed to {provider}, whose key is missing. Set {known.api_key_env}.")
        key = validated(_Key, {"key": keys[known.api_key_env]}, known.api_key_env).key if known.api_key_env else None
        return Model(known.base_url, name, key.get_secret_value() if key else "", prefix="the route's LLM_")
    active = settings.model()
    return Model(active.url, reference, active.key) if active and reference else active


def load(home: Home, settings: Settings, functions: Collection[str]) -> tuple[Routing, dict[str, str]]:
    """The file if it is on, and its providers' keys."""
    path = home.model_routing
    if not settings.openclaw_routing_enabled or not path.exists():
        return Routing(), {}
    routing = validated(Routing, read_json(path), path)
    for function, reference in routing.functions.items():
        provider, _, name = reference.partition("/")
        if function not in functions:
            raise InputError(
                f"{place_of(path, function)}: unknown function '{function}'. {suggest(function, functions)}"
            )
        if provider not in routing.providers or not name:
            raise InputError(
                f"{place_of(path, function)}: '{reference}' must be provider/model. "
                f"{suggest(provider, routing.providers)}"
            )
    names = [provider.api_key_env for provider in routing.providers.values() if provider.api_key_env]
    return routing, variables(home, names)
