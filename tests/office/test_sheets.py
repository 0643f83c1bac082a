import csv
import io
import json
import zipfile
from datetime import date, datetime, timedelta
from typing import get_args

import openpyxl
import pytest
import typer
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from signaldesk.app import App
from signaldesk.cli import sheets as commands
from signaldesk.core.errors import InputError
from signaldesk.core.home import Home
from signaldesk.office.sheets.tables import KINDS
from signaldesk.office.sheets.transfer import export, import_files, sample
from signaldesk.office.world import store
from signaldesk.office.world.models import RECORDS, Charter


@pytest.fixture
def db():
    with App() as app:
        yield app.db


@pytest.fixture
def team(db):
    import_files(db, sample())
    return db


def load(db, content, name="", **options):
    return import_files(db, [(name, content.encode() if isinstance(content, str) else content)], **options)


def refusal(db, content, name="", **options):
    before = world(db)
    with pytest.raises(InputError) as caught:
        load(db, content, name, **options)
    assert world(db) == before
    return str(caught.value)


def values(db, kind, *fields):
    with db.reading() as conn:
        rows = [tuple(getattr(row, field) for field in fields) for row in store.rows(conn, kind)]
    return rows if len(fields) > 1 else [row[0] for row in rows]


def world(db):
    """Everything but the ids, with dependencies as positions."""
    with db.reading() as conn:
        found = {kind: [row._asdict() for row in store.rows(conn, kind)] for kind in RECORDS}
        positions = {task["id"]: index for index, task in enumerate(found["tasks"])}
        for task in found["tasks"]:
            task["depends_on"] = [positions[need] for need in task["depends_on"]]
        return {kind: [row | {"id": 0} for row in rows] for kind, rows in found.items()} | {
            "charter": store.charter(conn)
        }


def counts(done):
    return {kind: (count.added, count.changed, count.unchanged) for kind, count in done.counts.items()}


