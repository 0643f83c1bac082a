import json
import re

from tests.support.desk import eventually


def test_chat_in_a_terminal(desk):
    desk.cli("office", "import", "--sample")
    assert "P80" in desk.cli("chat", "立项", "排班系统").stdout
    assert desk.json("chat", "确认", "--sender", "other")["status"] == "rejected"
    assert "Created the project" in desk.cli("chat", "confirm", SIGNALDESK_LANGUAGE="en").stdout


def test_an_agent_asks_and_reports(desk, over_mcp, openclaw, site):
    async def ask(call):
        assert "SIGNALDESK_ALLOW_HOSTS" in await call("add_source", url=site.url, fails=True)
        assert "only http" in await call("add_source", url=desk.home.env.as_uri(), fails=True)
        await call("ask_office", text="新增信号源：客服邮箱")
        assert (await call("ask_office", text="确认"))["status"] == "completed"
        await call("ask_office", text="代号是海鸥计划", mentioned=False)
        assert await call("search_knowledge", query="海鸥") == {"items": []}

    async def report(call):
        dispatch_id = re.search(r'dispatch_id "(\w+)"', openclaw.runs[0]["message"])[1]
        await call("report_dispatch", dispatch_id=dispatch_id, status="failed", summary="没有权限")
        return await call("ask_office", text="谢谢")

    over_mcp(ask)
    eventually(lambda: openclaw.runs)
    assert "没有权限" in over_mcp(report)["notices"][0]


def test_replay_scores_and_changes_nothing(desk, team, model, site, openclaw, tmp_path):
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
    lines = [
        {"text": "压测做完了", "intent": "task.update"},
        {"text": "登录页做完了", "intent": "query.read_only"},
        {"text": "导出接口报错", "mentioned": False, "intent": "signal.create"},
        {"text": f"订阅 {site.url}", "chat_id": "a"},
        {"text": "确认", "chat_id": "a", "intent": "followup.confirm"},
    ]
    (path := tmp_path / "lines.jsonl").write_text("\n\n".join(map(json.dumps, lines)), "utf-8-sig", newline="\r\n")
    before, result = team.state(), desk.json("office", "replay", path)
    assert (result["accuracy"], result["wrongly_acted"], result["receipts_consistent"]) == (0.75, ["登录页做完了"], 5)
    assert result["confusion"]["query.read_only"] == {"task.update": 1}
    assert (team.state(), team.rows("work_items"), model.calls, site.requests) == (before, [], [], [])
    path.write_text(json.dumps({"items": lines[:1], "total": 1}, indent=2), "utf-8")
    assert "1 of 1 (100.0%)" in desk.cli("office", "replay", path).stdout
    path.write_text('{"text": "a"}\n{"text": "b", "intent": "query"}', "utf-8")
    assert "line 2: intent" in desk.cli("office", "replay", path, code=2).stderr
