"""A team and its year in Feishu. A few messages go through the office, and the rest are copies of their rows."""

import json
import random
import time
from collections import defaultdict
from datetime import datetime, timedelta

import sqlalchemy as sa

from benchmarks.year import prose
from benchmarks.year.reader import DAY, MODEL
from signaldesk.chat.people import chat_people
from signaldesk.core.db import metadata
from signaldesk.knowledge import store as knowledge
from signaldesk.knowledge.models import Document
from signaldesk.llm import store as llm
from signaldesk.office import functions
from signaldesk.office.world import store as world
from tests.fakes.model import FakeModel
from tests.support.office_desk import Office

_SKILLS = ["前端", "后端", "测试", "设计", "产品", "数据", "运维"]
_CHATS = [f"oc_{number:032x}" for number in range(0xA11CE << 108, 2**128, 2**123)]
_TIMES = ("received_at", "created_at", "at", "shown_at", "due_at")
_FAULTS = {
    "failed": "Feishu answered 230002: the bot is not in that chat.",
    "unknown": "It may or may not have arrived. Its process was stopped while sending.",
}
_SIGNAL = "导出报表偶尔报错"


def fill(desk, sizes):
    with Office(desk) as office, FakeModel(name=MODEL) as model:
        with office.db.writing() as conn:
            members, projects = _team(conn, sizes, office.today)
        desk.configure(model)
        extracted = {"type": "bug", "priority": "medium", "confidence": 0.9}
        office.script(
            model,
            feishu_signal_extraction=lambda data: extracted | {"title": data["message"].removeprefix("记一下：")},
        )

        def say(text, **more):
            sender, chat = f"ou_{random.randrange(1, len(members)):04}", random.choice(_CHATS)
            where = {"channel": "feishu", "chat": chat, "sender": sender, "private": False}
            return office.say(text, message_id=_message_id(), **where | more)

        noted, chatter = say(f"记一下：{_SIGNAL}"), say("哈哈哈", addressed=False)
        desk.configure(**dict.fromkeys(model.settings, ""))
        asked = say("预算还剩多少")
        with office.db.writing() as conn:
            _copy_messages(conn, sizes, desk.app.settings().timezone, noted, [asked, chatter, chatter])
        for name in ("供应商门户网站", "会员积分系统", "智能客服系统", "移动端改版", "数据看板平台"):
            say(f"立项 {name} {random.choice(['两个月内', '三周内', '半年内'])} 预算{random.randint(8, 40)}万")
        for text in (f"{projects[0]}进度怎么样", "这周谁有空", "任务3推迟一天", "有哪些风险", "那个怎么弄"):
            say(text)
        with office.db.writing() as conn:
            _settle_sends(conn)


def _message_id():
    return f"om_{random.getrandbits(128):032x}"


