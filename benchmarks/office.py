"""Times the office through a running `serve`, with no model, beside a request that only reads the database.

    python -m benchmarks.office [--seconds N]

Messages leave on a fixed schedule, whether or not earlier ones are answered, and are timed from when they were due.
"""

import argparse
import asyncio
import itertools
import random
import re
import statistics
import time
from datetime import date, timedelta

import aiohttp
import psutil

from benchmarks.digest import WORDS
from benchmarks.timing import command, fresh_desk
from signaldesk.office.sheets import transfer
from signaldesk.office.world.store import Editor

RATE, CHATS = 50, 20
SKILLS = ["前端", "后端", "测试", "设计", "产品", "数据", "运维"]


def words(count):
    return "".join(random.choices([word for word in WORDS.split() if len(word) > 1], k=count))


def messages():
    """An endless mix. Each is the text, and whether it is addressed."""
    kinds = [
        (30, lambda: (f"{words(8)}，{words(6)}", False)),
        (10, lambda: ("哈哈哈", False)),
        (15, lambda: (f"{words(3)}接口报错了", random.random() < 0.5)),
        (15, lambda: (random.choice(["支付重构进度怎么样", "这周谁有空", "预算还剩多少", "有哪些风险"]), True)),
        (10, lambda: (f"上次说的{words(2)}是什么", True)),
        (10, lambda: (f"任务{random.randint(1, 8)}推迟一天", True)),
        (5, lambda: (f"立项 {words(2)}平台 两个月内 预算20万", True)),
        (5, lambda: (random.choice(["确认", "取消", "改到年底"]), True)),
    ]
    while True:
        yield random.choices([make for _, make in kinds], [share for share, _ in kinds])[0]()


def fill(db, members, tasks):
    with db.writing() as conn:
        editor = Editor(conn)
        for n in range(members):
            editor.save("members", {"name": f"成员{n}号", "skills": random.sample(SKILLS, 2), "hourly_cost": 100 + n})
        for n in range(members):
            editor.save("projects", {"name": f"{words(2)}{n}", "budget": 1e5})
        projects = [row.name for row in editor.named("projects").values()]
        for _ in range(tasks):
            task = {"title": words(3), "project": random.choice(projects), "estimate_hours": random.randint(1, 16)}
            due = date.today() + timedelta(random.randint(0, 120))  # noqa: DTZ011
            editor.save("tasks", task | {"assignee": f"成员{random.randrange(members)}号", "due_date": due})


class Client:
    def __init__(self, session):
        self.session = session

    async def say(self, text, addressed=True, chat="c"):
        body = {"chat_id": chat, "sender_id": "u", "text": text, "mentioned": addressed}
        async with self.session.post("/office/messages", json=body, raise_for_status=True) as response:
            assert (await response.json())["status"] != "failed"

    async def ping(self, *_):
        async with self.session.get("/healthz", raise_for_status=True) as response:
            await response.read()

    async def paced(self, send, seconds):
        started = time.perf_counter()

        async def one(number, message):
            await asyncio.sleep((due := started + number / RATE) - time.perf_counter())
            await send(*message, f"chat-{random.randrange(CHATS)}")
            return 1000 * (time.perf_counter() - due)

        times = await asyncio.gather(*itertools.starmap(one, zip(range(RATE * seconds), messages(), strict=False)))
        cuts = statistics.quantiles(times, n=100)
        return f"{cuts[49]:.0f} / {cuts[94]:.0f} / {cuts[98]:.0f} ms"

    async def timed(self, text):
        started = time.perf_counter()
        await self.say(text)
        return f"{1000 * (time.perf_counter() - started):.0f} ms"


async def measure(desk, url, server, seconds):
    headers = {"Authorization": f"Bearer {desk.home.token.read_text('utf-8')}"}
    async with aiohttp.ClientSession(url, headers=headers) as session:
        client = Client(session)
        print(f"| `GET /healthz`, {RATE} a second: p50 / p95 / p99 | {await client.paced(client.ping, 5)} |")
        before = sum(server.cpu_times()[:2])
        print(f"| Messages, {RATE} a second: p50 / p95 / p99 | {await client.paced(client.say, seconds)} |")
        print(f"| CPU for each | {1000 * (sum(server.cpu_times()[:2]) - before) / RATE / seconds:.1f} ms |")
        print(f"| The server's memory | {server.memory_info().rss / 1e6:.0f} MB |")
        await asyncio.to_thread(fill, desk.app.db, 200, 5000)
        large = {
            "a project's proposal, the world read afresh": "立项 供应商门户网站 两个月内 预算20万",
            "its confirmation": "确认",
            "a task update": "任务100做完了",
            "who is free": "这周谁有空",
            "all risks": "有哪些风险",
            "a task by its name": "登录页开发谁在做",
        }
        for name, text in large.items():
            print(f"| 200 members, 5,000 tasks: {name} | {await client.timed(text)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=int, default=30)
    seconds = parser.parse_args().seconds
    random.seed(1)
    print("| Case | Time |\n|---|--:|")
    with fresh_desk() as desk:
        transfer.import_files(desk.app.db, transfer.sample())
        print(f"| `signaldesk chat`, one question | {command('chat', '这周谁有空'):.2f} s |")
        process = desk.spawn("serve", "--port", 0)
        url = re.search(r"http://\S+", process.stdout.readline().decode())[0]
        asyncio.run(measure(desk, url, psutil.Process(process.pid), seconds))
        process.terminate()
        process.wait()


if __name__ == "__main__":
    main()
