"""Trying each part of a set-up the way a run would use it."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel
from yarl import URL

from signaldesk.app import App
from signaldesk.chat.feishu.config import NO_BOT
from signaldesk.chat.feishu.status import try_login
from signaldesk.clients import http
from signaldesk.clients.addresses import FAKE_IP_RANGE, AddressRefused, AllowList, literal, redact
from signaldesk.clients.fetcher import fetcher_for
from signaldesk.clients.greader import GReader
from signaldesk.clients.ima import Ima
from signaldesk.core import executors, settings
from signaldesk.core.errors import SignaldeskError, explain, suggest
from signaldesk.digest.destinations import configured
from signaldesk.digest.schedule import store as schedule_store
from signaldesk.digest.schedule.options import load_options
from signaldesk.digest.schedule.timetable import Timetable
from signaldesk.llm import routing
from signaldesk.llm.gateway import Gateway
from signaldesk.notes import writing
from signaldesk.notes.choice import Override, models_for_notes
from signaldesk.notes.ima import bases
from signaldesk.office.deciding import policy
from signaldesk.office.functions import TIERS
from signaldesk.outbox import store as outbox
from signaldesk.reader import filtering
from signaldesk.reader.sources import store as feed_store
from signaldesk.reader.sources.feed_formats import parse_feed
from signaldesk.reader.sources.models import FeedAddress
from signaldesk.reader.sources.refresh import download
from signaldesk.reader.summaries.by_model import load_instructions
from signaldesk.setup import publishing_checks
from signaldesk.terms import configs

Verdict = Literal["ok", "skipped", "warning", "failed"]
Finding = tuple[Verdict, str]
_TIMEOUT = 20
_MOST_LISTED = 10


class Check(BaseModel):
    name: str
    status: Verdict
    detail: str


class Diagnosis(BaseModel):
    ok: bool
    checks: list[Check]


async def diagnose(app: App) -> Diagnosis:
    async def attempt(name: str, check: Callable[[App], Awaitable[Finding]]) -> Check:
        try:
            status, detail = await check(app)
        except Exception as error:
            status, detail = "failed", explain(error)
        return Check(name=name, status=status, detail=detail)

    checks: list[Check] = []
    # Each group needs the ones before it.
    for group in ({"settings": _settings}, {"database": _database}, _SERVICES):
        if all(check.status != "failed" for check in checks):
            checks += await asyncio.gather(*(attempt(name, check) for name, check in group.items()))
    return Diagnosis(ok=all(check.status != "failed" for check in checks), checks=checks)


async def _settings(app: App) -> Finding:
    loaded = app.settings()
    AllowList(loaded.signaldesk_allow_hosts)
    in_file = settings.from_file(app.home)
    doubts = [
        f"{name} in .env is not a setting. {suggest(name, settings.NAMES)}"
        for name in in_file.keys() - settings.NAMES
        if re.fullmatch(r"\w{1,40}", name)
        and name.upper() not in map(str.upper, routing.load(app.home, loaded, TIERS)[1])
    ]
    if only_here := [name for name, value in settings.from_environment().items() if value != in_file.get(name, "")]:
        doubts.append(
            f"An MCP client may not pass on these from the environment; "
            f"put them in {app.home.env}: {', '.join(only_here)}."
        )
    return (
        ("warning", "\n".join(doubts))
        if doubts
        else ("ok", f"home {app.home.root}, language {loaded.signaldesk_language}")
    )


async def _database(app: App) -> Finding:
    await app.db.write(lambda conn: None)
    return "ok", f"{'SQLite' if app.db.is_sqlite else 'PostgreSQL'} {app.db.name}"


async def _configs(app: App) -> Finding:
    language = app.settings().signaldesk_language
    criteria = filtering.load_criteria(app.home, language)
    load_instructions(app.home, language)
    writing.load_instructions(app.home, language)
    configs.policy(app.home.cleanup_policy)
    configs.change_log(app.home.change_log)
    interests = criteria.vocabulary.tidy(criteria.context.interest_topics + criteria.context.interest_keywords)
    return "ok", f"{len(criteria.rules)} rules, {len(interests)} interests, {len(criteria.vocabulary.aliases)} aliases"


async def _server(app: App) -> Finding:
    if (account := app.settings().server()) is None:
        return "skipped", "not configured"
    async with GReader(account, _TIMEOUT) as client:
        return "ok", f"{redact(account.url)}: {len(await client.feeds())} feeds, {len(await client.ids())} unread items"


async def _feeds(app: App) -> Finding:
    addresses = await app.db.read(feed_store.addresses)
    if not addresses:
        if app.settings().freshrss_api_base_url:
            return "skipped", "no direct subscriptions"
        return "warning", "There is nothing to read yet. Use `signaldesk sources add URL`, or configure FreshRSS."

    async def problem(address: FeedAddress) -> str | None:
        try:
            response = await download(fetcher, address)
            await asyncio.to_thread(parse_feed, response.body, response.url)
        except SignaldeskError as error:
            return f"{redact(address.url)}: {error}"
        return None

    async with fetcher_for(app.settings(), _TIMEOUT) as fetcher:
        problems = [found for found in await asyncio.gather(*map(problem, addresses)) if found]
    readable = f"{len(addresses) - len(problems)} of {len(addresses)} feeds can be read"
    if not problems:
        return "ok", readable
    advice = f"{readable}. Check the network and the addresses; `signaldesk sources remove` drops a dead feed."
    return "failed" if len(problems) == len(addresses) else "warning", "\n".join([advice, *problems[:_MOST_LISTED]])


async def _model(app: App) -> Finding:
    loaded = app.settings()
    if (model := loaded.model()) is None:
        return "skipped", "no model is named, so summaries are extractive. Set LLM_API_URL, LLM_API_KEY and LLM_MODEL."
    return await probe(app, model)


async def _note_model(app: App) -> Finding:
    loaded = app.settings()
    if not (
        loaded.article_summary_llm_api_url or loaded.article_summary_llm_model or loaded.article_summary_llm_api_key
    ):
        return "skipped", "no separate model"
    return await probe(app, models_for_notes(loaded, Override())[0])


async def _office(app: App) -> Finding:
    loaded = app.settings()
    rules, gateway = policy.load(app.home, loaded.signaldesk_language), loaded.gateway()
    routes = routing.load(app.home, loaded, TIERS)
    models = {routing.choose(function, tier, loaded, *routes) for function, tier in TIERS.items()} - {loaded.model()}
    answers = [(await probe(app, model))[1] for model in models if model]
    return "ok", "\n".join([f"{len(rules)} policy rules, {'an' if gateway else 'no'} OpenClaw gateway", *answers])


async def probe(app: App, model: settings.Model) -> Finding:
    loaded = app.settings()
    provider = app.providers.get(model, loaded.llm_max_concurrency)
    async with Gateway(app.db, provider, loaded, job_id=None, timeout=_TIMEOUT, max_retries=0) as gateway:
        await gateway.probe()
    return "ok", f"{model.name} at {redact(model.url)} answers"


async def _ima(app: App) -> Finding:
    """It only reads."""
    loaded = app.settings()
    if (account := loaded.ima()) is None:
        if loaded.ima_openapi_clientid or loaded.ima_openapi_apikey:
            return "failed", "IMA is only partly configured: set IMA_OPENAPI_CLIENTID and IMA_OPENAPI_APIKEY."
        return "skipped", "not configured"
    async with Ima(account) as ima:
        if account.base_id and await ima.has_base(account.base_id):
            return "ok", f"the knowledge base {account.base_id} exists"
        found = await bases.named(ima, account.base_name)
    plan = f"notes go to '{account.base_name}'" + ("" if found else ", which the first upload will create")
    return ("warning", f"IMA_DAILY_KNOWLEDGE_BASE_ID was not found, so {plan}") if account.base_id else ("ok", plan)


async def _feishu(app: App) -> Finding:
    """It opens no connection, since that would take a share of the running bot's events."""
    if (feishu := await asyncio.to_thread(app.feishu, app.settings())) is None:
        return ("failed", NO_BOT) if app.settings().feishu_digest_chat_id else ("skipped", "not configured")
    tested = await try_login(feishu)
    return ("failed", tested.error) if tested.error else ("ok", f"the bot '{tested.bot_name}' can sign in")


