"""Who is signed in. A session is a signed cookie, which says nothing of the token and dies when the token changes."""

import hmac
import secrets
import threading
import time

from signaldesk.app import App
from signaldesk.core.files import read_text, write_atomically
from signaldesk.core.sealing import secret_key

SECONDS = 30 * 86400
_WRONG_A_MINUTE = 10
_UNGUESSABLE = 20  # characters


class Sessions:
    def __init__(self, app: App, token: str) -> None:
        app.home.create()
        self._token, self._file, self._writing = token.encode(), app.home.signed_out, threading.Lock()
        # With the home's key in it, no signature lets anybody try tokens offline.
        self._key = hmac.digest(secret_key(app.home, app.settings()), b"console " + self._token, "sha256")
        self._ended = set(read_text(self._file).split()) if self._file.exists() else set()
        self._minute = 0
        self._wrong: dict[str, int] = {}
        # A browser keeps one jar for all ports of a host, and two homes may be served there.
        self.cookie = f"signaldesk_{self.sign('cookie')[:8]}"

    def sign(self, *parts: str) -> str:
        return hmac.digest(self._key, "\0".join(parts).encode(errors="replace"), "sha256").hex()

    def has_signed(self, signature: str, *parts: str) -> bool:
        return hmac.compare_digest(signature.encode(errors="replace"), self.sign(*parts).encode())

    def begin(self) -> str:
        name = f"{int(time.time()) + SECONDS}-{secrets.token_hex(12)}"
        return f"{name}.{self.sign('session', name)}"

    def named_by(self, cookie: str) -> str | None:
        name, _, signature = cookie.partition(".")
        is_good = self.has_signed(signature, "session", name) and _is_current(name) and name not in self._ended
        return name if is_good else None

    def end(self, cookie: str) -> None:
        """A copy of the cookie is then worthless too."""
        with self._writing:
            if name := self.named_by(cookie):
                self._ended = {*filter(_is_current, self._ended), name}
                write_atomically(self._file, "\n".join(self._ended).encode())

    def accepts(self, given: str, address: str, *, known: bool = False) -> bool | None:
        """None, without a look at it, for an address that has been guessing.

        That never shuts out a token too long to be guessed, nor a browser that is `known` to have signed in before.
        """
        if (minute := _minute()) != self._minute:
            self._minute, self._wrong = minute, {}
        is_guessing = self._wrong.get(address, 0) >= _WRONG_A_MINUTE and not known
        if is_guessing and len(given) < _UNGUESSABLE:
            return None
        if hmac.compare_digest(given.encode(errors="replace"), self._token):
            return True
        self._wrong[address] = self._wrong.get(address, 0) + 1
        return None if is_guessing else False


def _minute() -> int:
    return int(time.monotonic() / 60)


def _is_current(name: str) -> bool:
    expires = name.partition("-")[0]
    return expires.isdecimal() and int(expires) > time.time()
