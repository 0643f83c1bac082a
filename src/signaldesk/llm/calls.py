"""One model call: within the budget, validated, and committed the moment it returns."""

import time
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import Any, Generic

from pydantic import BaseModel
from sqlalchemy import Connection

from signaldesk.clients.addresses import AllowList
from signaldesk.clients.chat_completions import Client, Fault, Reply
from signaldesk.core.db import Database, patiently
from signaldesk.core.settings import Settings
from signaldesk.core.tasks import Together
from signaldesk.llm import replies, store
from signaldesk.llm.budget import Budget, estimate_tokens
from signaldesk.llm.providers import Provider
from signaldesk.llm.replies import M

ABOUT_THE_TEXT = (Fault.REFUSED, Fault.TOO_LONG)


@dataclass
class Question(Generic[M]):
    function: str
    reply_type: type[M]
    messages: list[dict[str, str]]
    key: str | None  # in the cache; a check on the provider has none, and jumps the queue
    max_tokens: int | None = None  # unless the dialect is to say
    least_tokens: int = 0  # for a reply that is known to be long
    subject: str | None = None  # for the call log
    correction: list[dict[str, str]] = field(default_factory=list)


class Caller:
    def __init__(
        self, db: Database, provider: Provider, settings: Settings, *, job_id: str | None, timeout: float
    ) -> None:
        self._db, self._provider, self._job_id, self._timeout = db, provider, job_id, timeout
        self._zone = settings.timezone
        self._budget = Budget(db, settings.llm_daily_token_budget, self._today)
        self._client = Client(provider.model, AllowList(settings.signaldesk_allow_hosts))
        self._record = Together(self._commit)

    async def close(self) -> None:
        await self._client.close()

    async def call(self, question: Question[M]) -> tuple[Reply, M | None]:
        """Repeated only to shed a request field that the provider does not know."""
        dialect = self._provider.dialect
        while True:
            max_tokens = question.max_tokens or max(question.least_tokens, dialect.max_tokens)
            fields = dialect.fields(_schema(question.reply_type), max_tokens)
            reply, value = await self._send(question, fields, max_tokens)
            if reply.fault is Fault.CUT_OFF:
                dialect.ran_out_at(max_tokens)
            if reply.fault is not Fault.BAD_REQUEST or not dialect.adapt(fields, reply.detail):
                return reply, value

    async def _send(self, question: Question[M], fields: dict[str, Any], max_tokens: int) -> tuple[Reply, M | None]:
        messages = question.messages + question.correction
        prompt = "".join(message["content"] for message in messages)
        async with self._budget.allowance(prompt, max_tokens):
            started = time.time()
            reply = await self._client.complete({"messages": messages, **fields}, self._timeout)
            value = None
            if reply.fault is None:
                try:
                    value = replies.parse(reply.content, question.reply_type)
                except replies.InvalidReply as error:
                    reply = replace(reply, fault=Fault.INVALID, detail=str(error))
            # A provider that reports no usage must not escape the budget.
            prompt_tokens = reply.prompt_tokens or (estimate_tokens(prompt) if reply.content else 0)
            completion_tokens = reply.completion_tokens or estimate_tokens(reply.content)
            call = store.Call(
                self._job_id,
                question.function,
                self._provider.model.name,
                started,
                time.time() - started,
                prompt_tokens,
                completion_tokens,
                reply.fault,
                reply.detail,
                question.subject,
            )
            worth_keeping = value is not None or reply.fault in ABOUT_THE_TEXT
            await self._record((question.key if worth_keeping else None, call, value or reply.detail))
        return reply, value

    async def _commit(self, replies: list[tuple[str | None, store.Call, object]]) -> None:
        def record(conn: Connection) -> None:
            store.remember(conn, [(key, call, reply) for key, call, reply in replies if key])
            store.log(conn, [call for _, call, _ in replies], self._today())

        await patiently(lambda: self._db.write(record))  # they are paid for

    def _today(self) -> str:
        return datetime.now(self._zone).date().isoformat()


@cache
def _schema(reply_type: type[BaseModel]) -> dict[str, Any]:
    return reply_type.model_json_schema()