def _team(conn, sizes, today):
    editor, members, projects = world.Editor(conn), prose.members(sizes.members), prose.projects(sizes.members // 2)
    for number, name in enumerate(members):
        own = {"skills": random.sample(_SKILLS, 2), "hourly_cost": random.randrange(100, 400, 10)}
        editor.save("members", {"name": name, "chat_ids": [f"ou_{number:04}"], **own})
        conn.execute(chat_people.insert().values(id=f"feishu:ou_{number:04}", name=name, seen_at=time.time()))
    for name in projects:
        budget, deadline = random.randint(10, 90) * 10_000, today + timedelta(random.randint(20, 150))
        money = {"budget": budget, "spent": round(budget * random.random(), -3)}
        editor.save("projects", {"name": name, "owner": random.choice(members), "deadline": deadline, **money})
        risk = {"title": prose.signal()[1], "level": random.choice(["high", "medium", "low"])}
        editor.save("risks", risk | {"project": name, "owner": random.choice(members)})
    for _ in range(sizes.tasks):
        days = random.randint(-120, 90)
        status = "done" if days < -5 else random.choice(["todo", "todo", "todo", "doing", "doing", "blocked", "done"])
        task = {"title": prose.task(), "project": random.choice(projects), "assignee": random.choice(members)}
        plan = {"estimate_hours": random.randint(2, 32), "due_date": today + timedelta(days), "status": status}
        editor.save("tasks", task | plan | {"skill": random.choice(_SKILLS)})
    editor.save("budgets", {"name": "年度研发预算", "amount": 5_000_000, "spent": 3_200_000})
    world.set_charter(conn, world.Charter(goals=["提升支付成功率", "降低客服成本"], approvers=members[:1]))
    return members, projects


def _rows_of(conn, answer):
    """By table, in an order that suits the foreign keys."""
    item = {"work_item_id": answer.work_item_id}
    wanted = {
        "ingest_events": {"id": answer.work_item_id},
        "work_items": {"id": answer.work_item_id},
        "plan_bundles": item,
        "decision_records": item,
        "ai_processing_logs": {"trace_id": answer.trace_id},
        "outbox": {"key": f"{answer.message_id}/reply"},
        "reply_receipts": {"source_message_id": answer.message_id},
    }
    return {
        name: [row._asdict() for row in conn.execute(sa.select(metadata.tables[name]).filter_by(**where))]
        for name, where in wanted.items()
    }


def _copy_messages(conn, sizes, zone, noted, others):
    """Each signal's message is followed by one other."""
    originals = {answer.trace_id: _rows_of(conn, answer) for answer in (noted, *others)}
    tables, rows, said = metadata.tables, defaultdict(list), []
    last = {
        name: conn.scalar(sa.select(sa.func.max(tables[name].c.id))) for name in (*_rows_of(conn, noted), "signals")
    }
    count, project_ids = 2 * (sizes.signals - 1), list(conn.scalars(sa.select(world.projects.c.id)))
    for number in range(count):
        age = sizes.days * DAY * (1 - (number + 1) / count) + 600
        answer = random.choice(others) if number % 2 else noted
        original, (kind, text), chat = originals[answer.trace_id], prose.signal(), random.choice(_CHATS)
        message, trace_id, at = (
            original["ingest_events"][0]["message"],
            f"{random.getrandbits(64):016x}",
            time.time() - age,
        )
        swaps = {answer.trace_id: trace_id, answer.message_id: _message_id(), message["chat_id"]: chat}
        swaps[message["sender_id"]] = f"ou_{random.randrange(sizes.members):04}"
        if answer is noted:
            last["signals"] += 1
            swaps |= {_SIGNAL: text, "S1": f"S{last['signals']}"}
        item_id = _copy(original, swaps, age, last, rows)
        if answer is noted:
            settled = random.choice(["accepted", "accepted", "declined", "converted"])
            signal = {"id": last["signals"], "title": text, "type": kind, "chat": f"feishu:{chat}", "created_at": at}
            signal |= {"priority": random.choice(["low", "medium", "high"]), "confidence": 0.9}
            rows["signals"].append(signal | {"status": "open" if age < 30 * DAY else settled})
            rows["signal_reports"].append({"signal_id": last["signals"], "work_item_id": item_id, "text": text})
            rows["project_signal_links"].append(
                {"signal_id": last["signals"], "project_id": random.choice(project_ids)}
            )
            day = datetime.fromtimestamp(at, zone).date().isoformat()
            source = f"feishu:{chat}#{swaps[answer.message_id]}"
            said.append(Document(f"message:{item_id}", "chat", day, source, text, "", f"feishu:{chat}"))
            for function in (functions.EXTRACT, random.choice([functions.CLASSIFY, functions.ANSWER, functions.SIZE])):
                tokens = random.randint(600, 2400), random.randint(30, 200)
                call = llm.Call(trace_id, function.name, MODEL, at, random.uniform(0.5, 3), *tokens, None, "")
                llm.log(conn, [call], day)
    for table in metadata.sorted_tables:
        if rows[table.name]:
            conn.execute(table.insert(), rows[table.name])
    knowledge.put(conn, said)


def _copy(original, swaps, age, last, rows):
    """Adds the copy to `rows`, under the ids that follow `last`, and returns its work item's."""
    text = json.dumps(original, ensure_ascii=False)
    for old, new in swaps.items():
        text = text.replace(old, new)
    shift = time.time() - age - original["ingest_events"][0]["received_at"]
    for name, copies in json.loads(text).items():
        for row in copies:
            row["id"] = last[name] = last[name] + 1
            links = {"work_item_id": last["ingest_events"], "send_id": last["outbox"]}
            row |= {column: value for column, value in links.items() if row.get(column)}
            row |= {column: row[column] + shift for column in _TIMES if row.get(column)}
            rows[name].append(row)
    rows["ingest_events"][-1]["answer"]["work_item_id"] = last["ingest_events"]
    return last["ingest_events"]


def _settle_sends(conn):
    outbox, receipts = metadata.tables["outbox"], metadata.tables["reply_receipts"]
    conn.execute(outbox.update().values(status="sent", attempts=1, receipt={"message_id": _message_id()}))
    conn.execute(receipts.update().values(shown_at=receipts.c.created_at + 0.3))
    for status, send_id in zip(("failed", "unknown", "failed"), (-14, -19, -40), strict=True):
        send_id += conn.scalar(sa.select(sa.func.max(outbox.c.id)))
        conn.execute(
            outbox.update().filter_by(id=send_id).values(status=status, last_error=_FAULTS[status], receipt=None)
        )
        conn.execute(receipts.update().filter_by(send_id=send_id).values(shown_at=None))