def workbook(sheets, edit=lambda book: None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(out)
    return out.getvalue()


def test_the_sample_imports_and_a_repeat_changes_nothing(each_database, db):
    sizes = {"members": 5, "projects": 2, "tasks": 8, "budgets": 1, "risks": 2, "charter": 1}
    assert counts(import_files(db, sample(), dry_run=True)) == {kind: (n, 0, 0) for kind, n in sizes.items()}
    assert not any(world(db)[kind] for kind in RECORDS)
    assert import_files(db, sample()[::-1]).ignored == []
    assert values(db, "projects", "budget", "deadline") == [(300_000, None), (150_000, None)]
    assert world(db)["tasks"][3]["depends_on"] == [2, 1]
    with db.reading() as conn:
        revision = store.revision(conn)
    again = import_files(db, [("", data) for _, data in sample()])
    assert counts(again) == {kind: (0, 0, n) for kind, n in sizes.items()}
    with db.reading() as conn:
        assert store.revision(conn) == revision


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_csv_as_people_save_it(db, encoding, separator):
    text = "研发部名单, 第一版\r\n\r\n序号|姓 名*|SKILLS|每周工时（小时）|邮箱\r\n"
    text += '1|小王|"前端,设计"|32|x\r\n||||\r\n2|小李|后端||\r\n合计|||72|\r\n'
    done = load(db, text.replace("|", separator).encode(encoding), "a.csv")
    assert values(db, "members", "name", "skills", "weekly_hours") == [
        ("小王", ["前端", "设计"], 32),
        ("小李", ["后端"], 40),
    ]
    assert done.ignored == ["a.csv, column 邮箱", "a.csv, row 7: a total or a footnote"]


@pytest.mark.parametrize(
    ("kind", "header", "cell", "field", "expected"),
    [
        *(
            ("tasks", "截止日期", cell, "due_date", date(2026, 3, 5))
            for cell in ("2026/3/5", "2026年3月5日", "2026.3.5", "46086", "20260305", "2026-03-05 18:00", "5 Mar 2026")
        ),
        ("tasks", "Due", "25/3/2026", "due_date", date(2026, 3, 25)),
        ("tasks", "Due", "3/25/2026", "due_date", date(2026, 3, 25)),
        ("tasks", "Due", "待定", "due_date", None),
        ("tasks", "工时(人天)", "1.5", "estimate_hours", 12),
        ("tasks", "工时(人天)", "4h", "estimate_hours", 4),
        ("tasks", "人天", "2", "estimate_hours", 16),
        ("tasks", "工时", "半天", "estimate_hours", 4),
        ("projects", "Budget", "2.5E+05", "budget", 250_000),
        ("tasks", "Estimate", "1,5", "estimate_hours", 1.5),
        ("tasks", "状态", "✅ 已完成", "status", "done"),
        ("tasks", "STATUS", "In Progress", "status", "doing"),
        ("risks", "风险等级", "高", "level", "high"),
        ("projects", "预算(万元)", "20", "budget", 200_000),
        ("projects", "预算(万元)", "20万", "budget", 200_000),
        ("projects", "预算/万元", "¥20", "budget", 200_000),
        ("projects", "预算", "¥1,200", "budget", 1200),
        ("projects", "预算", "二十万", "budget", 200_000),
        ("members", "日薪", "800", "hourly_cost", 100),
        ("members", "月薪(万元)", "1.74", "hourly_cost", 100),
        ("members", "月薪", "17400元", "hourly_cost", 100),
        ("members", "工资(元/月)", "17400", "hourly_cost", 100),
        ("members", "成本", "800元/天", "hourly_cost", 100),
        ("members", "每日工时", "6", "weekly_hours", 30),
        ("members", "产能(天/周)", "4", "weekly_hours", 32),
        (
            "members",
            "技能",
            "前端 后端/测试；CI/CD, machine learning",
            "skills",
            ["前端", "后端", "测试", "CI/CD", "machine learning"],
        ),
    ],
)
def test_cells(db, kind, header, cell, field, expected):
    load(db, f'名称,{header}\n甲,"{cell}"', kind=kind)
    assert values(db, kind, field) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("任务,截止\n甲,03/05/2026", "row 2, column 截止: '03/05/2026': either number could be the month"),
        ("任务,截止\n甲,3月5日", "write a whole date"),
        ("任务,截止\n甲,2026-02-30", "no such day"),
        ("任务,工时(点)\n甲,3", "the unit '点' is not understood"),
        ("任务,工时\n甲,3-5天", "write a time"),
        ("任务,工时\n甲,-3", "write a time"),
        ("任务,状态\n甲,差不多", "todo (待办)"),
        ("任务,负责人\n甲,小王王", "column 负责人: there is no member called '小王王'. Did you mean '小王'?"),
        ("任务,依赖\n甲,接口连调", "Did you mean '接口联调'?"),
        ("任务,依赖\n丙,\n甲,乙\n乙,甲", "row 3, column 依赖: these tasks would wait for each other"),
        ("序号,任务,依赖\n1,甲,2", "there is no task '2'"),
        ("任务,工时\n,3", "row 2, column 任务: must not be empty"),
        ("姓名,工资\n甲,9000", "what time this is for"),
        ("姓名,每周工时\n甲,400", "row 2, column 每周工时"),
        ("姓名\n甲\n甲", "row 3, column 姓名: '甲' is also in The file, row 2"),
        ("姓名,技能\n甲,前端,后端", "more cells than headers"),
        ('姓名,技能\n甲,"前端\n乙,后端', "quotation mark"),
        ("姓名,技能,技能\n甲,a,b", "two columns are headed 技能"),
        ("项目;预算\n甲;1.200", "thousands or decimals"),
        (workbook({"项目": [["项目", "预算"], ["甲", "200.000"]]}), "thousands or decimals"),
        ("预算名称,金额\n甲,", "column 金额: needs a value"),
        ("名称,状态\n甲,进行中", "could hold projects or tasks or risks"),
        ("a,b\n1,2", "no header"),
        ("", "is empty"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
    ],
    ids=lambda value: "bytes" if isinstance(value, bytes) else None,
)
def test_refusals_name_their_cause(team, text, expected):
    assert expected in refusal(team, text)


def test_faults_are_listed_together_and_nothing_is_kept(each_database, team):
    tasks = [["任务", "项目", "工时", "负责人"], ["好", "新项目", 1], ["甲", None, "很久"], ["乙", None, 1, "无名"]]
    message = refusal(team, workbook({"成员": [["姓名"], ["小孙"]], "任务": tasks}), "a.xlsx")
    assert "a.xlsx, sheet 任务, row 3, column 工时" in message
    assert "a.xlsx, sheet 任务, row 4, column 负责人" in message
    assert refusal(team, "任务,工时\n" + "甲,很久\n" * 50).count("column 工时") == 20


