import re

import pytest

from signaldesk.office.world import store
from tests.support.desk import eventually

TASK = "/ui/projects/tasks/4"
LISTS = ["/ui/projects", *(f"/ui/projects/{kind}" for kind in ("tasks", "risks", "budgets"))]
LISTS += ["/ui/team", *(f"/ui/team/{tab}" for tab in ("feishu", "charter", "import"))]


def upload(web, text, status=200, name="任务.csv"):
    return web.get("/ui/team/import").submit("/ui/team/import", files={"files": (name, text.encode())}, status=status)


def test_from_an_empty_world_to_a_timeline_in_a_browser(office, browser):
    tab = browser.open("/ui/projects")
    tab.click("text=载入示例团队"), tab.click("text=支付重构")
    tab.wait_for_selector(".timeline"), tab.wait_for_load_state()
    assert tab.locator(".timeline rect.guessed").count() == 4
    tab.keyboard.press("c")
    (
        tab.fill("[name=title]", "写文档"),
        tab.fill("[name=estimate_hours]", "2人天"),
        tab.fill("[name=depends_on]", "压测"),
    )
    tab.keyboard.press("Enter"), tab.wait_for_selector("#tasks-9.current")
    added = office.one("tasks", title="写文档")
    assert (added.project, added.estimate_hours, added.depends_on) == ("支付重构", 16, [4])
    browser.shoot("/ui/projects/1", "project-sample")
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.click("a:text-is('写文档')"), tab.click("button:text-is('删除')"), tab.wait_for_selector("text=已删除：写文档")
    assert not office.rows("tasks", title="写文档")


def test_importing_and_exporting_in_a_browser(team, browser):
    tab = browser.open("/ui/team/import")
    sheet = {"name": "成员.csv", "mimeType": "text/csv", "buffer": "姓名,每周工时\n小王,20\n小周,30".encode("gbk")}
    tab.set_input_files("[name=files]", sheet), tab.click("button:text-is('预览')")
    assert tab.inner_text(".change:has(del)") == "每周工时 40 → 20" and len(team.rows("members")) == 5
    tab.click("text=确认导入"), tab.wait_for_selector("a:text-is('小周')")
    browser.shoot("/ui/team", "team-sample")
    tab.click("text=导入导出")
    with tab.expect_download() as download:
        tab.click("text=下载全部")
    assert download.value.path().read_bytes().startswith(b"PK")


def test_an_empty_world_says_what_to_do_in_one_language(web):
    web.prefer(language="en")
    for path in (*LISTS, "/ui/inbox", *(f"/ui/inbox/{tab}" for tab in ("signals", "notifications", "proposals"))):
        page = web.get(path)
        assert not re.search("[一-鿿]", page.text) and page.select(".empty, main form"), path


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize(
    ("path", "typed", "changed"),
    [
        ("team/members", {"name": "小周", "skills": "CI/CD、前端", "hourly_cost": "¥1,200"}, {"weekly_hours": 12.5}),
        ("projects/projects", {"name": "<b>门户", "owner": "小王", "description": "一\r\n二"}, {"budget": 2000}),
        ("projects/tasks", {"title": "=写", "due_date": "2030-03-05", "depends_on": "#1，压测"}, {"skill": "后端"}),
        ("projects/budgets", {"name": "市场", "amount": "20万"}, {"spent": 1.234}),
        ("projects/risks", {"title": "延期", "project": "会员积分"}, {"level": "high"}),
    ],
)
def test_each_kind_is_added_changed_and_deleted(team, web, path, typed, changed):
    kind, form = path.partition("/")[2], web.get(f"/ui/{path}/new")
    before = team.rows(kind)
    for _ in range(2):
        assert not form.submit(form.path, **typed).select("main b")
    (added,) = team.rows(kind)[len(before) :]
    form = web.get(f"/ui/{path}/{added.id}")
    assert "已保存" in form.submit(form.path, **changed).flash
    assert team.one(kind, id=added.id)._asdict() == added._asdict() | changed
    deleting = f"/ui/records/{kind}/{added.id}/delete"
    assert "请核对后再删除" in form.submit(deleting, status=422).error
    assert "已删除" in web.get(form.path).submit(deleting).flash and team.rows(kind) == before
    assert "已被删除" in form.submit(form.path, status=422).text


def test_a_stale_form_keeps_what_chat_changed_and_asks_about_a_clash(team, web):
    form = web.get(TASK)
    team.say("压测转给小王")
    form.submit(TASK, note="先压一轮")
    assert team.one("tasks", id=4)[5:] == ("小王", None, [3, 2], "todo", "先压一轮")
    refused = form.submit(TASK, assignee="小李", title="全链路压测", status=422)
    assert "别人也改了：负责人" in refused.error and refused.texts(".clash") == ["现在是：小王"]
    assert team.one("tasks", id=4).title == "压测"
    refused.submit(TASK)
    task = team.one("tasks", id=4)
    assert (task.title, task.assignee, task.note) == ("全链路压测", "小李", "先压一轮")


