from datetime import timedelta

import pytest

from signaldesk.office.language.dates import find_deadline
from tests.support.office_desk import message
from tests.support.samples import rule

REQUEST = "立项 供应商门户网站 三个月内 预算20万"


def projects(office):
    return [row.name for row in office.rows("projects")][2:]


def staffing(office, answer):
    return {step["title"]: step["assignee"] for step in office.item(answer).plan["steps"]}


@pytest.mark.usefixtures("each_database")
def test_from_request_to_staffed_project(team):
    proposed = team.say(REQUEST)
    assert (proposed.intent, proposed.status, projects(team)) == ("project.create", "waiting_manual", [])
    assert all(
        words in proposed.reply for words in ("供应商门户网站", "20万", "P80", "按期概率", "前端开发 · 32 小时 · 小王")
    )
    assert team.item(proposed).decisions.keys() == {"strategy", "tactics", "simulation", "policy"}
    assert team.one("notifications", settled_at=None).recipients == ["小王"]
    assert team.say("确认").status == "completed"
    project, tasks = team.one("projects", name="供应商门户网站"), team.rows("tasks", project="供应商门户网站")
    assert (project.budget, project.deadline) == (200_000, find_deadline("三个月内", team.today).value)
    assert {task.title: task.assignee for task in tasks} == staffing(team, proposed)
    assert tasks[-1].depends_on == [tasks[-2].id] and team.rows("notifications", settled_at=None) == []
    item = team.item(proposed)
    assert (item.status, item.decided_by, "review" in item.decisions) == ("completed", "http:小王", True)
    assert [step["step"] for step in item.trace] == [
        "received", "understood", "strategy", "tactics", "simulation", "policy", "planned", "indexed",
        "waiting_manual", "reply", "executing", "reviewing", "completed",
    ]  # fmt: skip
    again = team.say("确认")
    assert (again.status, projects(team)) == ("rejected", ["供应商门户网站"]) and "已确认并执行" in again.reply


def test_an_empty_world_says_what_it_could_not_judge(office):
    reply = office.say("立项 供应商门户").reply
    assert all(words in reply for words in ("未能判断", "没有登记成员", "没有目标", "没有登记当前的预算", "P50"))
    assert "没有执行人" in office.say("确认").reply and office.rows("tasks")


def test_only_the_requester_confirms_when_no_approver_is_named(team):
    team.say(REQUEST)
    for who in ({"sender": "小李"}, {"chat": "other"}, {"channel": "mcp"}):
        assert {team.say(text, **who).status for text in ("确认", "继续", "取消", "改到月底", "确认 #1")} == {
            "rejected"
        }
    assert "供应商" not in team.say("确认 #1", chat="other").reply
    assert team.hear("确认").status == "ignored" and projects(team) == []


def test_only_an_approver_confirms_and_nobody_can_pose_as_one(team):
    team.save("members", name="周总", chat_ids=["ou_boss", "http:zhou"])
    team.charter(approvers=["周总"])
    assert "周总 可回复" in team.say(REQUEST).reply
    for sender in ("小王", "周总", "ou_boss", "feishu:ou_boss"):
        assert "只有 周总" in team.say("确认", sender=sender).reply
    assert team.say("改到年底").status == "waiting_manual" and projects(team) == []
    assert team.say("同意", sender="zhou").status == "completed" and len(projects(team)) == 1


def test_a_confirmation_counts_only_after_the_proposal_was_shown(team):
    _, early = team.together(message(REQUEST), message("确认"))
    assert early.status == "rejected" and "出来之前" in early.reply
    _, blind = team.together(message("改到年底"), message("确认"))
    assert blind.status == "rejected" and projects(team) == []


def test_which_proposal_is_meant(team):
    first, *_ = [
        team.say(f"立项 {name}", message_id=name) for name in ("排班系统", "供应商门户", "数据脱敏", "机房搬迁")
    ]
    team.say("立项 别人的事", sender="小李")
    assert "机房搬迁" in team.say("取消").reply.splitlines()[0]
    assert team.say("确认档案系统的方案").status == team.say("确认", reply_to="unknown").status == "rejected"
    assert "供应商门户" in team.say("取消供应商门户的方案").reply.splitlines()[0]
    team.say("确认", reply_to=first.message_id)
    assert projects(team) == ["排班系统"]


