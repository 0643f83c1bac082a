import time
from datetime import datetime, timedelta

import pytest

from signaldesk.office.language.commands import Weekly, weekly


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("周报", Weekly("show")),
        ("给我看看支付重构本周的周报", Weekly("show")),
        ("发一下周报", Weekly("show")),
        ("weekly report please", Weekly("show")),
        ("订阅周报", Weekly("start")),
        ("每周发一次支付重构的周报", Weekly("start")),
        ("以后每周一早上九点半发周报", Weekly("start", 0, 570)),
        ("每周五 17:00 发周报", Weekly("start", 4, 1020)),
        ("周报改到星期天下午3点", Weekly("start", 6, 900)),
        ("send the weekly report every tuesday at 5pm", Weekly("start", 1, 1020)),
        ("别再发周报了", Weekly("stop")),
        ("stop the weekly report", Weekly("stop")),
        ("每周10点发周报", Weekly("start", None, 600)),
        ("每周五下午 5 点发周报", Weekly("start", 4, 1020)),
        ("能每周五发周报吗?", Weekly("start", 4)),
        ("send the weekly report every friday at 9", Weekly("start", 4, 540)),
        ("每周一和周五发周报", None),
        ("周报取消了吗?", None),
        ("不要取消周报", None),
        ("这周不用发周报", None),
        ("周报导出报错", None),
        ("订阅阮一峰的周报", None),
        ("周报写完了", None),
        ("我周五发周报", None),
        ("周五的周报", Weekly("show")),
    ],
)
def test_ways_to_ask(text, order):
    assert weekly(text, ["支付重构"]) == order


def test_the_report_has_the_weeks_news(team):
    team.say("接口联调做完了")
    team.save("tasks", 4, due_date=team.today + timedelta(3))
    team.save("tasks", 5, due_date=team.today - timedelta(1))
    answer = team.say("支付重构周报")
    headings = [line for line in answer.reply.splitlines()[3:] if not line.startswith("- ")]
    assert answer.intent == "query.read_only" and headings == [
        "这七天完成的：",
        "阻塞：",
        "逾期：",
        "七天内到期：",
        "风险：",
    ]
    assert "接口联调" in answer.reply and "支付接口设计" not in answer.reply and "会员积分" not in answer.reply


def test_a_chat_reports_on_the_projects_that_it_proposed(team):
    team.say("立项 供应商门户 两个月内")
    team.say("确认")
    assert "支付重构" not in team.say("周报").reply and "支付重构" in team.say("周报", chat="other").reply


def test_it_comes_once_however_many_weeks_were_missed(each_database, bot, feishu):
    bot.with_team()
    assert "每周一 09:00" in bot.ask("每周一早上发会员积分的周报").text
    bot.update("weekly_reports", due_at=time.time() - 30 * 86400)
    bot.settle()
    due = datetime.fromtimestamp(bot.one("weekly_reports").due_at, bot.app.settings().timezone)
    (report,) = feishu.sent()[1:]
    assert "会员积分" in report.text and "支付重构" not in report.text
    assert (due.weekday(), due.hour) == (0, 9) and 0 < due.timestamp() - time.time() <= 7 * 86400
    assert "不再发" in bot.ask("取消周报").text and not bot.rows("weekly_reports")
