"""Opt-in checks with the real OpenClaw and the MCP inspector. docs/openclaw.md says how to install them."""

import json
import os
import subprocess

import pytest
from aiohttp import web

from tests.fakes.server import FakeServer
from tests.real.test_real_services import given
from tests.support.desk import program

DIGEST_TOOLS = {"run_freshrss_openclaw_pipeline", "get_digest", "publish_digest", "pick_articles"}
OFFLINE = ("CI", "DO_NOT_TRACK", "OPENCLAW_NO_AUTO_UPDATE", "OPENCLAW_OFFLINE", "OPENCLAW_DISABLE_BONJOUR")
QUIET = {
    "update": {"checkOnStart": False},
    "telemetry": {"enabled": False},
    "models": {"catalogRefresh": {"enabled": False}},
    "discovery": {"mdns": {"mode": "off"}},
    "plugins": {"enabled": False},
}


@pytest.fixture
def tool(tmp_path):
    """Runs the program that a variable names, for a user who has nothing else."""

    def tool(variable, *arguments):
        environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], **dict.fromkeys(OFFLINE, "1")}
        done = subprocess.run(
            [*given(variable), *arguments], capture_output=True, encoding="utf-8", env=environment, timeout=600
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    return tool


class ScriptedAgent(FakeServer):
    """A model that makes the given tool calls, one a turn."""

    def __init__(self, *calls):
        self.calls, self.messages = calls, []

    async def handle(self, request):
        self.messages = json.loads(await request.content.read())["messages"]
        turn = sum(message["role"] == "tool" for message in self.messages)
        delta, reason = {"role": "assistant", "content": "Done."}, "stop"
        if turn < len(self.calls):
            name, arguments = self.calls[turn]
            function = {"name": "tool_call", "arguments": json.dumps({"id": f"signaldesk__{name}", "args": arguments})}
            call = {"index": 0, "id": f"call{turn}", "type": "function", "function": function}
            delta, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
        choices = ({"index": 0, "delta": delta}, {"index": 0, "delta": {}, "finish_reason": reason})
        events = [*(json.dumps({"id": "c", "choices": [choice]}) for choice in choices), "[DONE]"]
        return web.Response(text="".join(f"data: {event}\n\n" for event in events), content_type="text/event-stream")


def test_openclaw_takes_the_skills_and_drives_a_morning(room, ima, tool, tmp_path):
    given("TEST_OPENCLAW")
    room.add("m1", "t1")
    room.desk.cli("skills", "install", HOME=str(tmp_path), OPENCLAW_STATE_DIR="")
    calls = (
        ("run_freshrss_openclaw_pipeline", {}),
        ("publish_digest", {}),
        ("get_digest", {}),
        ("pick_articles", {"numbers": [2]}),
    )
    with ScriptedAgent(*calls) as agent:
        provider = {"baseUrl": f"{agent.url}/v1", "apiKey": "none", "api": "openai-completions"}
        config = QUIET | room.desk.json("init")["registration"]
        config["models"] = QUIET["models"] | {"providers": {"mock": provider | {"models": [{"id": "m", "name": "m"}]}}}
        config["agents"] = {"defaults": {"model": {"primary": "mock/m"}}}
        room.desk.write(tmp_path / ".openclaw" / "openclaw.json", config)
        skills = {skill["name"]: skill for skill in tool("TEST_OPENCLAW", "skills", "list", "--json")["skills"]}
        assert skills["daily-digest"]["eligible"] and "keyword-cleanup-review" in skills
        probed = json.dumps(tool("TEST_OPENCLAW", "mcp", "probe", "signaldesk", "--json"))
        assert all(f"signaldesk__{name}" in probed for name in DIGEST_TOOLS)
        tool("TEST_OPENCLAW", "agent", "--local", "--agent", "main", "--message", "日报", "--json")
    assert "daily-digest" in json.dumps(agent.messages[0])
    results = [json.dumps(message) for message in agent.messages if message["role"] == "tool"]
    assert "2. [t1]" in results[2], results
    assert (len(room.editions), [title for _, title, _ in ima.entries]) == (1, ["t1"])


def test_the_inspector_accepts_the_schemas_and_the_results(room, tool):
    def inspect(*arguments):
        server = program("summary-mcp"), "-e", f"SIGNALDESK_HOME={room.desk.home.root}"
        return tool("TEST_MCP_INSPECTOR", "--cli", *server, "--method", *arguments)

    def call(name, **arguments):
        return inspect("tools/call", "--tool-name", name, "--tool-args-json", json.dumps(arguments))[
            "structuredContent"
        ]

    assert {one["name"] for one in inspect("tools/list", "--strict")["tools"]} >= DIGEST_TOOLS
    room.add("m1")
    assert call("run_freshrss_openclaw_pipeline")["status"] == "success"
    assert call("publish_digest")["deliveries"][0]["status"] == "sent"
    assert call("get_digest", format="json")["edition"]["sections"][0]["stories"][0]["number"] == 1
    assert call("pick_articles", numbers="1")["stories"][0]["note_path"]
