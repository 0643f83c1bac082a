"""An edition by email: one letter to all recipients, as text and HTML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import getaddresses
from typing import Any

from sqlalchemy import Connection

from signaldesk.clients import smtp
from signaldesk.core.errors import InputError
from signaldesk.core.settings import Settings
from signaldesk.core.text import fingerprint, fold, one_line
from signaldesk.core.words import dotted
from signaldesk.digest import rendering
from signaldesk.digest.destinations.destination import Destination
from signaldesk.digest.models import Edition
from signaldesk.outbox import store as outbox
from signaldesk.outbox.channels import Failed, Message, Outcome, Retry, Sent, Unknown

NAME = "email"
_ADDRESS = re.compile(r"[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*@[a-z\d-]+(\.[a-z\d-]+)*", re.A | re.I)
_SECURITY: dict[str, smtp.Security] = {"auto": "auto", "ssl": "ssl", "starttls": "starttls", "none": "none"}
_OUTCOMES: dict[str, type[Retry | Failed | Unknown]] = {"later": Retry, "refused": Failed, "unanswered": Unknown}


class Email(Destination):
    name = NAME

    def send(self, conn: Connection, edition: Edition, earlier: Sequence[Edition]) -> list[int]:
        if edition.form == "public" and not edition.kept:
            return []
        digest = rendering.outline(edition, self.config)
        bodies = {"text": rendering.text(edition, self.config), "html": rendering.letter(edition, self.config)}
        return self._enqueue(conn, rendering.identity(edition).hex, dotted(digest.heading, digest.tally), bodies)

    def announce(self, conn: Connection, key: str, text: str) -> list[int]:
        return self._enqueue(conn, f"notice/{key}", one_line(text.strip().partition("\n")[0], 80), {"text": text})

    def _enqueue(self, conn: Connection, key: str, subject: str, bodies: dict[str, str]) -> list[int]:
        return [
            outbox.enqueue(conn, NAME, "recipients", key, subject, bodies | {"subject": subject, "form": self.form})
        ]


@dataclass(frozen=True)
class Mailing:
    account: smtp.Account
    sender: Address
    recipients: list[Address]


def mailing(settings: Settings) -> Mailing:
    username = settings.smtp_username or ""
    password = settings.smtp_password.get_secret_value() if settings.smtp_password else ""
    sender = settings.digest_email_from or (username if "@" in username else "")
    needed = {"DIGEST_EMAIL_TO": settings.digest_email_to, "SMTP_HOST": settings.smtp_host, "DIGEST_EMAIL_FROM": sender}
    if username or password:
        needed |= {"SMTP_USERNAME": username, "SMTP_PASSWORD": password}
    if missing := [name for name, value in needed.items() if not value]:
        raise InputError(f"Email is only partly configured: set {' and '.join(missing)}.")
    if not re.fullmatch(r"[\w.-]+|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:]*", host := settings.smtp_host or ""):
        raise InputError("SMTP_HOST must be a bare name, such as smtp.qq.com. The port goes in SMTP_PORT.")
    if (security := _SECURITY.get(fold(settings.smtp_security or "auto"))) is None:
        raise InputError("SMTP_SECURITY must be ssl (port 465), starttls (port 587) or none, or be left out.")
    port = settings.smtp_port or {"starttls": 587, "none": 25}.get(security, 465)
    return Mailing(
        smtp.Account(host, port, security, username, password),
        _addresses("DIGEST_EMAIL_FROM", sender)[0],
        _addresses("DIGEST_EMAIL_TO", settings.digest_email_to or ""),
    )


def _addresses(setting: str, given: str) -> list[Address]:
    line = re.sub(r"[;，；、\n]|(?<=\w)[ \t]+(?=[^\s<,]+@)", ",", given)
    found = {}
    for name, spec in getaddresses([re.sub(r",[\s,]*", ",", line).strip(", ")]):
        if not _ADDRESS.fullmatch(spec):
            raise InputError(f"{setting} must hold addresses such as a@example.com or 张三 <b@example.com>.")
        found[spec.lower()] = Address(_header(name), addr_spec=spec)
    if not found:
        raise InputError(f"{setting} holds no address.")
    return list(found.values())


def _header(text: str) -> str:
    """Python would decode an encoded word within it, line breaks included."""
    return one_line(text, 300).replace("=?", "= ?")


def compose(post: Mailing, key: str, payload: dict[str, Any]) -> bytes:
    letter = EmailMessage(SMTP)
    letter["Subject"] = _header(payload["subject"])
    letter["From"] = Address(post.sender.display_name or "Signaldesk", addr_spec=post.sender.addr_spec)
    # A public list's readers are strangers to each other.
    is_list = payload["form"] == "public" and len(post.recipients) > 1
    letter["To"] = "undisclosed-recipients:;" if is_list else post.recipients
    letter["Date"] = datetime.now(UTC)
    letter["Message-ID"] = f"<{fingerprint(key, payload['subject'], length=20)}@{post.sender.domain}>"
    letter["Auto-Submitted"] = "auto-generated"
    # Base64, since not every relay carries eight bits or long lines.
    letter.set_content(payload["text"], cte="base64")
    if "html" in payload:
        letter.add_alternative(payload["html"], subtype="html", cte="base64")
    return letter.as_bytes()


class EmailChannel:
    """The recipients are read at each try, so that mending an address and retrying reaches just that one."""

    interval = 1.0
    repeatable = False

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def send(self, message: Message) -> Outcome:
        reached: list[str] = message.checkpoint.get("reached", [])
        try:
            post = mailing(self._settings)
        except InputError as error:
            return Failed(str(error))
        due = [it.addr_spec for it in post.recipients if it.addr_spec.lower() not in reached]
        letter = compose(post, message.key, message.payload)
        try:
            left = await smtp.send(post.account, post.sender.addr_spec, due, letter) if due else {}
        except smtp.SmtpError as error:
            return _OUTCOMES[error.state](str(error))
        reached = [*reached, *(recipient.lower() for recipient in due if recipient not in left)]
        if not left:
            return Sent({"recipients": len(reached)})
        await message.save({"reached": reached})
        detail = " ".join([f"It reached {len(reached)} of {len(reached) + len(left)}.", *map(str, left.values())][:6])
        return Retry(detail) if any(error.state == "later" for error in left.values()) else Failed(detail)