def test_a_workbook_as_people_make_it(db):
    def edit(book):
        for cells in ("A1:D1", "A4:A5"):
            book["项目计划"].merge_cells(cells)
        book["旧任务"].sheet_state = "hidden"

    plan = [
        ["第一季度"],
        [],
        ["项目", "任务", "工时", "截止日期"],
        ["官网", "首页", 8, datetime.fromisoformat("2026-03-05T18:00")],
        [None, 404, timedelta(minutes=90), 46086],
        ["官网", "小计", 9.5],
        [None, "杂事", 1],
        ["注：以上为估算"],
    ]
    done = load(db, workbook({"项目计划": plan, "说明": [["请勿改动"]], "旧任务": [["任务"], ["旧"]]}, edit), "a.xlsx")
    day = date(2026, 3, 5)
    assert values(db, "tasks", "project", "title", "estimate_hours", "due_date") == [
        ("官网", "首页", 8, day),
        ("官网", "404", 1.5, day),
        (None, "杂事", 1, None),
    ]
    assert counts(done) == {"projects": (1, 0, 0), "tasks": (3, 0, 0)}
    assert [entry.split(":")[0].removeprefix("a.xlsx, sheet ") for entry in done.ignored] == [
        "项目计划, row 6",
        "项目计划, row 8",
        "说明",
        "旧任务",
    ]


def test_formulas_without_a_value_are_refused(db):
    assert "formula has failed" in refusal(db, workbook({"任务": [["任务"], ["#REF!"]]}))
    assert "cell B2: the formula has no saved result" in refusal(
        db, workbook({"任务": [["任务", "工时"], ["甲", "=1+1"]]})
    )


def test_a_merged_project_column_saved_as_csv(db):
    load(db, "项目,任务\n官网,首页\n,关于\n小程序,登录\n,支付\n无,杂事")
    assert values(db, "tasks", "project") == ["官网", "官网", "小程序", "小程序", None]


def test_the_kind_comes_from_the_option_then_the_name(team):
    assert counts(load(team, "名称\n甲", "项目风险.csv")) == {"risks": (1, 0, 0)}
    assert counts(load(team, "名称\n甲", "项目风险.csv", kind="members")) == {"members": (1, 0, 0)}
    assert "column headed 任务 or Task" in refusal(team, "项目,状态,Taks\n甲,进行中,乙", "tasks.csv")
    done = load(team, export(team, "xlsx", None, "en"), kind="budgets")
    assert (counts(done), len(done.ignored)) == ({"budgets": (0, 0, 1)}, 5)


def test_an_absent_column_keeps_its_field_and_an_empty_cell_clears_it(team):
    assert counts(load(team, "任务,负责人\n压测,")) == {"tasks": (0, 1, 0)}
    assert values(team, "tasks", "project", "assignee", "estimate_hours", "depends_on")[3] == (
        "支付重构",
        None,
        16,
        [3, 2],
    )
    load(team, "任务,项目\n压测,会员积分")
    assert "several projects have '压测'" in refusal(team, "任务,工时\n压测,1")


def test_our_ids_rename_and_move_tasks(team):
    text = (
        export(team, "csv", "tasks", "zh")
        .decode()
        .replace("压测,", "性能测试,")
        .replace("发布,支付重构", "发布,会员积分")
    )
    assert counts(load(team, text + ",复盘,支付重构,,,,,4,,")) == {"tasks": (1, 2, 6)}
    assert values(team, "tasks", "title", "project")[3:5] == [("性能测试", "支付重构"), ("灰度发布", "会员积分")]
    assert values(team, "tasks", "depends_on")[8] == [4]


@pytest.mark.parametrize("header", ["序号", "ID"])
def test_a_sheets_own_numbers_overwrite_nothing(each_database, team, header):
    before, text = (
        world(team)["tasks"],
        f"{header},任务,项目,前置任务\n1,甲,支付重构,2、丙\n2,乙,支付重构,压测\n3,丙,支付重构,",
    )
    assert counts(load(team, text)) == {"tasks": (3, 0, 0)}
    assert world(team)["tasks"][:8] == before
    assert values(team, "tasks", "depends_on")[8:] == [[10, 11], [4], []]
    assert counts(load(team, text)) == {"tasks": (0, 0, 3)}


def test_a_dependency_on_a_new_later_row_is_a_change(team):
    assert counts(load(team, "任务,依赖\n登录页开发,新任务\n新任务,")) == {"tasks": (1, 1, 0)}
    assert values(team, "tasks", "depends_on")[6] == [9]


def test_a_charter_with_its_headers_down_the_side(team):
    done = load(team, "项,内容\n目标,提高留存，降低成本\n,出海\n预算上限(万元),50\n审批人,小王、ou_1\n口号,加油")
    charter = world(team)["charter"]
    assert (charter.goals, charter.max_project_budget) == (["提高留存，降低成本", "出海"], 500_000)
    assert (charter.approvers, len(charter.exclusions)) == (["小王", "feishu:ou_1"], 3)
    assert "The file, row 6: 口号" in done.ignored
    load(team, "目标,备注\n出海,明年")
    assert world(team)["charter"].goals == ["出海"]


AWKWARD = [
    "=1+1",
    "'=1",
    "-",
    "无",
    "合计",
    "@a",
    "<r>x</r>",
    "_x000D_",
    "007",
    '"a"',
    "a;b, c",
    "前端/后端",
    "{=A1}",
    "#REF!",
]


