"""The fake is only worth as much as its likeness to Feishu, so Feishu's own client must work against it."""

import json
import subprocess
import sys
from pathlib import Path

from signaldesk.chat.feishu import cards
from signaldesk.chat.models import Button, Offer
from tests.fakes.feishu import APP_ID, BOT, SECRET, FakeFeishu
from tests.support.desk import eventually


def test_the_official_sdk_works_against_the_fake():
    card = json.dumps(cards.offering(Offer("x", "title", "body", "hint", [Button("Go", "go")]), with_body=True))
    program = Path(__file__).with_name("sdk_client.py")
    with FakeFeishu() as feishu, subprocess.Popen([sys.executable, program, feishu.url, APP_ID, SECRET, card]) as sdk:
        try:
            eventually(lambda: feishu.sockets.pings, 120)
            assert feishu.say("你好", parts=3).ack.code == 200
            reply, report = feishu.sent()
            assert feishu.click(reply, reply.buttons["Go"]).data == {"toast": {"type": "info", "content": "ou_lin go"}}
        finally:
            sdk.kill()
    assert json.loads(report.text) == {
        "text": "@_user_1 你好",
        "mention": BOT,
        "is_same": True,
        "history": ["user", "app"],
        "chats": ["oc_team"],
    }
