"""Which addresses outside text may make us fetch, and how to show an address safely."""

import re
import socket
from collections.abc import Callable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import parse_qsl

from signaldesk.core.errors import InputError, ServiceError

Address = IPv4Address | IPv6Address

# Clash, Surge and their kin answer every DNS query from this range and route the connection themselves.
FAKE_IP_RANGE = IPv4Network("198.18.0.0/15")
_NAT64 = IPv6Network("64:ff9b::/96")
_LOGIN = re.compile(r"(?<=://)[^/?#]*@")
_SECRET_PARAMETER = re.compile(r"(?i)([?&][^=&#]*(?:key|token|secret|pass|auth|code|sig)[^=&#]*=)[^&#]+")
_PLAIN_PARAMETERS = {"feed", "format", "type", "alt", "channel_id", "playlist_id", "q", "lang", "cat", "tag", "limit"}
_MIXED = re.compile(r"\d[A-Za-z]+\d|[A-Za-z]\d+[A-Za-z]")
# In a text, a bracket or an apostrophe ends an address unless more of it follows, and so does Chinese unless it is a
# part of its own, as in /订阅/ or ?q=订阅.
_IN_TEXT = re.compile(
    r"(?:https?|feed|file|git|ssh)://(?=[\w/\[])(?:[^\s/?#，。；]{1,200}@)?"
    r"(?:[!#-&*-;=?-~]|['()](?=[a-z\d/?&])|(?<=[/=.])[^\W!-~]++|[^\W!-~]++(?=[/?=&])){1,2048}(?<![.,:;!?])",
    re.I,
)
_PARTS = re.compile(r"(?P<scheme>\w+://)(?:[^/?#]*@)?(?P<host>(?:\[[^]]*]|[\w.-]*)(?::\d+(?=[/?#;]|$))?)(?P<rest>.*)")
_TOKEN = re.compile(r"(?<=[/=])(?=[A-Za-z_]{0,40}\d)\w{20,}(?=$|[/?&#]|\.\w+(?:$|\?))", re.A)


class AddressRefused(ServiceError):
    pass


def literal(host: str) -> Address | None:
    """The address that `host` spells, old forms such as 127.1 and 0x7f000001 included."""
    try:
        return ip_address(host)
    except ValueError:
        pass
    try:
        return IPv4Address(socket.inet_aton(host.rstrip(".")))
    except (OSError, ValueError):
        return None


def is_loopback(host: str) -> bool:
    if address := literal(host):
        return _unwrapped(address).is_loopback or address.is_unspecified
    return f".{host.lower().rstrip('.')}".endswith(".localhost")


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or site_local)


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


class AllowList:
    """The private hosts and networks of SIGNALDESK_ALLOW_HOSTS."""

    def __init__(self, setting: str = "") -> None:
        self._names: set[str] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in re.findall(r"[^\s,;，；]+", setting.lower()):
            try:
                self._networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                if not re.fullmatch(r"[\w.-]+", entry):
                    raise InputError(
                        f"SIGNALDESK_ALLOW_HOSTS: '{redact(entry)}' is not a host name, an IP address or a "
                        "network such as 192.168.1.0/24. Leave out the scheme and the port."
                    ) from None
                self._names.add(entry.rstrip("."))

    def check(self, host: str, address: Address) -> None:
        if is_public(address) or host.lower().rstrip(".") in self._names:
            return
        if any(_unwrapped(address) in network for network in self._networks):
            return
        if address in FAKE_IP_RANGE:
            raise AddressRefused(
                f"{host} resolves to {address}, which looks like a proxy's fake-IP DNS; set HTTP_PROXY and "
                f"HTTPS_PROXY to the proxy, or add {FAKE_IP_RANGE} to SIGNALDESK_ALLOW_HOSTS"
            )
        raise AddressRefused(f"{host} is a private address; to allow it, add it to SIGNALDESK_ALLOW_HOSTS")


def without_login(url: str) -> str:
    return _LOGIN.sub("", url, count=1)


def host_of(url: str) -> str:
    """With its port."""
    return _split(url)[0].rpartition("@")[2]


def _split(url: str) -> tuple[str, str, str]:
    """The authority, path and query. `urlsplit` raises for a mistyped address, and lists of feeds have those."""
    place, _, query = url.partition("#")[0].partition("?")
    authority, _, path = place.partition("://")[2].partition("/")
    return authority, path, query


def redact(url: str) -> str:
    """An address fit for a report or a log."""
    return _TOKEN.sub("***", _SECRET_PARAMETER.sub(r"\1***", without_login(url)))


def may_hold_a_key(url: str) -> bool:
    """Warier than `redact`: a parameter that is not well known may be a key, and so may any long, mixed word."""
    _, path, query = _split(url)
    names = {name.lower() for name, _ in parse_qsl(query, keep_blank_values=True)}
    words = (word for word in path.split("/") if len(word) >= 16)
    return redact(url) != url or bool(names - _PLAIN_PARAMETERS) or any(map(_MIXED.search, words))


def redact_within(text: str) -> str:
    """`redact`, for each address in a text."""
    return _IN_TEXT.sub(lambda found: redact(found[0]), text)


def veiled(text: str) -> str:
    """Each address as `https://host/…`, since any other part of a private feed's or a webhook's may be its key."""
    return _rewritten(text, lambda parts: parts["scheme"] + parts["host"] + ("/…" if parts["rest"] else ""))


def without_addresses(text: str) -> str:
    """Each address as its bare host, or a file's as its name. A feed that has no title goes by that."""
    return _rewritten(text, lambda parts: parts["host"] or parts["rest"].rpartition("/")[2])


def _rewritten(text: str, write: Callable[[re.Match[str]], str]) -> str:
    return _IN_TEXT.sub(lambda found: _PARTS.sub(write, found[0]), text)
