"""Handing a letter to a mail server."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Literal

import aiosmtplib

from signaldesk.clients.addresses import is_loopback
from signaldesk.core.errors import ServiceError
from signaldesk.core.text import decode, one_line

Security = Literal["auto", "ssl", "starttls", "none"]
_TIMEOUT = 30
_DATA_TIMEOUT = 120  # servers scan a letter before they answer
_FAILURES = (aiosmtplib.SMTPException, OSError, UnicodeError)
_PORTS = "Check SMTP_HOST, SMTP_PORT and SMTP_SECURITY: port 465 goes with ssl, and 587 with starttls."
_LOGIN = (
    "Check SMTP_USERNAME and SMTP_PASSWORD. QQ Mail, 163 and Gmail want SMTP switched on, "
    "and an authorisation code (授权码) or app password in place of your own."
)


@dataclass(frozen=True)
class Account:
    host: str
    port: int
    security: Security
    username: str
    password: str = field(repr=False)


class SmtpError(ServiceError):
    """`later` and `refused` mean that the letter was certainly not taken."""

    def __init__(self, state: Literal["later", "refused", "unanswered"], detail: str) -> None:
        super().__init__(detail)
        self.state = state


async def check(account: Account) -> None:
    """Connects and logs in, and sends nothing."""
    async with _session(account):
        pass


async def send(account: Account, sender: str, recipients: Sequence[str], letter: bytes) -> dict[str, SmtpError]:
    """The recipients that it did not take the letter for."""
    left: dict[str, SmtpError] = {}
    async with _session(account) as server:
        try:
            await server.mail(sender)
        except aiosmtplib.SMTPSenderRefused as error:
            advice = "Most servers want a login, and DIGEST_EMAIL_FROM to be the address of SMTP_USERNAME."
            raise _refusal(account, f"the sender {sender}", error, advice) from None
        for recipient in recipients:
            try:
                await server.rcpt(recipient)
            except aiosmtplib.SMTPRecipientRefused as error:
                left[recipient] = _refusal(account, recipient, error, "Check DIGEST_EMAIL_TO.")
        if len(left) < len(recipients):
            try:
                await server.data(letter, timeout=_DATA_TIMEOUT)
            except _FAILURES as error:
                if isinstance(error, aiosmtplib.SMTPDataError) and 400 <= error.code < 600:
                    raise _refusal(account, "the letter", error) from None
                raise SmtpError(
                    "unanswered",
                    f"{account.host} did not confirm the letter, and may have taken it. "
                    "Look in a recipient's inbox before you retry.",
                ) from None
    return left


@asynccontextmanager
async def _session(account: Account) -> AsyncIterator[aiosmtplib.SMTP]:
    implicit = account.security == "ssl" or (account.security == "auto" and account.port in (465, 994))
    server = aiosmtplib.SMTP(
        hostname=account.host,
        port=account.port,
        use_tls=implicit,
        # None: if the server offers it.
        start_tls=False if implicit or account.security == "none" else account.security == "starttls" or None,
        # The machine's own name is slow to look up, and on Windows often not ASCII.
        local_hostname="[127.0.0.1]",
        timeout=_TIMEOUT,
    )
    socket = None
    try:
        await server.connect()
        socket = server.get_transport_info("socket")
        if account.password:
            if server.get_transport_info("ssl_object") is None and not is_loopback(account.host):
                raise SmtpError("refused", f"The password is not sent to {account.host} unencrypted. {_PORTS}")
            await server.login(account.username, account.password)
        yield server
        with suppress(*_FAILURES):  # QQ Mail answers QUIT with garbage, the letter already taken
            await server.quit(timeout=2)
    except _FAILURES as error:
        raise _explained(account, error) from None
    finally:
        server.close()
        # TLS ends with a round trip, which nothing awaits and which would outlast a command's event loop.
        for _ in range(200):
            if socket is None or socket.fileno() < 0:
                break
            await asyncio.sleep(0.005)


def _explained(account: Account, error: BaseException) -> SmtpError:
    place = f"{account.host}:{account.port}"
    if isinstance(error, aiosmtplib.SMTPAuthenticationError):
        return _refusal(account, "the login", error, _LOGIN)
    if isinstance(error, aiosmtplib.SMTPResponseException):
        return _refusal(account, "the connection", error)
    if isinstance(error, ssl.SSLCertVerificationError) or isinstance(error.__cause__, ssl.SSLCertVerificationError):
        advice = "Check SMTP_HOST; SSL_CERT_FILE can name a private authority."
        return SmtpError("refused", f"The TLS certificate of {place} was not accepted. {advice}")
    if isinstance(error, OSError):
        # QQ Mail hangs up on a wrong password.
        advice = f"{_PORTS} {_LOGIN}" if isinstance(error, aiosmtplib.SMTPServerDisconnected) else _PORTS
        return SmtpError("later", f"The mail server {place} cannot be reached, or hung up. {advice}")
    return SmtpError("refused", f"{place} does not offer the encryption or the login that is set. {_PORTS}")


def _refusal(account: Account, what: str, error: aiosmtplib.SMTPResponseException, advice: str = "") -> SmtpError:
    said = decode(error.message.encode("utf-8", "surrogateescape"))  # Chinese servers answer in GBK
    if account.password:
        said = said.replace(account.password, "…")
    detail = f"{account.host} refused {what} ({error.code} {one_line(said, 200)}). {advice}".strip()
    return SmtpError("refused" if error.code >= 500 else "later", detail)
