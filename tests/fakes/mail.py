"""A mail server with the habits of QQ Mail and 163: a login first, its own address as sender, and answers in GBK."""

import asyncio
import email
import email.policy
import ssl
import threading

import trustme
from aiosmtpd.smtp import SMTP, AuthResult

USER, PASSWORD = "desk@mail.invalid", "abcd-auth-code"


class FakeMail:
    def __init__(self, security):
        self.security, self.authority = security, trustme.CA()
        self.letters, self.logins, self.sessions = [], [], []
        self.needs_login = True
        # Answers to give first, by recipient or for DATA. "drop" takes the letter and hangs up.
        self.script = {}

    @property
    def settings(self):
        place = {"SMTP_HOST": "127.0.0.1", "SMTP_PORT": self.port, "SMTP_SECURITY": "ssl" * (self.security == "ssl")}
        return place | {"SMTP_USERNAME": USER, "SMTP_PASSWORD": PASSWORD, "DIGEST_EMAIL_TO": "a@mail.invalid"}

    def __enter__(self):
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.authority.issue_cert("127.0.0.1").configure_cert(tls)
        starttls = self.security == "starttls"

        def session():
            options = {"require_starttls": starttls, "auth_require_tls": starttls, "authenticator": self._login}
            self.sessions.append(SMTP(self, hostname="mail", tls_context=tls if starttls else None, **options))
            return self.sessions[-1]

        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(
            self._loop.create_server(session, "127.0.0.1", 0, ssl=tls if self.security == "ssl" else None)
        )
        self.port = self._server.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        async def close():
            self._server.close()
            if others := asyncio.all_tasks() - {asyncio.current_task()}:
                await asyncio.wait(others, timeout=5)

        asyncio.run_coroutine_threadsafe(close(), self._loop).result(10)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _login(self, server, session, envelope, mechanism, given):
        self.logins.append(given.password.decode())
        if (given.login.decode(), given.password.decode()) == (USER, PASSWORD):
            return AuthResult(success=True)
        return AuthResult(success=False, handled=False, message="535 请使用授权码登录，而不是邮箱的密码".encode("gbk"))

    def _scripted(self, name):
        return self.script[name].pop(0) if self.script.get(name) else None

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.needs_login and not (session.authenticated and address == USER):
            return "553 Mail from must equal authorized user"
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if answer := self._scripted(address):
            return answer
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        raw = envelope.content
        letter = email.message_from_bytes(raw, policy=email.policy.strict)
        if not raw.isascii() or b"\n" in raw.replace(b"\r\n", b"") or not (letter["Date"] and letter["Message-ID"]):
            return "554 Malformed"
        if self.needs_login and letter["From"].addresses[0].addr_spec != USER:
            return "550 The From header is missing or invalid"
        if (answer := self._scripted("DATA")) not in (None, "drop"):
            return answer
        self.letters.append((envelope.rcpt_tos, letter))
        if answer:
            server.transport.abort()
        return "250 OK"

    async def handle_QUIT(self, server, session, envelope):
        return "\0\0\0"
