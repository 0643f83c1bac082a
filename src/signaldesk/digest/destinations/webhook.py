"""An edition as JSON, posted to the operator's own program."""

from collections.abc import Sequence
from typing import Any

import pydantic_core
from sqlalchemy import Connection
from yarl import URL

from signaldesk.clients import webhook
from signaldesk.core.errors import InputError, SignaldeskError
from signaldesk.core.settings import Settings
from signaldesk.core.text import fingerprint, one_line
from signaldesk.digest import rendering
from signaldesk.digest.destinations.destination import Destination
from signaldesk.digest.models import Edition
from signaldesk.outbox import store as outbox
from signaldesk.outbox.channels import Failed, Message, Outcome, Retry, Sent, Unknown

NAME = "webhook"


class Webhook(Destination):
    name = NAME

    def send(self, conn: Connection, edition: Edition, earlier: Sequence[Edition]) -> list[int]:
        title = rendering.outline(edition, self.config).heading
        body = {
            "event": "digest.published",
            "title": title,
            "text": rendering.markdown(edition, self.config),
            "edition": (edition.public() if edition.form == "public" else edition).model_dump(mode="json"),
        }
        return self._enqueue(conn, rendering.identity(edition).hex, title, body)

    def announce(self, conn: Connection, key: str, text: str) -> list[int]:
        body = {"event": f"digest.{key.partition(':')[0]}", "text": text}
        return self._enqueue(conn, fingerprint(key, length=32), one_line(text, 80), body)

    def _enqueue(self, conn: Connection, key: str, subject: str, body: dict[str, Any]) -> list[int]:
        payload = {"body": {"id": key, **body}, "idempotent": self.config.webhook.idempotent}
        return [outbox.enqueue(conn, NAME, "receiver", key, subject, payload)]


def address(settings: Settings) -> URL:
    if settings.digest_webhook_url is None:
        raise InputError("The webhook is only partly configured: set DIGEST_WEBHOOK_URL.")
    return webhook.address(settings.digest_webhook_url.get_secret_value(), "DIGEST_WEBHOOK_URL")


class WebhookChannel:
    interval = 0.0
    repeatable = False  # most receivers ignore the key

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def send(self, message: Message) -> Outcome:
        secret, body = self._settings.digest_webhook_secret, pydantic_core.to_json(message.payload["body"])
        try:
            answer = await webhook.post(
                address(self._settings), message.key, body, secret.get_secret_value() if secret else None
            )
        except SignaldeskError as error:
            return Failed(str(error))
        if answer.state == "accepted":
            return Sent()
        if answer.state == "refused":
            return Failed(answer.detail)
        if answer.state == "later" or message.payload["idempotent"]:
            return Retry(answer.detail, answer.wait)
        return Unknown(f"{answer.detail} It may have taken the digest: look there before you retry.")
