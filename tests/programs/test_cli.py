import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from aiohttp import web

from tests.support.samples import rss

PROJECT = Path(__file__).parents[2]


def test_from_init_to_a_digest(desk, site, tmp_path):
    assert "nothing to read" in desk.cli("run", code=2).stderr
    registration = desk.json("init")["registration"]["mcp"]["servers"]["signaldesk"]
    assert Path(registration["command"]).is_absolute() and Path(registration["command"]).exists()
    desk.write(desk.home.context, {"interest_keywords": ["幂等"]})
    assert desk.json("init")["written"] == []
    assert "keep-interest-topic" in desk.cli("rules", "check").stdout
    desk.cli("sources", "add", site.serve("/feed", rss("幂等的重试")))
    assert desk.json("doctor")["ok"]
    assert "1. [keep] 幂等的重试" in desk.cli("run").stdout
    status = desk.json("run", "--mark-read")
    assert desk.json("runs", "show", status["run_id"]) == status == desk.json("runs", "list")["runs"][0]
    assert desk.json("sources", "list")["sources"][0]["waiting"] == 0
    desk.cli("sources", "export", tmp_path / "out.opml")
    assert "exists" in desk.cli("sources", "export", tmp_path / "out.opml", code=2).stderr


def test_exit_codes(desk, freshrss):
    freshrss.fill(1)
    assert "limit" in desk.json("run", "--limit", "0", code=2)["error"]
    freshrss.before["edit-tag"] = lambda: web.Response(text="OK")
    assert desk.json("run", "--mark-read", code=3)["status"] == "partial"
    freshrss.stop()
    assert "signaldesk runs resume" in desk.cli("run", code=1).stderr


def test_a_cp936_pipe(desk, freshrss):
    freshrss.add("重试 🙂")
    assert "重试 ?" in desk.cli("run", encoding="cp936").stdout
    assert "🙂" in desk.json("runs", "show", "🙂", encoding="cp936", code=2)["error"]


def test_the_demo_uses_no_model_and_leaves_no_home(desk, site):
    done = desk.cli("demo", LLM_API_URL=site.url, LLM_MODEL="m", HTTPS_PROXY=site.url, HTTP_PROXY=site.url)
    assert "11 items" in done.stdout and "extractive" in done.stdout and "11/11" in done.stderr
    assert site.requests == [] and not desk.home.root.exists()


def test_the_wheel_holds_all_that_the_programs_need(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=PROJECT,
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")

    def installed(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "PYTHONUTF8": "1"}
        return subprocess.run(
            [sys.executable, *arguments], env=environment, check=True, capture_output=True, encoding="utf-8"
        ).stdout

    assert installed("-c", "import signaldesk; print(signaldesk.__file__)").startswith(str(tmp_path))
    assert json.loads(installed("-m", "signaldesk", "demo", "--json"))["stats"]["fetched"] == 11
    assert (
        "skills/keyword-cleanup-review/SKILL.md"
        in json.loads(installed("-m", "signaldesk", "init", "--json"))["written"]
    )


def test_the_mcp_server_says_what_it_is(desk):
    assert desk.cli("--help", name="summary-mcp").stdout.startswith("Usage: summary-mcp")