@pytest.mark.parametrize(
    "text",
    [
        "确认 报表中心",
        "取消 报表中心",
        "先别立项 报表中心",
        "我确认一下",
        "代码写好了，提交吧",
        "不要取消",
        "好的",
        "我们要做一个发票系统，两周内上线，让小李负责",
    ],
)
def test_what_leaves_a_proposal_alone(team, text):
    proposed = team.say(REQUEST)
    team.say(text)
    assert team.item(proposed).status == "waiting_manual"


@pytest.mark.parametrize(
    ("text", "statuses"),
    [
        *((text, ["completed", "waiting_manual"]) for text in ("确认 1", "确认1号", "confirm 1", "批准 商城")),
        ("会员商城不做了", ["cancelled", "waiting_manual"]),
        ("会员商城的预算改成12万", ["superseded", "waiting_manual"]),
        *(
            (text, ["waiting_manual", "superseded"])
            for text in ("项目名改成采购", "负责人是小李", "预算太多了，8万吧", "make it 150k")
        ),
        ("会员积分预算改成20万", ["waiting_manual"] * 2),
        ("取消 商城", ["cancelled", "waiting_manual"]),
        *((text, ["superseded", "waiting_manual"]) for text in ("会员商城改到月底", "把会员商城的方案改到月底")),
        *((text, ["waiting_manual", "superseded"]) for text in ("确认，预算10万", "同意，月底前上线")),
        *((text, ["waiting_manual"] * 2) for text in ("确认 #2 取消 #1", "同意，预算砍一半", "确认 7")),
    ],
)
def test_among_two_proposals(team, text, statuses):
    tasks, proposals = team.rows("tasks"), [team.say(f"立项 {name}") for name in ("会员商城", "供应商门户")]
    team.say(text)
    assert [team.item(proposed).status for proposed in proposals] == statuses and team.rows("tasks")[:8] == tasks


def test_task_updates_at_the_gate_stand_apart_and_are_checked_again(desk, team):
    desk.write(desk.home.policy, [])
    first, second = team.say("任务3转给小李"), team.say("任务7做完了")
    team.save("tasks", 7, status="cancelled")
    assert "情况变了" in team.say("确认").reply and team.item(first).status == "waiting_manual"
    assert (team.item(second).status, team.one("tasks", id=7).status) == ("superseded", "cancelled")


def test_one_persons_plan_shows_no_cost(team, model):
    team.script(model, feishu_task_orchestration={"tasks": [{"title": "页面", "skill": "前端", "hours": 100}]})
    assert "成本约" not in team.say(REQUEST).reply


def test_a_request_says_who_and_who_not(team):
    proposed = team.say("立项 报表系统，不要让小李参与，测试让小陈做，负责人赵六 月底前")
    plan, staff = team.item(proposed).plan, staffing(team, proposed)
    assert "小李" not in staff.values() and staff["测试验收"] == "小陈" and "「赵六」不是" in proposed.reply
    assert plan["request"]["deadline"] == str(find_deadline("月底", team.today).value)
    assert "档案平台" in team.say("把名字改成档案平台").reply and "已取消" in team.say("算了，太贵了").reply


def test_a_confirmation_sent_twice_in_haste_does_not_reach_the_next_proposal(team):
    team.say("立项 排班系统"), team.say("立项 供应商门户"), team.say("立项 供应商门户")
    team.together(message("确认"), message("确认"))
    assert (
        projects(team) == ["供应商门户"] and team.one("work_items", status="waiting_manual").title == "立项「排班系统」"
    )


def test_revisions_plan_and_simulate_again(team):
    first = team.say("立项 供应商门户网站 明天上线 预算20万")
    later = team.say("改到明年年底，预算改成15万")
    assert [team.item(answer).plan["forecast"]["on_time"] for answer in (first, later)] == [0, 1]
    assert team.item(first).status == "superseded" and "已被 #2 取代" in team.say("确认 #1").reply
    assert staffing(team, team.say("换成小赵"))["上线发布"] == "小赵"
    assert staffing(team, team.say("前端换成小陈"))["前端开发"] == "小陈"
    assert "小陈" not in staffing(team, team.say("小陈换成小李")).values()
    assert staffing(team, team.say("把测试验收交给小王"))["测试验收"] == "小王"
    assert team.say("换成小明").status == "needs_input"
    team.say("名字改成采购平台"), team.say("确认")
    assert (team.one("projects", name="采购平台").budget, team.one("projects", name="采购平台").owner) == (
        150_000,
        "小赵",
    )