def exported(db, format, language):
    return [("", export(db, format, kind, language)) for kind in (KINDS if format == "csv" else [None])]


@pytest.mark.parametrize(("format", "language"), [("csv", "zh"), ("csv", "en"), ("xlsx", "zh"), ("xlsx", "en")])
def test_export_then_import_loses_nothing(each_database, team, format, language, tmp_path, monkeypatch):
    with team.writing() as conn:
        editor = store.Editor(conn)
        editor.delete("tasks", 2)
        for text in AWKWARD:
            editor.save("members", {"name": text, "skills": [text], "chat_ids": AWKWARD, "hourly_cost": 0.1 + 0.2})
            editor.save(
                "projects", {"name": text, "owner": text, "description": f"{text}\n二", "deadline": "1899-01-02"}
            )
            editor.save("budgets", {"name": text, "amount": 1.234, "end_date": "2026-03-05"})
            for hours in (1e-7, 0):
                task = {"title": text, "project": text, "skill": text, "assignee": text, "estimate_hours": hours}
                last = editor.save("tasks", task | {"depends_on": [3]})
                editor.save("risks", {"title": text, "mitigation": str(hours)})
        editor.save("tasks", {"depends_on": [editor.save("tasks", {"title": "3"}), 7]}, last)
        store.set_charter(conn, Charter(goals=AWKWARD, approvers=AWKWARD, max_project_budget=5, max_active_projects=0))
    files = exported(team, format, language)
    monkeypatch.delenv("SIGNALDESK_DATABASE_URL", raising=False)
    with App(Home(tmp_path / "other")) as other:
        assert import_files(other.db, files).ignored == []
        assert world(other.db) == world(team)
        for db in (team, other.db):
            assert {count[:2] for count in counts(import_files(db, files)).values()} == {(0, 0)}
    for _, data in files:
        if format == "csv":
            assert data.startswith(b"\xef\xbb\xbf")
            rows = csv.reader(io.StringIO(data.decode()))
            assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
        else:
            book = openpyxl.load_workbook(io.BytesIO(data))
            assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n", "d"}
            assert book.sheetnames[0] == {"zh": "成员", "en": "Members"}[language]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("=-'\",;/ \t\n前端无a1<&", max_size=6).filter(str.strip), min_size=1, max_size=3))
def test_any_text_comes_back(db, texts):
    with db.writing() as conn:
        editor = store.Editor(conn)
        editor.save("members", {"name": "甲", "skills": texts}, 1 if editor.named("members") else None)
        editor.save("tasks", {"title": texts[0], "skill": texts[-1], "note": "".join(texts)})
    for format in ("csv", "xlsx"):
        assert {count[:2] for count in counts(import_files(db, exported(db, format, "en"))).values()} == {(0, 0)}


def test_limits(db):
    assert "15 MiB" in refusal(db, b"a" * (15 * 2**20 + 1))
    assert "20,000" in refusal(db, "任务\n" + "甲\n" * 20_001)
    assert "500" in refusal(db, "任务" + ",a" * 500)
    small = {"任务": [["任务"], ["甲"]]}
    assert "column XFD and row 900000" in refusal(
        db, workbook(small, lambda book: book["任务"].cell(900_000, 16384, 1))
    )
    packed = io.BytesIO(workbook(small))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/large.bin", bytes(51 * 2**20))
    assert "50 MiB" in refusal(db, packed.getvalue())


def test_the_commands(tmp_path):
    app = typer.Typer()
    app.command("import")(commands.import_world)
    app.command("export")(commands.export_world)

    def run(line, code=0):
        result = CliRunner().invoke(app, line.split())
        assert result.exit_code == code, result.output
        return result.output

    assert get_args(commands._Sheet) == KINDS
    assert "--sample" in run("import", code=2)
    assert "nothing was written" in run("import --sample --dry-run")
    assert "members: 5 added" in run("import --sample")
    run("export world.xlsx")
    assert "--force" in run("export world.xlsx", code=2)
    run("export world.xlsx --force")
    assert "--kind" in run("export world.csv", code=2)
    assert ".xlsx or .csv" in run("export world.txt", code=2)
    assert json.loads(run("import world.xlsx --json"))["counts"]["tasks"] == {"added": 0, "changed": 0, "unchanged": 8}
    run("export 成员.csv")
    path = tmp_path / "成员.csv"
    path.write_bytes(path.read_bytes().replace(b",150,", b",200,"))
    assert "members: 0 added, 1 changed, 4 unchanged" in run("import *.csv --kind Members")
    assert "would overwrite your members" in run("import --sample", code=2)
