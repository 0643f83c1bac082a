"""The office under load through a running `serve`, with no model, beside `/healthz` at the same rate.

Messages leave on a fixed schedule, whether or not earlier ones are answered, and are timed from when they were due.
"""

import asyncio
import random
import time

import aiohttp

from benchmarks.table import Row, shown
from benchmarks.timing import fresh_desk, percentiles, serving
from benchmarks.year.prose import messages
from signaldesk.office.sheets import transfer

RATE, CHATS, SECONDS = 50, 20, 10


async def paced(server, method, path, seconds):
    async def one(number, text, addressed):
        await asyncio.sleep((due := started + number / RATE) - time.perf_counter())
        body = {"chat_id": random.randrange(CHATS), "sender_id": "u", "text": text, "mentioned": addressed}
        async with session.request(method, path, json=body if method == "POST" else None) as response:
            assert (await response.json())["status"] != "failed"
        return time.perf_counter() - due

    async with aiohttp.ClientSession(server.url, headers=server.headers, raise_for_status=True) as session:
        started, said = time.perf_counter(), messages()
        return percentiles(await asyncio.gather(*(one(number, *next(said)) for number in range(RATE * seconds))))


def rows(bench):
    with fresh_desk() as desk:
        transfer.import_files(desk.app.db, transfer.sample())
        with serving(desk) as server:
            server.wait_for_worker()
            floors, before = asyncio.run(paced(server, "GET", "/healthz", 4)), server.cpu()
            times = asyncio.run(paced(server, "POST", "/office/messages", SECONDS))
            note = f"{shown((server.cpu() - before) / RATE / SECONDS)} of CPU each, {server.megabytes():.0f} MB"
    for cut, took, floor in zip(("p50", "p95", "p99"), times, floors, strict=True):
        given = f"{RATE} a second to {CHATS} chats, {cut}"
        yield Row("`POST /office/messages`", given, took, floor, "`/healthz`", note=note if cut == "p50" else "")
