"""Which model writes a note: the call's, else that of ARTICLE_SUMMARY_LLM_*, else the main one."""

from pydantic import BaseModel, SecretStr, field_serializer

from signaldesk.clients.fetcher import same_server
from signaldesk.core.errors import InputError
from signaldesk.core.settings import ApiKey, Model, Settings, WebAddress


class Override(BaseModel):
    llm_api_url: WebAddress | None = None
    llm_model: str | None = None
    llm_api_key: ApiKey | None = None

    @field_serializer("llm_api_key", when_used="json-unless-none")
    def _for_sealing(self, key: SecretStr) -> str:
        return key.get_secret_value()


def has_model(settings: Settings) -> bool:
    """Also if it is only partly configured, which is an error and no reason to do without."""
    own = settings.article_summary_llm_api_url, settings.article_summary_llm_model, settings.article_summary_llm_api_key
    return settings.model() is not None or any(own)


def models_for_notes(settings: Settings, call: Override) -> list[Model]:
    """The model to ask, then the main one if that is another. A stored key goes only to the server it belongs to."""
    main = settings.model()
    name = call.llm_model or settings.article_summary_llm_model or (main and main.name)
    given = call.llm_api_key.get_secret_value() if call.llm_api_key else ""
    own = settings.article_summary_llm_api_key.get_secret_value() if settings.article_summary_llm_api_key else ""
    url = call.llm_api_url or settings.article_summary_llm_api_url or (main and main.url)
    if not url or not name:
        raise InputError(
            "Knowledge notes need a model. Set LLM_API_URL, LLM_API_KEY and LLM_MODEL in the home's .env, "
            "or ARTICLE_SUMMARY_LLM_API_URL, ARTICLE_SUMMARY_LLM_API_KEY and ARTICLE_SUMMARY_LLM_MODEL."
        )
    if call.llm_api_url:
        first = Model(url, name, given, prefix="the call's LLM_", trusted=False)
    else:
        key = given or own or (main.key if main and same_server(main.url, url) else "")
        if main and (url, name, key) == (main.url, main.name, main.key):
            return [main]
        first = Model(url, name, key, prefix="the call's LLM_" if given or call.llm_model else "ARTICLE_SUMMARY_LLM_")
    return [first, main] if main else [first]
