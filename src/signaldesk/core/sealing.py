"""Encrypting the secrets that have to be stored, under a key that is kept outside the database."""

import base64
import hashlib
import secrets
from typing import TYPE_CHECKING

from filelock import FileLock

from signaldesk.core.errors import InputError
from signaldesk.core.files import write_new
from signaldesk.core.home import Home
from signaldesk.core.settings import Settings

# It takes 7 MB, which a server that stores no secret is spared.
if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def seal(home: Home, settings: Settings, secret: str) -> str:
    return _cipher(home, settings).encrypt(secret.encode()).decode()


def unseal(home: Home, settings: Settings, sealed: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher(home, settings).decrypt(sealed).decode()
    except InvalidToken:
        raise InputError(
            f"A stored secret was encrypted under another key. Restore {home.secret_key} or SIGNALDESK_SECRET_KEY, "
            "or give the secret again."
        ) from None


def secret_key(home: Home, settings: Settings) -> bytes:
    if settings.signaldesk_secret_key:
        return settings.signaldesk_secret_key.get_secret_value().encode()
    with FileLock(home.locks / "secret-key"):  # or a second process could read it half written
        write_new(home.secret_key, secrets.token_urlsafe(32).encode(), private=True)
        return home.secret_key.read_bytes().strip()


def _cipher(home: Home, settings: Settings) -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(secret_key(home, settings)).digest()))
