"""Homes to measure in, and ways to time what runs there."""

import asyncio
import http.client
import os
import select
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from signaldesk.app import App
from signaldesk.core.settings import NAMES
from tests.support.desk import Desk, eventually, program
from tests.support.served import Served

BARE_SERVER = (
    sys.executable,
    "-c",
    """
from mcp.server.mcpserver import MCPServer
server = MCPServer("bare", log_level="WARNING")
@server.tool()
def echo(text: str) -> str:
    return text
server.run()
""",
)


def only_settings(**own):
    """A context in which the environment has none of the operator's."""
    return patch.dict(os.environ, {n: value for n, value in os.environ.items() if n not in NAMES} | own, clear=True)


@contextmanager
def fresh_desk(**settings):
    """An empty home."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        only_settings(SIGNALDESK_HOME=str(Path(folder, "home")), **settings),
        App() as app,
    ):
        desk = Desk(app)
        try:
            yield desk
        finally:
            desk.close()


def seconds(work, *arguments, clock=time.perf_counter):
    started = clock()
    work(*arguments)
    return clock() - started


def median(measure, times):
    return statistics.median(measure() for _ in range(times))


def percentiles(times):
    """p50, p95 and p99."""
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    return cuts[49], cuts[94], cuts[98]


def process(*line):
    """The seconds from start to exit, and the output."""
    started = time.perf_counter()
    done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, f"exit code {done.returncode}: {done.stderr[-500:]} {done.stdout[-500:]}"
    return time.perf_counter() - started, done.stdout


def command(*arguments, name="signaldesk"):
    """The seconds that an installed program takes."""
    return process(program(name), *map(str, arguments))[0]


def bare_interpreter():
    return median(lambda: process(sys.executable, "-c", "")[0], 9)


class Server:
    def __init__(self, served, connection):
        self.url, self.process, self._connection = served.url, psutil.Process(served.process.pid), connection
        self.headers = {"Authorization": f"Bearer {served.token}"}

    def request(self, method, address, content=None):
        """The seconds, the response and its text."""
        headers = self.headers | {"Content-Type": "application/json", "Accept": "application/json, */*"}
        if self._connection.sock and select.select([self._connection.sock], [], [], 0)[0]:
            self._connection.close()  # as the server has, after five idle seconds
        started = time.perf_counter()
        self._connection.request(method, address, content, headers)
        body = (response := self._connection.getresponse()).read()
        return time.perf_counter() - started, response, body.decode(errors="replace")

    def wait_for_worker(self):
        eventually(lambda: all(child.cpu_percent(0.3) < 10 for child in self.process.children()))

    @cached_property
    def floor(self):
        self.wait_for_worker()
        return median(lambda: self.request("GET", "/healthz")[0], 200)

    def megabytes(self):
        return self.process.memory_info().rss / 1e6

    def cpu(self):
        """With its worker's."""
        return sum(sum(each.cpu_times()[:2]) for each in (self.process, *self.process.children()))


@contextmanager
def serving(desk):
    served = Served(desk)
    try:
        with closing(http.client.HTTPConnection(served.url.removeprefix("http://"))) as connection:
            yield Server(served, connection)
    finally:
        served.process.terminate()
        served.process.wait()


def client(*line):
    """The SDK's own client, for a server on stdio."""
    return Client(StdioServerParameters(command=line[0], args=list(line[1:]), env=dict(os.environ)))


@contextmanager
def tools_of(server):
    """Gives a function that calls a tool of a `client`, and returns the seconds and the structured result."""

    async def call(name, arguments):
        started = time.perf_counter()
        result = await connected.call_tool(name, arguments)
        assert not result.is_error, result.content
        return time.perf_counter() - started, result.structured_content

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(server) as connected:
        portal.call(connected.list_tools)
        yield lambda name, arguments: portal.call(call, name, arguments)


def bare_call():
    with tools_of(client(*BARE_SERVER)) as call:
        return median(lambda: call("echo", {"text": "a"})[0], 200)


def to_tool_list(*line):
    async def start():
        started = time.perf_counter()
        async with client(*line) as connected:
            assert (await connected.list_tools()).tools
            return time.perf_counter() - started

    return asyncio.run(start())
