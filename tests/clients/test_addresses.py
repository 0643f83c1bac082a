"""Pure checks: nothing here opens a connection."""

import asyncio

import pytest
from yarl import URL

from signaldesk.clients import http
from signaldesk.clients.addresses import (
    AddressRefused,
    AllowList,
    is_public,
    literal,
    may_hold_a_key,
    redact,
    redact_within,
    veiled,
    without_addresses,
)
from signaldesk.core.errors import InputError, ServiceError

PRIVATE = (
    "127.0.0.1 127.1 2130706433 0x7f.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 224.0.0.1"
)
PRIVATE_V6 = ":: ::1 ::127.0.0.1 fe80::1 fec0::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"


@pytest.mark.parametrize("host", f"{PRIVATE} {PRIVATE_V6}".split())
def test_private_addresses_in_every_spelling(host):
    assert not is_public(literal(host))


@pytest.mark.parametrize("host", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_public_addresses(host):
    assert is_public(literal(host))


def test_the_allow_list_takes_names_and_networks():
    allowed = AllowList("Wiki.Internal， 192.168.1.0/24")
    allowed.check("wiki.internal", literal("10.0.0.1"))
    allowed.check("nas", literal("192.168.1.9"))
    with pytest.raises(AddressRefused, match="SIGNALDESK_ALLOW_HOSTS"):
        allowed.check("nas", literal("192.168.2.9"))
    with pytest.raises(AddressRefused, match="fake-IP"):
        allowed.check("news.invalid", literal("198.18.0.7"))
    with pytest.raises(InputError, match="port"):
        AllowList("nas:8080")


def test_secrets_are_taken_out_of_addresses():
    assert redact("https://u:p@h.invalid/f?id=3&access_token=abc") == "https://h.invalid/f?id=3&access_token=***"
    assert redact("https://h.invalid/u/3f9a8c7b6d5e4f3a2b1c0d.xml") == "https://h.invalid/u/***.xml"


def test_which_proxy_serves_an_address(monkeypatch):
    def proxy_for(url):
        return asyncio.run(http.proxy_for(url))

    monkeypatch.setenv("https_proxy", "127.0.0.1:1")
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:2")
    monkeypatch.setenv("no_proxy", "direct.invalid")
    assert proxy_for(URL("https://a.invalid")) == "http://127.0.0.1:1"
    assert [proxy_for(URL(f"https://{host}")) for host in ("direct.invalid", "localhost", "127.0.0.2", "[::1]")] == [
        None
    ] * 4
    with pytest.raises(ServiceError, match="SOCKS"):
        proxy_for(URL("http://a.invalid"))


@pytest.mark.parametrize(
    ("path", "may"),
    [
        ("/private/Zk3-Qx9_KEY-7hTt2LmN8vB/rss", True),
        ("/k?u=SHORT", True),
        ("/?feed=rss2", False),
        ("/a-blog-of-2026/rss", False),
    ],
)
def test_addresses_that_may_hold_a_key(path, may):
    assert may_hold_a_key(f"https://example.com{path}") == may


@pytest.mark.parametrize(
    ("text", "shown", "hosts"),
    [
        ("https://me:pw@a.example/k?x=1: gone", "https://a.example/…: gone", "a.example: gone"),
        ("(see http://b.example:8/t).", "(see http://b.example:8/…).", "(see b.example:8)."),
        ("'https://me:p(w@[::1]:8' failed", "'https://[::1]:8' failed", "'[::1]:8' failed"),
        ("订阅https://a.example?k=1吧", "订阅https://a.example/…吧", "订阅a.example吧"),
        ("https://例子.cn/订阅/a_(b)/k3y，好", "https://例子.cn/…，好", "例子.cn，好"),
        ("cut at https://me:passw", "cut at https://me/…", "cut at me"),
        ("file:///home/me/feed.xml", "file:///…", "feed.xml"),
        ("with http:// or https://.", "with http:// or https://.", "with http:// or https://."),
    ],
)
def test_addresses_in_a_text_shrink_to_their_hosts(text, shown, hosts):
    assert (veiled(text), without_addresses(text)) == (shown, hosts)


def test_a_key_in_a_sentence_is_hidden_and_the_rest_stays():
    key = "a1b2c3d4e5f6g7h8i9j0k1"
    text = f"订阅 https://a.example/周刊/{key}吧，or https://a.example/{key}. And https://a.example/x?token={key}谢谢"
    assert redact_within(text) == text.replace(key, "***")
