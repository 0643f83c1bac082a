from datetime import timedelta

import pytest


def changes(team, *texts, **more):
    before = {task.id: task._asdict() for task in team.rows("tasks")}
    for text in texts:
        team.say(text, **more)
    after = {task.title: (task._asdict(), before.get(task.id, {})) for task in team.rows("tasks")}
    changed = {
        title: {k: v for k, v in new.items() if v != old.get(k) and v and k != "id"}
        for title, (new, old) in after.items()
    }
    return {title: fields for title, fields in changed.items() if fields}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("登录页做完了", {"登录页开发": {"status": "done"}}),
        ("能帮我把数据库迁移那个任务标成完成吗", {"数据库迁移": {"status": "done"}}),
        ("任务３、４已完成✅", {"接口联调": {"status": "done"}, "压测": {"status": "done"}}),
        ("登录页开发做完了，压测还没做完", {"登录页开发": {"status": "done"}}),
        ("接口联调卡住了 在等对方给账号", {"接口联调": {"status": "blocked", "note": "在等对方给账号"}}),
        ("数据库迁移解除阻塞了", {"数据库迁移": {"status": "doing"}}),
        ("把压测从小张转给小李", {"压测": {"assignee": "小李"}}),
        ("压测 我来做", {"压测": {"assignee": "小王"}}),
        ("assign task 4 to 小赵", {"压测": {"assignee": "小赵"}}),
        ("取消灰度发布这个任务", {"灰度发布": {"status": "cancelled"}}),
        ("注册页开发做完了", {}),
        ("登录页测试做完了", {}),
        ("任务99完成了", {}),
        ("压测转给小明", {}),
        ("压测做完了吗", {}),
        ("数据库迁移不再阻塞了", {"数据库迁移": {"status": "doing"}}),
        *((text, {}) for text in ("支付重构延期到月底", "支付重构交给小赵", "支付重构做完了", "登录页面太卡了")),
        ("压测不做了", {"压测": {"status": "cancelled"}}),
        ("压测被机房卡住了", {"压测": {"status": "blocked", "note": "被机房卡住了"}}),
        ("压测 完成", {"压测": {"status": "done"}}),
        *(
            (text, {})
            for text in ("压测周五完成", "请把压测做完", "小张，把压测做完", "据说，压测做完了", "压测做完了一半")
        ),
        *((text, {}) for text in ("压测别转给小李", "不要取消压测任务", "如果顺利，压测就做完了")),
    ],
)
def test_a_task_changes_only_when_there_is_no_doubt_which(team, text, expected):
    assert changes(team, text) == expected


@pytest.mark.usefixtures("each_database")
def test_adding_and_moving(team):
    tomorrow = team.today + timedelta(1)
    added = changes(team, "给支付重构加个任务：写接口文档，小李负责，明天前，4小时")["写接口文档"]
    assert added == {
        "title": "写接口文档",
        "project": "支付重构",
        "assignee": "小李",
        "due_date": tomorrow,
        "estimate_hours": 4,
        "status": "todo",
    }
    assert changes(team, "接口文档推迟一周") == {"写接口文档": {"due_date": tomorrow + timedelta(7)}}
    assert changes(team, "接口文档从明天改到后天") == {"写接口文档": {"due_date": tomorrow + timedelta(1)}}


@pytest.mark.parametrize("answer", ["2", "会员积分的", "任务9"])
def test_the_next_message_says_which(team, answer):
    team.save("tasks", title="压测", project="会员积分")
    assert team.say("压测做完了").status == "needs_input"
    assert changes(team, answer, sender="小李") == {}
    team.say(answer)
    assert [task.status for task in team.rows("tasks", title="压测")] == ["todo", "done"]


def test_the_next_message_gives_what_was_missing(team):
    assert changes(team, "压测换人", "小李") == {"压测": {"assignee": "小李"}}
    assert changes(team, "登陆界面做完了", "登录页开发") == {"登录页开发": {"status": "done"}}
    assert changes(team, "联调任务做完了没改", "算了", "1") == {}


def test_members_are_known_by_first_name_and_never_by_a_part_of_anothers(team):
    for name in ("李明", "Alice Chen", "Will Turner"):
        team.save("members", name=name)
    assert changes(team, "压测转给李明亮", "算了") == {}
    assert changes(team, "assign task 4 to Alice") == {"压测": {"assignee": "Alice Chen"}}
    assert changes(team, "压测换人", "Will") == {"压测": {"assignee": "Will Turner"}}


def test_a_task_is_not_added_to_a_project_that_there_is_not(team):
    assert changes(team, "会员中心加个任务 埋点") == changes(team, "给会员中心加个任务：写文档") == {}
    assert changes(team, "会员积分")["写文档"]["project"] == "会员积分"


@pytest.mark.parametrize(
    "text", ["压测推迟到明天", "压测 改到明天", "压测转给小李，推迟到明天", "push 压测 back by 1 day"]
)
def test_a_waiting_proposal_does_not_take_a_tasks_change(team, text):
    proposed = team.say("立项 排班系统")
    assert changes(team, text)["压测"]["due_date"] == team.today + timedelta(1)
    assert team.item(proposed).status == "waiting_manual"


def test_the_review_says_what_follows(team):
    assert "#8 积分商城页面 现在可以开始" in [team.say(f"任务{n}做完了") for n in (6, 7)][1].reply
    assert "全部结束" in team.say("任务8做完了").reply
    team.save("tasks", 4, estimate_hours=900)
    assert "小李 超负荷" in team.say("压测转给小李").reply


def test_group_chat_changes_no_task(team):
    assert changes(team, "登录页开发做完了", addressed=False) == {}


def test_several_tasks_at_once_and_an_assignee_who_is_no_member(team):
    added = changes(team, "帮我给会员积分加两个任务：切图、埋点，我来做")
    assert {title: task["assignee"] for title, task in added.items()} == {"切图": "小王", "埋点": "小王"}
    assert "「小刘」不是已登记的成员" in team.say("加个任务：写文案，小刘负责").reply
