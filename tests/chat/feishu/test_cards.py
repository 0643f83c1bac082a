import time

import pytest

from tests.fakes.feishu import LOSE
from tests.support.desk import eventually

PROJECT = "立项 供应商门户 两个月内 预算20万"


@pytest.fixture
def team(bot):
    """小陈 approves."""
    bot.with_team(小陈="ou_chen", 小王="ou_wang")
    bot.charter(approvers=["小陈"])
    return bot


def projects(bot):
    return [row.name for row in bot.rows("projects")][2:]


def copy_for_chen(feishu):
    return [said for said in feishu.sent("oc_ou_chen") if said.kind == "interactive"][-1]


@pytest.mark.parametrize("frame", ["event", "card"])
def test_a_card_checks_who_clicked_acts_once_and_updates_itself(each_database, team, feishu, frame, monkeypatch):
    for module in ("office.kernel", "chat.feishu.session"):
        monkeypatch.setattr(f"signaldesk.{module}.TOAST_SECONDS", 2.2)
    card = team.ask(PROJECT, sender="ou_wang")
    confirm, copy = card.buttons["确认"], copy_for_chen(feishu)
    refused = feishu.click(card, confirm, "ou_wang", kind=frame).data
    assert refused["toast"]["type"] == "warning" and "小陈" in refused["toast"]["content"] and "card" not in refused
    first, again = (feishu.click(card, confirm, "ou_chen", event_id="e1", kind=frame).data for _ in range(2))
    assert first == again and first["toast"]["type"] == "success" and not card.buttons
    assert "这次没有改动" in feishu.click(copy, confirm, "ou_chen").data["toast"]["content"]
    team.settle()
    assert projects(team) == ["供应商门户"] and len(team.rows("work_items")) == 4
    assert all("已确认并执行 · 小陈" in each.text and "预算" in each.text and not each.buttons for each in (card, copy))
    assert [said.text[:3] for said in feishu.sent("oc_team")[1:]] == ["已立项"]


def test_an_approver_decides_in_person_and_the_chat_hears_of_it(team, feishu):
    card = team.ask(PROJECT, sender="ou_wang")
    assert "提出人：小王" in copy_for_chen(feishu).text
    for chat, sender in (("oc_other", "ou_chen"), ("oc_ou_wang", "ou_wang")):
        assert "没有方案" in team.ask("确认 #1", chat, sender).text
    assert team.ask("改到年底", "oc_ou_chen", "ou_chen").buttons and "取代" in card.text
    assert "已立项" in team.ask("确认", "oc_ou_chen", "ou_chen").text
    assert "已立项" in feishu.sent("oc_team")[-1].text and projects(team) == ["供应商门户"]


def test_an_approver_who_asks_is_not_sent_a_copy(team, feishu):
    team.ask(PROJECT, sender="ou_chen")
    assert not any(said.buttons for said in feishu.sent("oc_ou_chen"))


def test_a_proposal_from_another_channel_reaches_the_approver(team, feishu):
    team.say(PROJECT)
    team.settle()
    feishu.click(copy := copy_for_chen(feishu), copy.buttons["取消"], "ou_chen")
    team.settle()
    assert "已取消" in team.say("帮助").notices[0]


def test_a_reply_to_a_card_means_that_proposal(bot):
    older, newer = bot.ask(PROJECT), bot.ask("立项 会员商城 两个月内")
    assert "供应商门户" in bot.ask("取消", to_bot=False, parent=older.id).text.partition("\n")[0]
    assert newer.buttons and not older.buttons


def test_a_confirmation_counts_only_after_the_card_has_arrived(bot, feishu):
    feishu.fault = lambda api: 99991672 if api == "reply" else None
    feishu.say(PROJECT)
    eventually(lambda: bot.status.send_error)
    early = feishu.say("确认")
    assert eventually(lambda: bot.one("ingest_events", event_key=early.id).answer)["status"] == "rejected"
    feishu.fail("reply", LOSE)
    bot.run(bot.link.restart())
    bot.settle()
    assert "已立项" in bot.ask("确认").text


def test_an_expired_card_loses_its_buttons(bot, feishu):
    card = bot.ask(PROJECT)
    bot.update("work_items", expires_at=time.time() - 100)
    bot.settle()
    assert "已过期" in card.text and not card.buttons and feishu.sent()[-1].text.startswith("提出人，")


def test_a_slow_click_is_acknowledged_in_time_and_answered_in_the_chat(bot, feishu, monkeypatch):
    card = bot.ask(PROJECT)
    for module in ("office.kernel", "chat.feishu.session"):
        monkeypatch.setattr(f"signaldesk.{module}.TOAST_SECONDS", 0)
    assert feishu.click(card, card.buttons["确认"], "ou_stranger").code == 200
    bot.settle()
    assert "只有" in feishu.replies(card)[0].text and card.buttons


def test_a_yes_to_something_else_confirms_nothing(team, feishu):
    card, notice = team.ask(PROJECT, sender="ou_wang"), feishu.sent("oc_ou_chen")[0]
    answer, in_thread = team.ask("这周谁有空"), {"to_bot": False, "parent": card.id, "thread": "omt_1"}
    assert "不是一个方案" in team.ask("可以", "oc_ou_chen", "ou_chen", parent=notice.id).text
    assert "不是一个方案" in team.ask("确认", sender="ou_chen", parent=answer.id).text
    hail = feishu.say("{} 中午聊聊这个？", people=[("ou_chen", "小陈")], **in_thread)
    hint = team.ask("可以", sender="ou_chen", **in_thread)
    assert "请回复「确认」" in hint.text and not feishu.replies(hail) and not projects(team)
    assert "已立项" in team.ask("确认", sender="ou_chen", to_bot=False, parent=hint.id).text


def test_a_confirmation_sent_in_time_during_a_gap_counts(bot, feishu):
    bot.ask(PROJECT)
    bot.stop()
    said = feishu.say("确认")
    bot.update("work_items", expires_at=said.at / 1000 + 0.001)
    feishu.latency = 0.3
    bot.start()
    assert "已立项" in eventually(lambda: feishu.replies(said))[0].text


def test_an_approver_who_is_bound_later_gets_what_waits(bot, feishu):
    bot.with_team()
    bot.charter(approvers=["小陈"])
    bot.ask(PROJECT)
    bot.save("members", 4, chat_ids=["ou_chen"])
    bot.settle()
    assert "小陈 可回复" in copy_for_chen(feishu).text and "已立项" in bot.ask("确认", "oc_ou_chen", "ou_chen").text