@pytest.mark.parametrize(
    ("path", "typed", "cause"),
    [
        (TASK, {"estimate_hours": "很久", "title": " "}, "标题：不能为空。 预估工时：请写工时"),
        (TASK, {"depends_on": "5"}, "依赖：这些任务会互相等待"),
        (TASK, {"depends_on": "没有的"}, "依赖：没有叫「没有的」的任务"),
        ("/ui/team/members/1", {"name": "小李"}, "名称：已经有叫「小李」的了"),
        ("/ui/team/members/1", {"weekly_hours": "200"}, "每周工时：不能大于 168"),
        ("/ui/team/charter", {"max_active_projects": "1.5"}, "上限：请写整数"),
    ],
)
def test_bad_input_comes_back_with_its_cause(team, web, path, typed, cause):
    refused = web.get(path).submit(path, status=422, **typed)
    assert cause in refused.error and not re.search("[a-z]{3}", refused.error)
    assert all(refused.fields(path)[name] == text.strip() for name, text in typed.items())


def test_the_charter_and_what_it_protects(team, web):
    form = web.get("/ui/team/charter")
    team.charter(max_active_projects=3)
    form.submit(form.path, goals="降本，增效\r\n出海", approvers="小王、小李")
    with team.db.reading() as conn:
        charter = store.charter(conn)
    assert (charter.goals, charter.approvers, charter.max_active_projects) == (
        ["降本，增效", "出海"],
        ["小王", "小李"],
        3,
    )
    assert "是审批人" in web.get("/ui/team/members/1").submit("/ui/records/members/1/delete", status=422).error
    assert "还有任务" in web.get("/ui/projects/projects/1").submit("/ui/records/projects/1/delete", status=422).error


def test_load_budgets_and_the_timeline_show_the_tables(team, web):
    team.save("tasks", title="大活", assignee="小张", estimate_hours=200, due_date="2020-01-02", project="支付重构")
    assert re.match(r"小张.*216 / \d+ 小时 ?超出", web.get("/ui/team").texts("tbody tr")[0])
    assert web.get("/ui/projects/budgets").texts(".stat strong") == ["100万", "10万", "35万", "55万"]
    assert "1 项逾期 1 项阻塞 1 个风险" in web.get("/ui/projects").text
    for query, titles in (
        ("status=overdue", ["大活"]),
        ("assignee=小王", ["登录页开发", "积分商城页面"]),
        ("q=无", []),
    ):
        assert web.get(f"/ui/projects/tasks?{query}").texts(".timeline .name") == titles
    team.save("tasks", title="远", due_date="9999-12-31"), team.save("tasks", title="近", due_date="0001-01-01")
    for query in ("status=all", "q=远", "q=近"):
        assert web.get(f"/ui/projects/tasks?{query}").select(".timeline rect")


@pytest.mark.usefixtures("each_database")
def test_an_import_names_its_faults_and_is_previewed_again_if_the_world_moves(team, web):
    refused = upload(web, "任务,负责人,截止日期\n写文档,小汪,\n联调,,03/05/2027", status=422)
    assert "任务.csv 第 2 行「负责人」列：没有叫「小汪」的成员" in refused.error
    assert "第 3 行「截止日期」列：「03/05/2027」：分不清月和日" in refused.error
    before = team.rows("tasks")
    preview = upload(web, "项目,任务,负责人,依赖,心情\n支付重构,压测,小李,写文档,好\n官网,写文档,,,")
    assert "依赖 接口联调、数据库迁移 → 写文档" in preview.text and "「心情」列" in preview.text
    assert team.rows("tasks") == before
    team.say("压测转给小王")
    again = preview.submit("/ui/team/import/confirm")
    assert "还没有导入" in again.flash and "小王 → 小李" in again.text
    assert "新增 2 条，修改 1 条" in again.submit("/ui/team/import/confirm").flash
    exported = web.http.get("/ui/team/export?format=csv&kind=tasks").text
    assert upload(web, exported).texts(".empty h2") == ["没有任何变化"]


def test_a_feishu_sender_is_bound_and_an_old_page_takes_nothing_back(team, feishu, web):
    eventually(lambda: feishu.sockets.lines)
    feishu.say("你好", sender="ou_wang")
    eventually(lambda: team.rows("chat_people"))
    page = web.get("/ui/team/feishu")
    assert "请填写成员姓名" in page.submit(page.path, status=422).error
    old = page.submit(page.path, member="小王")
    assert "是审批人" in old.submit(page.path, approver="on").flash and "是审批人" in old.submit(page.path).flash
    assert team.one("members", name="小王").chat_ids == ["小王", "feishu:ou_wang"]
    assert web.get("/ui/team").texts("tbody .badge") == ["审批人", "飞书"]
