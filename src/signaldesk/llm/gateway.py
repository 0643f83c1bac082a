"""Ask a model for one typed object, and pay for it once."""

import asyncio
import random
import re
import time
from dataclasses import dataclass
from typing import Any, Generic, Self
from urllib.parse import urlsplit

from pydantic import BaseModel

from signaldesk.clients.addresses import redact, without_login
from signaldesk.clients.chat_completions import Fault, Reply
from signaldesk.core.db import Database
from signaldesk.core.errors import ServiceError, SignaldeskError
from signaldesk.core.settings import Settings
from signaldesk.core.tasks import Together
from signaldesk.core.text import fingerprint
from signaldesk.llm import store
from signaldesk.llm.calls import ABOUT_THE_TEXT, Caller, Question
from signaldesk.llm.providers import Provider
from signaldesk.llm.replies import M

_DOUBT_AFTER = 3  # different questions failing with no success between them
_FATAL = (Fault.BAD_KEY, Fault.NO_BALANCE, Fault.NOT_FOUND)
_PASSING = (Fault.UNREACHABLE, Fault.TIMEOUT, Fault.SERVER_ERROR)
_REMEDIES = {
    Fault.BAD_KEY: "Check LLM_API_KEY.",
    Fault.NO_BALANCE: "Top up the account, or wait for its quota.",
    Fault.NOT_FOUND: "Check LLM_MODEL, and LLM_API_URL, which often ends in /v1.",
    Fault.BAD_REQUEST: "Check LLM_MODEL and LLM_API_KEY; providers retire model names.",
    Fault.BUSY: "Wait for its rate limit to pass.",
    Fault.TIMEOUT: "For a slow or local model, raise the timeout and lower LLM_MAX_CONCURRENCY.",
}


class ProviderUnusable(ServiceError):
    """No further call can succeed, so the work should stop."""


class AskFailed(SignaldeskError):
    """This one question got no usable answer."""

    def __init__(self, fault: Fault, detail: str) -> None:
        super().__init__(f"{fault}: {detail}")
        self.fault = fault


@dataclass(frozen=True)
class Answer(Generic[M]):
    value: M
    cached: bool


class _Pong(BaseModel):
    pass


