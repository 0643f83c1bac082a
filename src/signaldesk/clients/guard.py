"""Keeps an address that the operator did not give from reaching a private host."""

import asyncio
import socket
from contextlib import suppress
from ipaddress import ip_address

import aiohttp
from aiohttp.abc import ResolveResult
from yarl import URL

from signaldesk.clients.addresses import FAKE_IP_RANGE, AddressRefused, AllowList, literal


class Guard(aiohttp.ThreadedResolver):
    """Give it to a session as its resolver, and call `check` before each request. Both raise `AddressRefused`."""

    def __init__(self, allowed: AllowList) -> None:
        super().__init__()
        self._allowed = allowed
        self._passed: set[str] = set()

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        """Checks the very addresses that are then connected to, so a name cannot change its answer in between."""
        passed, refusals = [], []
        for result in await super().resolve(host, port, family):
            try:
                self._allowed.check(host, ip_address(result["host"]))
                passed.append(result)
            except AddressRefused as refusal:
                refusals.append(refusal)
        if refusals and not passed:
            raise refusals[0]
        return passed

    async def check(self, url: URL, *, resolve: bool) -> None:
        """Check what a resolver never sees: IP literals and, with `resolve`, names that a proxy will look up."""
        host = url.raw_host or ""
        if address := literal(host):
            self._allowed.check(host, address)
        elif resolve and host not in self._passed:
            # Behind a proxy, local DNS often fails or answers with fake addresses. Neither is a reason to refuse.
            with suppress(socket.gaierror):
                for *_, place in await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM):
                    if (address := ip_address(place[0])) not in FAKE_IP_RANGE:
                        self._allowed.check(host, address)
            self._passed.add(host)
