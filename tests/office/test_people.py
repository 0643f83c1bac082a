from datetime import UTC, datetime, timedelta

import pytest

from signaldesk.office import notices
from signaldesk.office.language.commands import MENTION, Binding, binding

WANG, BOSS = ("ou_wang", "王 小明"), ("ou_boss", "老板")


@pytest.mark.parametrize(
    ("text", "role", "name"),
    [
        ("绑定 @ 为 小王", "member", "小王"),
        ("把@绑定到成员小王", "member", "小王"),
        ("@ 是小王。", "member", "小王"),
        ("小王是@", "member", "小王"),
        ("绑定 @ 为 成龙", "member", "成龙"),
        ("绑定 @ 为 小王子", "member", "小王子"),
        ("添加成员 @ @", "member", None),
        ("把 @ 加为成员", "member", None),
        ("绑定 @", "member", None),
        ("绑定 @ 为 小王 谢谢", "member", "小王"),
        ("绑定 @ 为新成员 赵六吧", "member", "赵六"),
        ("绑定 @ 为 小王，并设为审批人", "approver", "小王"),
        ("我是小王", "member", "小王"),
        ("绑定我为 阿飞", "member", "阿飞"),
        ("bind @ as Lin Yi", "member", "Lin Yi"),
        ("add @ as a member", "member", None),
        ("I'm Will", "member", "Will"),
        ("请把 @ 设为审批人", "approver", None),
        ("make @ an approver", "approver", None),
        ("撤销 @ 的审批人", "no_approver", None),
    ],
)
def test_ways_to_bind(text, role, name):
    assert binding(text.replace("@", MENTION), ["小王", "Will"]) == Binding(role, name, "@" not in text)


@pytest.mark.parametrize(
    "text",
    [
        "@ 是审批人吗",
        "我是审批人？",
        "is @ an approver",
        "@ 不是审批人吧",
        "@ 把 @ 设为审批人",
        "添加 @ 为审批人 移除 @",
        "绑定 @ 为 小王 好了",
        "把压测转给 @",
        "@ 的任务",
        "我的手机绑定失败",
        "@ 不是小王",
        "我是新来的",
        "我们的成员",
        "我们的审批人",
        "@ 说成员列表打不开",
        "帮我把小王设为审批人",
        "帮我添加成员 小周",
        "我们成员有哪些",
        "show me the members",
        "给我审批人",
    ],
)
def test_what_binds_nobody(text):
    assert binding(text.replace("@", MENTION), ["小王"]) is None


def direct(bot, person):
    bot.settle()
    return [said.text for said in bot.feishu.sent(f"oc_{person}")]


def test_the_first_approver_takes_the_operator_and_then_binds_the_rest(bot, desk, feishu):
    bot.with_team()
    card = bot.ask("把 {} 设为审批人", sender="ou_boss", people=[BOSS])
    assert "office confirm 1" in card.text and "只有" in bot.ask("确认", sender="ou_boss").text
    assert "已是审批人" in desk.cli("office", "confirm", 1).stdout
    assert bot.one("members", name="老板").weekly_hours == 0
    assert "已绑定" in bot.ask("绑定 {} 为 小王", sender="ou_boss", people=[WANG]).text and not card.buttons
    assert bot.one("members", name="小王").chat_ids == ["小王", "feishu:ou_wang"]
    assert "转交任务 #4" in bot.ask("把压测转给{}", people=[WANG]).text and bot.one("tasks", id=4).assignee == "小王"


def test_no_policy_lets_a_stranger_take_a_members_place(bot, desk):
    desk.write(desk.home.policy, [{"rule_id": "all", "action": {"decision": "keep"}}])
    bot.with_team(小王="ou_wang")
    assert "已绑定" in bot.ask("我是小李", sender="ou_li").text
    for claim in ("我是小王", "我是审批人"):
        assert bot.ask(claim, sender="ou_li").buttons and "只有" in bot.ask("确认", sender="ou_li").text


def test_a_namesake_does_not_take_a_members_place(bot, desk):
    bot.with_team(小陈="ou_chen")
    bot.charter(approvers=["小陈"])
    assert "另一个人" in bot.ask("添加成员 {}", sender="ou_chen", people=[("ou_other", "小陈")]).text
    assert "somebody else" in desk.cli("office", "bind", "ou_other", code=2).stderr


def test_the_operator_binds_from_the_list_of_senders(bot, desk):
    bot.with_team()
    bot.ask("帮助", sender="ou_li")
    assert "ou_li  not bound  in oc_team: 帮助" in desk.cli("office", "people").stdout
    assert "give one" in desk.cli("office", "bind", "ou_li", code=2).stderr
    assert desk.json("office", "bind", "ou_li", "小李", "--approver")["is_approver"]
    assert not desk.json("office", "bind", "ou_li", "小赵")["is_approver"]
    assert bot.one("members", name="小李").chat_ids == ["小李"]


def test_each_is_told_once_of_what_concerns_them(each_database, bot):
    bot.with_team(小张="ou_zhang", 小李="ou_li", 小赵="ou_zhao")
    assert ["压测" in text for text in direct(bot, "ou_zhang")] == [True]
    before = {person: len(direct(bot, person)) for person in ("ou_zhang", "ou_li", "ou_zhao")}

    def news():
        found = {person: direct(bot, person)[count:] for person, count in before.items()}
        before.update({person: before[person] + len(texts) for person, texts in found.items()})
        return {person: [text.split("：")[0] for text in texts] for person, texts in found.items() if texts}

    bot.ask("压测卡住了", sender="ou_zhang")
    assert news() == {"ou_li": ["任务阻塞了"]}  # the project's owner, and not who said so
    bot.save("tasks", 4, status="doing", assignee="小赵")
    assert news() == {"ou_zhao": ["分配给你的任务"]}
    bot.save("tasks", 4, due_date=bot.today - timedelta(2))
    assert news() == {"ou_li": ["任务逾期了"], "ou_zhao": ["任务逾期了"]}
    bot.stop()
    bot.start()
    for status in ("paused", "active"):
        bot.save("projects", 1, status=status)
        assert news() == {}


def test_nobody_is_woken_at_midnight():
    assert [notices.day_of(datetime(2027, 3, 2, hour, tzinfo=UTC)).day for hour in (0, 8, 9)] == [1, 1, 2]


def test_without_a_bot_nothing_piles_up(team):
    team.save("members", 1, chat_ids=["ou_wang"])
    team.charter(approvers=["小王"])
    team.say("立项 供应商门户 两个月内")
    assert not team.rows("outbox")
