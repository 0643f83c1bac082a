"""Settings, from the environment and the home's `.env`. The environment wins."""

import io
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Annotated, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator

from signaldesk.core.errors import InputError, field_faults, suggest
from signaldesk.core.files import read_text
from signaldesk.core.home import Home
from signaldesk.core.text import fingerprint

Language = Literal["zh", "en"]
_OPENAI_URL = "https://api.openai.com/v1"


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address that starts with http:// or https://")
    return url.rstrip("/")


def _fits_a_header(key: SecretStr) -> SecretStr:
    if not re.fullmatch("[!-~]+", key.get_secret_value()):
        raise ValueError("holds a space or a non-ASCII character; copy the key again")
    return key


WebAddress = Annotated[str, AfterValidator(_web_address)]
ApiKey = Annotated[SecretStr, AfterValidator(_fits_a_header)]


@dataclass(frozen=True)
class ServerAccount:
    """A FreshRSS or Miniflux login."""

    url: str
    username: str
    password: str = field(repr=False)


@dataclass(frozen=True)
class Model:
    """A model behind an OpenAI-compatible address."""

    url: str
    name: str
    key: str = field(repr=False)
    # How the names of its settings begin, for messages.
    prefix: str = "LLM_"
    # False for an address that the operator did not give, which the address guard then checks.
    trusted: bool = True


@dataclass(frozen=True)
class ImaAccount:
    """An IMA login, and the knowledge base that notes go to."""

    url: str
    client_id: str = field(repr=False)
    key: str = field(repr=False)
    base_id: str | None
    base_name: str


@dataclass(frozen=True)
class Gateway:
    """An OpenClaw gateway's hook."""

    url: str
    token: str = field(repr=False)


