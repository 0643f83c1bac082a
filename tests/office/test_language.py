import string
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from signaldesk.core.words import catalogue
from signaldesk.office.deciding import requests
from signaldesk.office.language.dates import add_workdays, find_deadline, find_shift, workdays
from signaldesk.office.language.intents import read
from signaldesk.office.language.numbers import find_budget, narrow
from signaldesk.office.language.text import clean
from signaldesk.office.world.snapshot import World

WEDNESDAY = date(2026, 3, 11)
# Model-labelled. A leading ~ marks a message that is not addressed to the bot.
WORDINGS = {
    "query.read_only": "账期项目到哪一步了|可以立项吗|任务3完成了吧|怎么取消订阅"
    "|who approved that|官网改版的进度|列出进行中的任务|帮我确认一下预算",
    "project.create": "立项：供应商门户|能帮我起个风控项目吗"
    "|我们要做一个排班系统，5月底上线|kick off a project for audit logs",
    "signal.create": "记一下，为什么导出这么慢|取消订单的按钮没反应|结算页面卡住了"
    "|~用户投诉收不到验证码|idea: dark mode|订阅页面报错了",
    "signal_source.onboard": "盯一下 blog.example.com|能订阅 https://a.example.com/rss?key=1 吗|把官方公众号加成信号源",
    "task.update": "联调搞定了|压测改到周五|把任务5交给小李|新增任务：写手册|取消任务7|assign the docs task to Sam",
    "followup.confirm": "@bot 确认|看过了，同意|可以|lgtm|批准 #3",
    "followup.cancel": "不同意|太贵了，算了吧|never mind",
    "followup.continue": "继续吧|go on",
    "followup.revise": "改到月底|换成小王|预算砍到十万|同意，但是改到下周五|make it end of April|前端换成小李",
    "digest.pick": "精选 2、4|save item 3",
    "ignore": "不要再订阅 https://a.example.com 了|好的|在吗|👍|~确认"
    "|~立项 供应商门户|~登录接口是不是挂了？|~我快崩溃了|~支付报错已经修复了|确认，但要先问问老板",
}


@pytest.mark.parametrize(("intent", "text"), [(k, text) for k, texts in WORDINGS.items() for text in texts.split("|")])
def test_plain_wordings(intent, text):
    reading = read(clean(text.lstrip("~")), addressed=text[0] != "~")
    assert reading.intent == intent and (intent == "ignore" or not reading.doubt)


@pytest.mark.parametrize(
    "text",
    [
        "压测还没做完",
        "压测快做完了",
        "压测明天能完成",
        "如果压测完成了就上线",
        "压测完成了80%",
        "the load test isn't done",
    ],
)
def test_what_is_not_done_yet_is_no_order(text):
    reading = read(text, addressed=True)
    assert reading.intent != "task.update" or reading.doubt


@given(st.text("确认立项任务完成，。？ 月底3万#aiurl:/", max_size=30), st.booleans())
def test_any_text_is_read_and_one_not_addressed_to_us_orders_nothing(text, addressed):
    assert addressed or read(clean(text), addressed=addressed).intent in ("ignore", "signal.create")
    read(clean(text), addressed=True), requests.read(text, World(), WEDNESDAY)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("下周五", "03-20"), ("本周五前", "03-13"), ("周二", "03-17"), ("下下周", "03-27"), ("后天", "03-13"),
        ("3月底前", "03-31"), ("月底", "03-31"), ("下个月10号", "04-10"), ("五月中旬", "05-20"),
        ("４月１５日", "04-15"),
        ("两周内", "03-25"), ("一个半月内", "04-26"), ("5个工作日内", "03-18"), ("Q2", "06-30"), ("年底", "12-31"),
        ("4月1日开始，6月底上线", "06-30"), ("2026/7/1", "07-01"), ("国庆前", "09-30"),
        ("end of April", "04-30"), ("by next Friday", "03-20"), ("in 3 weeks", "04-01"), ("May 5th", "05-05"),
        ("due April 15", "04-15"), ("版本2 月底前", "03-31"), ("4.15上线", "04-15"),
        ("2月30日", None), ("数据看板2.0", None), ("每周五的周报", None), ("3号任务", None), ("it may slip", None),
    ],
)  # fmt: skip
def test_deadlines(text, day):
    found = find_deadline(narrow(text), WEDNESDAY)
    assert (found and str(found.value)) == (day and f"2026-{day}")


def test_a_month_long_past_is_next_years_and_a_shift_counts_from_the_old_date():
    assert find_deadline("1月底", WEDNESDAY).value == date(2027, 1, 31)
    assert [find_shift(text, WEDNESDAY).value.day for text in ("推迟一周", "提前两天", "push it by 3 days")] == [
        18,
        9,
        14,
    ]


@given(st.dates(date(2020, 1, 1), date(2030, 1, 1)), st.integers(1, 400))
def test_workdays_agree_with_counting(start, count):
    end = add_workdays(start, count)
    days = [start + timedelta(n) for n in range(1, (end - start).days + 1)]
    assert end.weekday() < 5 and sum(day.weekday() < 5 for day in days) == count == workdays(start, end)


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("预算20万", 200_000), ("8w", 80_000), ("三万五的预算", 35_000), ("经费 12,000 元", 12_000),
        ("budget $1.5m", 1_500_000),
        ("预算20-30万", 300_000), ("with a budget of 50k", 50_000),
        ("10万用户的迁移", None), ("4k 播放器", None), ("预算再看一下", None), ("需要 2 人", None),
    ],
)  # fmt: skip
def test_budgets(text, amount):
    found = find_budget(text)
    assert (found and found.value) == amount


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("立项 供应商门户 下周五上线 预算20万", "供应商门户"),
        ("能不能帮忙新建一个排班系统的项目呀 5月底前要", "排班系统"),
        ("麻烦把对账自动化这事立项", "对账自动化"),
        ("给扫码点餐立个项吧🚀", "扫码点餐"),
        ("新项目 报表2.0 需要前端和后端各一人", "报表2.0"),
        ("搞个项目，名字就叫星火", "星火"),
        ("could you set up a new project for the audit log rollout?", "audit log rollout"),
        ("帮我立个项", ""),
    ],
)
def test_a_projects_name(text, name):
    assert requests.read(text, World(), WEDNESDAY).name == name


def test_everything_is_said_in_both_languages_with_the_same_blanks():
    for key, texts in catalogue("signaldesk.office").items():
        zh, en = (
            {name for _, name, _, _ in string.Formatter().parse(texts[language]) if name} for language in ("zh", "en")
        )
        assert zh == en, key


@pytest.mark.parametrize(
    "text", ["立项 客服知识库 两个月内 预算16万", "知识库搜索要等 5 秒", "给知识库加个任务：存 3 份备份"]
)
def test_a_knowledge_base_and_a_number_make_no_pick(text):
    assert read(text, addressed=True).intent != "digest.pick"


def test_choosing_among_our_options_makes_no_pick(office):
    assert office.say("紫色的那个").status == "needs_input"
    assert office.say("选1").intent == "signal.create"
