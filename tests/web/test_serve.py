import asyncio
import re
import signal
import sys
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.fakes.server import Gate
from tests.support.desk import eventually
from tests.support.samples import rss
from tests.support.served import Served


@pytest.fixture
def served(desk):
    return Served(desk)


def test_every_route_but_health_needs_the_token(served):
    assert served.get("/healthz", token="wrong") == {"status": "ok"}
    paths = served.get("/openapi.json")["paths"]
    routes = [(method.upper(), re.sub(r"\{\w+\}", "1", path)) for path in paths for method in paths[path]]
    for method, path in {*routes, ("POST", "/mcp"), ("GET", "/openapi.json")} - {("GET", "/healthz")}:
        served.call(method, path, status=401, token="wrong")
    assert len(routes) > 40


@pytest.mark.usefixtures("each_database")
def test_the_office_over_http(served):
    member = served.call("POST", "/office/members", {"name": "Lin", "skills": "后端、测试", "hourly_cost": 100}, 201)
    assert "already a member" in served.call("POST", "/office/members", {"name": "lin"}, 422)["error"]
    assert "Did you mean 'Lin'" in served.call("POST", "/office/tasks", {"title": "t", "assignee": "Lim"}, 422)["error"]
    served.call("PUT", "/office/charter", {"approvers": ["Lin"]})
    proposed = served.say("立项 对账服务 预算5万")
    assert proposed["status"] == "waiting_manual" and served.get("/office/notifications")["total"] == 1
    served.call("POST", f"/office/work-items/{proposed['work_item_id']}/confirm")
    served.call("PATCH", f"/office/members/{member['id']}", {"name": "Lynn"})
    tasks = served.get("/office/tasks?limit=1&offset=1")
    assert (tasks["total"], tasks["items"][0]["assignee"], served.get("/office/charter")["approvers"]) == (
        4,
        "Lynn",
        ["Lynn"],
    )
    assert "wait for each other" in served.call("PATCH", "/office/tasks/1", {"depends_on": [4]}, 422)["error"]
    served.call("DELETE", "/office/projects/1", status=422), served.call("DELETE", "/office/tasks/1", status=204)
    assert served.get("/office/tasks/2")["depends_on"] == [] and served.get("/office/tasks/1", status=404)

    served.say("用户反馈导出乱码", mentioned=False), served.say("希望能支持扫码点餐")
    until = (datetime.now(UTC) + timedelta(1)).isoformat()
    assert served.call("POST", "/office/signals/1/snooze", {"until": until})["status"] == "snoozed"
    assert served.call("POST", "/office/signals/1/merge", {"into": 2})["merged_into"] == 2
    assert served.call("POST", "/office/signals/2/accept")["status"] == "accepted"
    assert "预算 3万" in served.call("POST", "/office/signals/2/project", {"terms": "预算3万"})["reply"]
    assert served.get("/office/signals?status=merged")["total"] == 1
    assert served.get("/knowledge/search?q=%E4%B9%B1%E7%A0%81")["items"][0]["kind"] == "chat"
    assert served.call("POST", "/office/import", served.get("/office/export"))["counts"]["tasks"]["unchanged"] == 3
    assert b'signaldesk_work_items{status="waiting_manual"} 1.0' in served.get("/metrics")
    assert served.get("/outbox") == {"items": []} and served.get("/office/receipts?chat=http:c")["total"] == 3


def test_bad_requests_get_a_clear_refusal(served):
    good = {"chat_id": "c", "sender_id": "u", "text": "hi"}
    for body, words in (
        (good | {"text": "x" * 10_001}, "text: "),
        (good | {"mention": False}, "mention"),
        (good | {"chat_id": ""}, "chat_id"),
        (b"{", "JSON"),
    ):
        assert words in served.call("POST", "/office/messages", body, 422)["error"]
    assert served.get("/office/work-items")["total"] == 0
    assert served.say("a\0b", chat_id=7)["status"] == "needs_input"


def test_mcp_over_http_uses_the_servers_worker(desk, served, site):
    desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")

    async def conversation():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {served.token}"}, timeout=60) as http,
            Client(streamable_http_client(f"{served.url}/mcp", http_client=http)) as client,
        ):
            calls = {
                "add_source": {"url": site.serve("/feed", rss("one"))},
                "run_freshrss_openclaw_pipeline": {},
                "ask_office": {"text": "订阅了哪些源"},
            }
            return [(await client.call_tool(*call)).structured_content for call in calls.items()]

    added, run, answer = asyncio.run(conversation())
    assert (added["where"], run["status"], desk.workers()) == ("direct", "success", []) and "A feed" in answer["reply"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_it_replaces_a_dead_worker_and_stops_cleanly(desk, served):
    (first,) = served.workers()
    first.kill()
    (second,) = eventually(lambda: [worker for worker in served.workers() if worker != first])
    assert "Cannot listen" in desk.cli("serve", "--port", served.url.rpartition(":")[2], code=1).stderr
    served.process.send_signal(signal.SIGTERM)
    assert served.process.wait(30) == 0 and not second.is_running()


def test_after_kill_9_the_worker_leaves_and_the_next_server_answers(desk, served, model):
    gate = Gate()
    model.script = lambda text, body: gate.wait()
    (worker,) = served.workers()

    async def interrupted():
        asking = asyncio.create_task(asyncio.to_thread(served.say, "导出乱码了", message_id="m"))
        await asyncio.to_thread(gate.reached.wait, 30)
        served.process.kill()
        with pytest.raises(OSError):
            await asking

    asyncio.run(interrupted())
    eventually(lambda: not worker.is_running() or worker.status() == "zombie")
    gate.open()
    again = Served(desk)
    eventually(lambda: again.get("/office/signals")["total"])
    assert (
        again.say("导出乱码了", message_id="m")["status"] == "completed"
        and again.get("/office/work-items")["total"] == 1
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_caller_whose_message_is_cut_off_by_a_stop_is_told_that_it_is_stored(served, model):
    gate = Gate()
    model.script = lambda text, body: (gate.reached.is_set() or served.process.terminate(), gate.wait())[1]
    body = {"chat_id": "c", "sender_id": "u", "text": "导出乱码了"}
    assert "is stored" in served.call("POST", "/office/messages", body, 504)["error"]
    assert served.process.wait(30) == 0