@dataclass(frozen=True)
class FeishuApp:
    """A self-built app's login."""

    url: str
    app_id: str
    secret: str = field(repr=False)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=str.upper, hide_input_in_errors=True)

    freshrss_api_base_url: WebAddress | None = None
    freshrss_username: str | None = None
    freshrss_api_password: SecretStr | None = None

    llm_api_url: WebAddress | None = None
    llm_api_key: ApiKey | None = None
    llm_model: str | None = None
    openai_base_url: WebAddress | None = None
    openai_api_key: ApiKey | None = None
    openai_model: str | None = None
    llm_max_concurrency: int = Field(64, ge=1, le=1024)
    llm_daily_token_budget: int | None = Field(None, ge=0)
    llm_max_article_chars: int = Field(4000, ge=500)
    llm_mixed_routing_enabled: bool = False
    llm_fast_model: str | None = None
    llm_strong_model: str | None = None

    openclaw_routing_enabled: bool = True
    openclaw_gateway_url: WebAddress | None = None
    openclaw_hook_token: ApiKey | None = None
    openclaw_dispatch_timeout_seconds: float = Field(1800, gt=0)

    article_summary_llm_api_url: WebAddress | None = None
    article_summary_llm_api_key: ApiKey | None = None
    article_summary_llm_model: str | None = None

    feishu_app_id: str | None = None
    feishu_app_secret: ApiKey | None = None
    feishu_base_url: WebAddress = "https://open.feishu.cn"
    feishu_digest_chat_id: tuple[str, ...] = ()
    feishu_webhook_url: SecretStr | None = None
    feishu_webhook_secret: SecretStr | None = None
    feishu_long_connection_retry_base_seconds: float = Field(1, gt=0, le=60)
    feishu_long_connection_retry_max_attempts: int = Field(3, ge=0)

    ima_openapi_clientid: ApiKey | None = None
    ima_openapi_apikey: ApiKey | None = None
    ima_base_url: WebAddress = "https://ima.qq.com"
    ima_daily_knowledge_base_id: str | None = None
    ima_daily_knowledge_base_name: str = "daily"

    hugo_site_dir: str | None = None
    digest_email_to: str | None = None
    digest_email_from: str | None = None
    smtp_host: str | None = None
    smtp_port: int | None = Field(None, ge=1, le=65535)
    smtp_security: str | None = None
    smtp_username: str | None = None
    smtp_password: SecretStr | None = None
    digest_webhook_url: SecretStr | None = None
    digest_webhook_secret: SecretStr | None = None

    signaldesk_database_url: SecretStr | None = None
    signaldesk_secret_key: SecretStr | None = None
    signaldesk_token: ApiKey | None = None
    signaldesk_language: Language = "zh"
    signaldesk_timezone: str | None = None
    signaldesk_schedule: str | None = None
    signaldesk_allow_hosts: str = ""
    signaldesk_allow_paths: str = ""
    signaldesk_keep_days: int = Field(90, ge=0, le=36_500)
    signaldesk_worker_idle_seconds: float = Field(60, ge=0)
    signaldesk_lease_seconds: float = Field(10, ge=1)

    @field_validator("signaldesk_language", mode="before")
    @classmethod
    def _language_without_region(cls, value: str) -> str:
        return re.split("[-_]", value.lower())[0]

    @field_validator("feishu_digest_chat_id", mode="before")
    @classmethod
    def _chat_ids(cls, value: str) -> tuple[str, ...]:
        ids = re.findall(r"[^\s,，、;；]+", value.replace("feishu:", ""))
        if not all(re.fullmatch(r"o[cu]_\w{1,100}", id_, re.A) for id_ in ids):
            raise ValueError("must be ids that start with oc_ or ou_. `signaldesk office people` shows them")
        return tuple(dict.fromkeys(ids))

    @field_validator("llm_daily_token_budget", mode="before")
    @classmethod
    def _without_thousands_separators(cls, value: str) -> str:
        return re.sub(r"[, ](?=\d{3}\b)", "", value)

    @field_validator("signaldesk_keep_days")
    @classmethod
    def _longer_than_reposts_are_known(cls, days: int) -> int:
        if 0 < days <= 30:
            raise ValueError("must be at least 31, since reposts are compared with 30 days' articles; 0 keeps all")
        return days

    @field_validator("signaldesk_timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            zones = {zone.lower(): zone for zone in available_timezones()}
        if name.lower() not in zones:
            raise ValueError(
                "must name a place, such as Asia/Shanghai. " + (suggest(name, zones.values()) if "/" in name else "")
            )
        return zones[name.lower()]

    @property
    def timezone(self) -> tzinfo:
        if self.signaldesk_timezone:
            return ZoneInfo(self.signaldesk_timezone)
        from dateutil.tz import tzlocal

        return tzlocal()

    def server(self) -> ServerAccount | None:
        url, username, password = self.freshrss_api_base_url, self.freshrss_username, self.freshrss_api_password
        if url and username and password:
            return ServerAccount(url, username, password.get_secret_value())
        values = {"FRESHRSS_API_BASE_URL": url, "FRESHRSS_USERNAME": username, "FRESHRSS_API_PASSWORD": password}
        if any(values.values()):
            missing = " and ".join(name for name, value in values.items() if not value)
            raise InputError(f"FreshRSS is only partly configured: set {missing}.")
        return None

    def ima(self) -> ImaAccount | None:
        if not (self.ima_openapi_clientid and self.ima_openapi_apikey):
            return None
        return ImaAccount(
            self.ima_base_url.removesuffix("/openapi"),
            self.ima_openapi_clientid.get_secret_value(),
            self.ima_openapi_apikey.get_secret_value(),
            self.ima_daily_knowledge_base_id,
            self.ima_daily_knowledge_base_name,
        )

    def gateway(self) -> Gateway | None:
        if self.openclaw_gateway_url and not self.openclaw_hook_token:
            raise InputError("OpenClaw is only partly configured: set OPENCLAW_HOOK_TOKEN.")
        if self.openclaw_gateway_url and self.openclaw_hook_token:
            return Gateway(self.openclaw_gateway_url, self.openclaw_hook_token.get_secret_value())
        return None

    def model(self) -> Model | None:
        """The active model. A key goes only to the address of its own group of settings."""
        name = self.llm_model or self.openai_model
        if self.llm_api_url:
            url, key = self.llm_api_url, self.llm_api_key
        elif self.openai_base_url and (name or self.llm_api_key):
            url, key = self.openai_base_url, self.llm_api_key or self.openai_api_key
        elif self.openai_model and self.openai_api_key and not self.llm_api_key:
            url, key = _OPENAI_URL, self.openai_api_key
        elif name or self.llm_api_key:
            raise InputError("The model is only partly configured: set LLM_API_URL.")
        else:
            # Many shells export OPENAI_API_KEY for other tools; without a model it is not meant for us.
            return None
        if not name:
            raise InputError("The model is only partly configured: set LLM_MODEL.")
        return Model(url, name, key.get_secret_value() if key else "")


NAMES = frozenset(name.upper() for name in Settings.model_fields)


def from_environment() -> dict[str, str]:
    return {name: os.environ[name].strip() for name in sorted(NAMES) if name in os.environ}


def from_file(home: Home) -> dict[str, str]:
    if not home.env.exists():
        return {}
    from dotenv.parser import parse_stream

    # People paste the lines that they would type into cmd.exe or PowerShell.
    text = re.sub(r'(?im)^[ \t]*(?:set[ \t]+(?:"(.*)"[ \t]*$)?|\$env:)', r"\1", read_text(home.env))
    values = {}
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key and binding.value is None):
            source = binding.original.string
            line = binding.original.line + source[: len(source) - len(source.lstrip())].count("\n")
            raise InputError(f"{home.env}, line {line}: expected NAME=value.")
        if binding.key and binding.value is not None:
            values[binding.key.upper()] = binding.value.strip()
    return values


def variables(home: Home, names: Iterable[str]) -> dict[str, str]:
    """Of names that the user chose."""
    in_file = from_file(home)
    return {name: os.environ.get(name, in_file.get(name.upper(), "")).strip() for name in names}


def load(home: Home) -> Settings:
    values = from_file(home) | from_environment()
    try:
        return Settings.model_validate({name: value for name, value in values.items() if value})
    except ValidationError as error:
        raise InputError(f"A setting is wrong, in the environment or in {home.env}. {field_faults(error)}") from None


def environment_id(home: Home) -> str:
    """Equal for processes that would load the same settings. Too short to give a secret away."""
    proxies = sorted(pair for pair in os.environ.items() if pair[0].lower().endswith("_proxy"))
    return fingerprint(home.root, from_environment(), proxies, length=8)