async def _outbox(app: App) -> Finding:
    if stuck := await app.db.read(outbox.count_unsent):
        return "warning", f"{stuck} sends have not arrived. `signaldesk outbox list` says why."
    return "ok", "nothing is waiting"


async def _schedule(app: App) -> Finding:
    loaded = app.settings()
    if (timetable := Timetable.of(loaded)) is None:
        return "skipped", "SIGNALDESK_SCHEDULE is not set"
    load_options(app.home, loaded)
    doubts = []
    if not await app.db.read(lambda conn: executors.has_worker(conn, app.home, executors.ANY_POOL)):
        doubts.append("Nothing keeps it now. Start `signaldesk serve` or `signaldesk worker`.")
    if all(destination.form == "public" for destination in configured.destinations(app.home, loaded)):
        doubts.append("No internal destination is configured, so only the log would tell of a failed morning.")
    if trouble := await app.db.read(schedule_store.last_trouble):
        doubts.append(trouble)
    return "warning" if doubts else "ok", "\n".join([timetable.describe(), *doubts])


async def _dns(app: App) -> Finding:
    """Under fake-IP DNS the configured services work, yet every article's page is refused as private."""
    loaded = app.settings()
    urls = [loaded.llm_api_url, loaded.openai_base_url, loaded.freshrss_api_base_url]
    urls += [address.url for address in await app.db.read(feed_store.addresses)]
    hosts = [host for url in urls if url and (host := urlsplit(url).hostname) and not literal(host)]
    if not hosts:
        return "skipped", "no host name is configured to look up"
    allowed, loop = AllowList(loaded.signaldesk_allow_hosts), asyncio.get_running_loop()
    hosts = list(dict.fromkeys(hosts))[:5]
    answers = await asyncio.gather(
        *(loop.getaddrinfo(host, None, family=socket.AF_INET) for host in hosts), return_exceptions=True
    )
    for host, answer in zip(hosts, answers, strict=True):
        if not isinstance(answer, BaseException) and (address := ip_address(answer[0][4][0])) in FAKE_IP_RANGE:
            if await http.proxy_for(URL.build(scheme="https", host=host)):
                return "ok", "fake-IP DNS, and pages go through the proxy"
            try:
                allowed.check(host, address)
            except AddressRefused as refusal:
                return "failed", f"Articles' pages cannot be fetched: {refusal}."
            return "ok", "fake-IP DNS, allowed by SIGNALDESK_ALLOW_HOSTS"
    return "ok", "no fake-IP answers"


_SERVICES = {
    "configs": _configs,
    "freshrss": _server,
    "feeds": _feeds,
    "model": _model,
    "notes": _note_model,
    "office": _office,
    "feishu": _feishu,
    "ima": _ima,
    **publishing_checks.CHECKS,
    "outbox": _outbox,
    "schedule": _schedule,
    "dns": _dns,
}
