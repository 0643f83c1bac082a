from tests.fakes.model import KEY
from tests.fakes.server import Gate
from tests.support.desk import eventually

START = "run_freshrss_openclaw_pipeline"


def test_an_agents_morning(desk, over_mcp, freshrss, model):
    titles = freshrss.fill(40)

    async def morning(call):
        tools = {tool.name: tool for tool in (await call.client.list_tools()).tools}
        assert len(tools) == 22 and all(tool.annotations and tool.description for tool in tools.values())
        status = await call(START)
        run_id = status["run_id"]
        assert (status["status"], status["workflow"]) == ("success", "freshrss_daily_digest")
        assert await call("get_run_status", run_id=run_id) == status == await call("resume_run", run_id=run_id)
        assert await call("list_runs", status="success") == {"runs": [status]}
        assert await call("list_runs", status="failed") == {"runs": []}
        candidates, cursor = [], None
        while True:
            page = await call("get_delivery_payload", run_id=run_id, cursor=cursor)
            candidates += page["payload"]["candidates"]
            if not (cursor := page["next_cursor"]):
                break
        assert [candidate["title"] for candidate in candidates] == titles[::-1]
        assert (await call("get_run_report", run_id=run_id))["report"]["usage"]["calls"] == 40
        assert "digest-brief.json" in [
            a["name"] for a in (await call("list_run_artifacts", run_id=run_id))["artifacts"]
        ]
        assert "There is no run '../x'" in await call("list_run_artifacts", run_id="../x", fails=True)
        assert "wrong argument. limit" in await call(START, limit=0, fails=True)
        assert "Did you mean 'mark_read'" in await call(START, markRead=False, fails=True)
        assert "interest_topics" in await call(START, context={"interest_topic": ["x"]}, fails=True)

    over_mcp(morning)
    assert freshrss.unread == []


def test_a_run_outlives_its_server_and_the_worker_leaves_when_idle(desk, over_mcp, freshrss, model):
    freshrss.fill(2)
    desk.configure(SIGNALDESK_WORKER_IDLE_SECONDS=0)
    gate = Gate()
    model.script = lambda text, body: gate.wait()
    status = over_mcp(lambda call: call(START, wait_seconds=0))
    assert status["status"] == "running"
    assert gate.reached.wait(30)
    gate.open()
    eventually(lambda: not desk.workers())
    assert desk.result(status["run_id"]).titles == ["a000", "a001"]


def test_a_lingering_worker_does_not_impose_its_stale_environment(desk, over_mcp, freshrss, model):
    freshrss.fill(1)
    failed = over_mcp(lambda call: call(START), LLM_API_KEY="a-wrong-key")
    assert failed["status"] == "failed" and desk.workers()
    assert over_mcp(lambda call: call("resume_run", run_id=failed["run_id"]), LLM_API_KEY=KEY)["status"] == "success"