@pytest.mark.parametrize(
    ("change", "asks_again"),
    [
        (lambda team: team.save("tasks", title="小事", assignee="小王", estimate_hours=1), False),
        (lambda team: team.save("tasks", title="大事", assignee="小王", estimate_hours=400), True),
        (lambda team: team.save("members", 1, skills=["法务"]), True),
        (lambda team: team.save("members", 1, name="王工", chat_ids=["小王"]), True),
        (lambda team: team.save("budgets", 1, amount="40万"), True),
    ],
)
def test_a_world_that_has_changed_enough_asks_again(team, change, asks_again):
    team.say(REQUEST)
    change(team)
    answer = team.say("确认")
    assert (answer.status == "waiting_manual", "情况变了" in answer.reply, not projects(team)) == (asks_again,) * 3
    team.say("确认")
    assert len(projects(team)) == 1


@pytest.mark.usefixtures("each_database")
def test_a_proposal_expires_and_its_requester_is_told_once(team):
    item = team.item(proposed := team.say(REQUEST))
    assert item.expires_at - item.received_at == pytest.approx(timedelta(hours=72), abs=timedelta(seconds=30))
    team.update("work_items", expires_at=1)
    assert team.say("谢谢", sender="小李").notices == []
    late = team.say("确认")
    assert (late.status, team.item(proposed).status, projects(team)) == ("rejected", "expired", [])
    assert "已过期" in late.notices[0] and team.say("谢谢").notices == []


def test_the_operator_decides_anywhere_and_the_chat_is_told(team):
    team.charter(approvers=["小李"])
    team.say(REQUEST)
    assert team.say("confirm #1", channel="operator").status == "completed"
    assert "已立项" in team.say("谢谢").notices[0]


def test_the_policy_is_the_users_and_its_strictest_rule_wins(desk, team):
    rules = [
        rule("small", "keep", ("project.budget", "lte", 50_000)),
        rule("late", "review", ("project.on_time", "lte", 0.5)),
        rule("never", "drop", ("project.is_excluded", "eq", True)),
    ]
    desk.write(desk.home.policy, rules)
    texts = (
        "立项 排班系统 预算3万",
        "立项 门禁 预算3万 明天上线",
        "立项 区块链钱包 预算1万",
        "记一下 导出乱码",
        "谁有空",
    )
    assert [team.say(text).status for text in texts] == [
        "completed",
        "waiting_manual",
        "rejected",
        *["waiting_manual"] * 2,
    ]
    assert "空余" in team.say("确认").reply and "已记录信号" in team.say("确认").reply
    assert team.hear("立项 考勤 预算1万").reply == "" and projects(team) == ["排班系统"]
    desk.write(desk.home.policy, [rule("typo", "keep", ("project.bugdet", "lte", 1))])
    broken = team.say("立项 考勤")
    assert broken.status == "waiting_manual" and "Did you mean 'project.budget'" in broken.reply
    assert team.say("确认").status == "failed"
    desk.write(desk.home.policy, [])
    assert team.say("确认").status == "completed"


def test_a_model_drafts_and_code_still_computes(team, model):
    tasks = [
        {"title": "接口", "skill": "Java", "hours": 24, "after": [1, 2, 9]},
        {"title": "页面", "skill": "前端", "hours": 16, "after": [1]},
    ]
    team.script(
        model,
        feishu_project_prefill={"name": "别的名字", "deadline": "2099-01-01", "owner": "小张", "exclusion": "游戏"},
        feishu_task_orchestration={"tasks": tasks},
        feishu_new_project_brief={"brief": "让供应商自助对账。"},
    )
    proposed = team.say(REQUEST)
    assert staffing(team, proposed) == {"接口": "小李", "页面": "小王"} and "章程排除了「游戏」" in proposed.reply
    team.say("确认")
    project = team.one("projects", name="供应商门户网站")
    assert (project.description, project.owner, project.deadline.year < 2099) == ("让供应商自助对账。", "小王", True)
    assert "hourly_cost" not in str(model.calls)


def test_a_model_that_fails_is_named_and_done_without(team, model):
    team.desk.configure(LLM_API_KEY="wrong")
    answer = team.say(REQUEST)
    assert answer.status == "waiting_manual" and "通用模板" in answer.reply and "Check LLM_API_KEY" in answer.reply


def test_a_proposals_number_is_not_taken_for_a_tasks(team):
    team.say("立项 供应商门户 3月底前")
    revised = team.say("方案 #1 改到年底", channel="operator", chat="elsewhere")
    assert (revised.intent, revised.status) == ("followup.revise", "waiting_manual")
    assert not any(task.due_date for task in team.rows("tasks"))