class Gateway:
    """One job's use of a provider."""

    def __init__(
        self,
        db: Database,
        provider: Provider,
        settings: Settings,
        *,
        job_id: str | None,
        timeout: float,
        max_retries: int,
    ) -> None:
        self.model = provider.model
        self._provider = provider
        self._look_up = Together[str, dict[str, Any]](lambda keys: db.read(lambda conn: store.cached(conn, keys)))
        self._caller = Caller(db, provider, settings, job_id=job_id, timeout=timeout)
        self._timeout, self._max_retries = timeout, max_retries
        self._stopped: ServiceError | None = None
        self._failing: set[str | None] = set()
        self._probing = asyncio.Lock()
        self._busy_since: float | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._caller.close()

    async def ask(
        self,
        function: str,
        instructions: str,
        text: str,
        reply_type: type[M],
        *,
        max_retries: int | None = None,
        use_cache: bool = True,
        least_tokens: int = 0,
        subject: str | None = None,
    ) -> Answer[M]:
        """Raises `AskFailed` for this text alone, and `ServiceError` when no text would fare better."""
        server = urlsplit(without_login(self.model.url)).netloc.lower()
        key = fingerprint(server, self.model.name, function, instructions, text, length=32)
        # The same text asked twice at once waits here, then finds the first answer in the cache.
        async with self._provider.asking.setdefault(key, asyncio.Lock()):
            if use_cache and (known := (await self._look_up(key)).get(key)):
                if known.fault:
                    raise AskFailed(Fault(known.fault), known.reply)
                return Answer(reply_type.model_validate(known.reply), cached=True)
            # Fixed instructions come first, for the providers' prefix caches.
            messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
            question = Question(
                function, reply_type, messages, key if use_cache else None, least_tokens=least_tokens, subject=subject
            )
            value = await self._persist(question, self._max_retries if max_retries is None else max_retries)
            return Answer(value, cached=False)

    def stop(self, reason: ServiceError) -> None:
        """Questions that have not been sent yet fail with `reason`."""
        self._stopped = reason

    async def probe(self) -> None:
        """Raises `ProviderUnusable` unless a trivial question gets some answer. By default it sits out about 8 s."""
        messages = [{"role": "user", "content": 'Reply with this JSON object: {"ok": true}'}]
        tries = 0
        while True:
            reply, _ = await self._caller.call(Question("check_provider", _Pong, messages, None, max_tokens=32))
            if reply.fault in (None, Fault.INVALID, Fault.CUT_OFF):
                return
            tries += 1
            retries = 1 if reply.fault is Fault.TIMEOUT else self._max_retries + 2
            if reply.fault not in (*_PASSING, Fault.BUSY) or tries > retries:
                raise self._unusable(reply)
            await asyncio.sleep(_backoff(tries + 1))

    async def _persist(self, question: Question[M], max_retries: int) -> M:
        limit, failures, refusals = self._provider.limit, 0, 0
        while True:
            # The slot is held until the reply is stored, so a crash loses only what is in flight.
            async with limit.slot(first=bool(failures or refusals) or question.key is None):
                started = time.monotonic()
                reply, value = await self._call_unless_stopped(question)
                if value is not None:
                    limit.succeeded(time.monotonic() - started, self._timeout)
                    return value
                assert reply.fault is not None
                wait = reply.retry_after or _backoff(refusals + 1)
                if reply.fault is Fault.BUSY and self._can_wait(reply, wait):
                    # Waiting for our turn is not a failure of this question, and uses up no retry.
                    refusals += 1
                    limit.refused(wait)
                else:
                    failures, wait = failures + 1, 0
                    await self._note_failure(question, reply)
                    if failures > max_retries or reply.fault in (*ABOUT_THE_TEXT, Fault.BAD_REQUEST, Fault.BUSY):
                        raise AskFailed(reply.fault, reply.detail)
                    if reply.fault in _PASSING:
                        await asyncio.sleep(min(reply.retry_after or _backoff(failures), self._timeout))
            await asyncio.sleep(wait)

    async def _call_unless_stopped(self, question: Question[M]) -> tuple[Reply, M | None]:
        async with self._probing:  # no new call while the provider is in doubt
            if self._stopped:
                raise self._stopped
        try:
            reply, value = await self._caller.call(question)
            if reply.fault in _FATAL:
                raise self._unusable(reply)
        except ServiceError as error:
            self._stopped = error
            raise
        if reply.fault is not Fault.BUSY:
            self._busy_since = None
        if value is not None:
            self._failing.clear()
        return reply, value

    async def _note_failure(self, question: Question[M], reply: Reply) -> None:
        """Prepare the next try, and tell a bad text from a bad provider by asking it something harmless."""
        if reply.fault is Fault.INVALID:
            self._provider.limit.failed()  # these are paid for, so a model that only talks nonsense gets few
            self._provider.dialect.saw_invalid_reply()
            question.correction = [
                {"role": "assistant", "content": reply.content[:2000] or "(empty)"},
                {
                    "role": "user",
                    "content": f"That cannot be used: {reply.detail}. Reply with the corrected JSON object only.",
                },
            ]
        elif reply.fault not in (*ABOUT_THE_TEXT, Fault.CUT_OFF):
            (self._provider.limit.timed_out if reply.fault is Fault.TIMEOUT else self._provider.limit.failed)()
            self._failing.add(question.key)
            enough = 1 if reply.fault is Fault.UNREACHABLE else _DOUBT_AFTER
            async with self._probing:
                if not self._stopped and len(self._failing) >= enough:
                    try:
                        await self.probe()
                    except ServiceError as error:
                        self._stopped = error
                    self._failing.clear()
            if self._stopped:
                raise self._stopped

    def _can_wait(self, reply: Reply, wait: float) -> bool:
        patience = self._timeout * 1.25  # so that the default of 60 s outlasts a per-minute cap
        if (reply.retry_after or 0) > patience:
            self._stopped = self._unusable(reply)
            raise self._stopped
        self._busy_since = self._busy_since or time.monotonic()
        return time.monotonic() + wait - self._busy_since <= patience

    def _unusable(self, reply: Reply) -> ProviderUnusable:
        remedy = _REMEDIES.get(
            reply.fault or Fault.SERVER_ERROR, "Check LLM_API_URL, the network and the provider's status."
        )
        remedy = re.sub("LLM_(?=API|MODEL)", self.model.prefix, remedy)
        return ProviderUnusable(
            f"The model {self.model.name} at {redact(self.model.url)} cannot be used: "
            f"{reply.detail.rstrip('.')}. {remedy}"
        )


def _backoff(tries: int) -> float:
    return min(8.0, 0.25 * 2.0 ** min(tries - 1, 5)) * random.uniform(0.75, 1.25)
