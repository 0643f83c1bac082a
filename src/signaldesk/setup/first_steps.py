"""Setting the interests and the model without opening a file."""

import asyncio
import re
from collections.abc import Collection
from importlib.resources import files

from pydantic import BaseModel

from signaldesk.app import App
from signaldesk.clients.addresses import redact
from signaldesk.clients.fetcher import same_server
from signaldesk.core import settings
from signaldesk.core.errors import InputError, validated
from signaldesk.core.files import read_text, to_json, write_atomically
from signaldesk.core.home import Home
from signaldesk.core.text import one_line, split_terms
from signaldesk.reader.sources import store as feed_store
from signaldesk.terms import configs

_MODEL = ("LLM_API_URL", "LLM_MODEL", "LLM_API_KEY")


class Steps(BaseModel):
    """How far the set-up has come. It holds no secret."""

    feeds: list[str]
    has_server: bool
    interests: list[str]
    model_url: str
    model_name: str
    has_key: bool
    # The model's settings that the environment gives, and `.env` so cannot change.
    fixed: list[str]


def steps(app: App) -> Steps:
    loaded = app.settings()
    with app.db.reading() as conn:
        feeds = [feed_store.name_of(feed) for feed in feed_store.subscriptions(conn)]
    try:
        model = loaded.model()
    except InputError:  # partly set, which the form can mend
        model = None
    return Steps(
        feeds=feeds,
        has_server=loaded.freshrss_api_base_url is not None,
        interests=configs.interests(app.home.context).terms(),
        model_url=redact(model.url if model else loaded.llm_api_url or ""),
        model_name=model.name if model else "",
        has_key=loaded.llm_api_key is not None,
        fixed=[name for name in _MODEL if name in settings.from_environment()],
    )


def set_interests(home: Home, typed: str, seen: Collection[str] | None = None) -> list[str]:
    """The rest of the file stays, as do what it notes beside a term and any term that came after those `seen`."""
    terms = list(dict.fromkeys(one_line(term, 100) for term in split_terms(typed)))
    with configs.editing(home):
        file = configs.interests(home.context)
        noted = {entry.get("term"): entry for entry in file.entries if isinstance(entry, dict)}
        terms += [term for term in file.terms() if seen is not None and term not in (*seen, *terms)]
        file.entries.clear()
        for term in terms:
            file.add(noted.get(term, term))
        if not terms and isinstance(file.data, dict):
            file.data |= {key: [] for key in file.data if key.lower() == "interest_keywords"}
        write_atomically(home.context.resolve(), to_json(file.data), durable=True)
    return terms


async def set_model(app: App, url: str, name: str, key: str) -> None:
    """It is saved only once it has answered. A blank key keeps the stored one."""
    from signaldesk.setup.doctor import probe

    values, model = await asyncio.to_thread(_checked, app, url, name, key)
    await probe(app, model)
    await asyncio.to_thread(_save, app.home, values)


def _checked(app: App, url: str, name: str, key: str) -> tuple[dict[str, str], settings.Model]:
    loaded = app.settings()
    if fixed := [name for name in _MODEL if name in settings.from_environment()]:
        raise InputError(f"The environment sets {', '.join(fixed)}, and wins over {app.home.env}. Change it there.")
    before = loaded.llm_api_url or loaded.openai_base_url or ""
    url = before if url == redact(before) else url
    if not url or not name or re.search(r"\s", url):
        raise InputError("Give the model's name, and its address without spaces.")
    values = {"LLM_API_URL": url, "LLM_MODEL": one_line(name, 200)} | ({"LLM_API_KEY": key} if key else {})
    given = validated(settings.Settings, values)
    # Or anybody who is signed in could read a key back, by naming a server of their own.
    if not (before and same_server(before, url)):
        if loaded.llm_api_key and not key:
            raise InputError("The stored key goes only to the server that it was given for. Give this one's key.")
        if loaded.article_summary_llm_api_key and not loaded.article_summary_llm_api_url:
            raise InputError(f"ARTICLE_SUMMARY_LLM_API_KEY would go to this server too. Edit {app.home.env} instead.")
    secret = given.llm_api_key or loaded.llm_api_key
    return values, settings.Model(url.rstrip("/"), values["LLM_MODEL"], secret.get_secret_value() if secret else "")


def _save(home: Home, values: dict[str, str]) -> None:
    """Each takes the place of its line, or of the template's comment. All other lines stay."""
    with configs.editing(home):
        template = files(__package__).joinpath("env.template")
        lines = (read_text(home.env) if home.env.exists() else template.read_text("utf-8")).rstrip("\n").split("\n")
        for name, value in values.items():
            sets = re.compile(rf'(?i)\s*(#\s*)?(?:export\s+|set\s+"?|\$env:)?{name}\s*=')
            found = [(not match[1], at) for at, line in enumerate(lines) if (match := sets.match(line))]
            at = max(found, default=(False, len(lines)))[1]
            lines[at : at + 1] = [f"{name}={_quoted(value)}"]
            for is_set, earlier in found:
                if is_set and earlier != at:
                    lines[earlier] = ""
        write_atomically(home.env.resolve(), "\n".join([*lines, ""]).encode(), durable=True, private=True)


def _quoted(value: str) -> str:
    return value if re.fullmatch(r"[\w./:@+=-]*", value) else "'" + re.sub(r"['\\]", r"\\\g<0>", value) + "'"
