"""Messages sent to a real `serve` through every fault at once. The faults are seeded; their timing is not."""

import random
import re
import time
from collections import Counter

from tests.fakes.feishu import LOSE
from tests.support.desk import eventually
from tests.support.office_desk import Office

_RATE = 12  # messages a second
_FAULTS = {None: 88, LOSE: 4, 99991400: 2, 230020: 3, 230049: 1, 1500: 1, 99991663: 1}


def storm(desk, feishu, *, messages, kills, chats, seed=1):
    """Asserts that nothing was lost, doubled or reordered. Returns what was done to the bot."""
    dice, faults, done = random.Random(seed), random.Random(seed), Counter()
    feishu.sockets.ping_interval, feishu.sockets.redeliveries, feishu.latency = 0.5, (1.5, 6), 0.02
    server = desk.spawn("serve", "--port", 0)
    eventually(lambda: feishu.sockets.pings, 60)
    places = [f"oc_ou_{n}" if n % 4 == 0 else f"oc_{n}" for n in range(chats)]
    sent = [feishu.say("帮助", chat) for chat in places if chat.startswith("oc_ou_")]  # Feishu lists no direct chats
    owed = list(sent)

    def fault(api):
        (chosen,) = (
            faults.choices(list(_FAULTS), list(_FAULTS.values())) if api not in ("discover", "token") else [None]
        )
        done["lost answers" if chosen == LOSE else "refused calls"] += chosen is not None
        return chosen

    feishu.fault = fault
    events = ["kills"] * kills + ["dropped sockets", "silent sockets"] * max(kills // 2, 1)
    dice.shuffle(events)
    schedule = {(n + 1) * messages // (len(events) + 1): event for n, event in enumerate(events)}
    for number in range(len(sent), messages):
        chat = dice.choice(places)
        text = dice.choices(
            [f"记一下 第{number}号接口报错", "这周谁有空", "中午吃什么", f"立项 门户{number} 两个月内"], [5, 2, 3, 0.3]
        )[0]
        is_owed = chat.startswith("oc_ou_") or text != "中午吃什么"
        if (event := schedule.get(number)) is not None:  # so that it strikes a bot that is at work
            eventually(lambda: any(not line.is_silent for line in feishu.sockets.lines), 90)
        sent.append(said := feishu.say(text, chat, to_bot=is_owed, wait=False, parts=dice.choice([1, 1, 1, 3])))
        owed += [said] * is_owed
        if dice.random() < 0.15:
            feishu.push_again(dice.choice(sent[-30:]), wait=False)
            done["duplicates"] += 1
        time.sleep(dice.uniform(0, 0.04) if event else dice.expovariate(_RATE))
        if event == "kills":
            server.kill()
            server.wait()
            server = desk.spawn("serve", "--port", 0)
        elif event:
            (feishu.drop if event == "dropped sockets" else feishu.sockets.silence)()
        done[event] += 1

    rows = Office(desk).rows
    eventually(lambda: len(rows("ingest_events", waiting=False)) >= len(sent), 180)
    eventually(lambda: all(row.status == "sent" for row in rows("outbox")), 180)
    assert Counter(row.source_message_id for row in rows("work_items")) == Counter(said.id for said in sent)
    assert not rows("work_items", status="failed")
    for chat in places:
        assert [reply.parent for reply in feishu.sent(chat)] == [said.id for said in owed if said.chat == chat]
    assert len(rows("signal_reports")) == sum(bool(re.search("记一下", said.text)) for said in sent)
    return {name: count for name, count in done.items() if name} | {"replies": len(owed)}
