"""What callers send, over HTTP, MCP and the command line."""

import json
import re
import subprocess
from itertools import product
from pathlib import Path

import httpx2
import pytest

from tests.fakes.model import SUMMARY
from tests.support.desk import eventually, program
from tests.support.oversized import DEEP, MIB, NESTED, UNSTORABLE, workbook
from tests.support.samples import rule
from tests.support.served import Served

pytestmark = pytest.mark.usefixtures("capped")
GIVEN = {"title": "a" * 300, "url": "https://site.invalid/a", **SUMMARY}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def call(tool, **arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


def filtering(**arguments):
    return call("filter_summary_result", **{"summary_result": GIVEN} | arguments)


CALLS = [
    (call("list_runs", limit=10**30), "less than or equal to 1000"),
    (call("run_freshrss_openclaw_pipeline", limit=100_001), "less than or equal to 100000"),
    (call("run_freshrss_openclaw_pipeline", context={"own": nested(150)}), "limit of 50 levels"),
    (call("ask_office", text="a" * 10_001), "at most 10000 characters"),
    (call("get_run_status", run_id="a\0b"), "'ab'"),
    (call("search_knowledge", query="a\0 " * 200_000), '"items"'),
    (call("extract_item_content", item={"content_html": "<b>" * (DEEP + 1)}), "limit of 100,000"),
    (filtering(summary_result=GIVEN | {"topics": [1] * 100_001}), "limit of 100,000"),
    (filtering(context={"interest_topics": "a," * 10_001}), "limit of 10,000"),
    (filtering(context={"own": nested(48)}, item={"title": "a" * (4 * MIB - 2000)}), '"decision"'),
]


@pytest.mark.parametrize("each_database", ["postgresql"], indirect=True)  # the stricter one
def test_over_http(desk, each_database):
    served = Served(desk)
    headers = {"Authorization": f"Bearer {served.token}", "Content-Type": "application/json"}
    headers["Accept"] = "application/json, text/event-stream"
    with httpx2.Client(base_url=served.url, headers=headers, timeout=60, verify=False) as http:

        def refusal(path, content, status, **options):
            response = http.post(path, content=content, **options)
            assert response.status_code == status, response.text
            return response.text

        form = {"headers": {"Content-Type": "application/x-www-form-urlencoded"}}
        for path, most in (("/office/messages", 4), ("/mcp", 4), ("/office/import", 15)):
            for body in (bytes(most * MIB + 1), iter([bytes(MIB)] * (most + 1))):  # with and without a length
                assert f"limit of {most} MiB" in refusal(path, body, 413)
        assert "15 MiB" in refusal("/ui/team/import", bytes(16 * MIB), 413, **form)
        assert "4 MiB" in refusal("/ui/rules", iter([b"a=", *[b"a" * MIB] * 5]), 400, **form)
        assert "5,000" in refusal("/ui/rules", "a=1&" * 5001, 400, **form)
        assert "limit of 50 levels" in refusal("/office/messages", NESTED, 422)
        assert "Parse error" in refusal("/mcp", NESTED, 400)
        for request, words in CALLS:
            assert words in refusal("/mcp", json.dumps(request), 200)

        for content, words in (
            (workbook(rows=" " * 50 * MIB), "limit of 50 MiB"),
            (workbook(["a" * 32_000] * 2000), "limit of 50 MiB"),
            (workbook(rows="<row r='9000'><c r='jjj9000'><v>1</v></c></row>"), "limit of 3,000,000"),
            (workbook(rows=f'<row r="9000">{"<c/>" * 9000}<c><v>1</v></c></row>'), "limit of 3,000,000"),
            (
                workbook(["甲"] * 2000, after="<mergeCells>" + '<mergeCell ref="A1:A2000"/>' * 2000 + "</mergeCells>"),
                "limit of 3,000,000",
            ),
            ("任务\n" + "甲" * MIB, "far too long"),
        ):
            assert words in refusal("/office/import", content, 422)

        assert "10000" in served.say("a" * 10_001, status=422)["error"]
        assert served.say("字" * 10_000)["status"] != "failed"
        assert served.say("记录信号 a\0b")["status"] != "failed"
        # A careless pattern tries each way to group these, and never ends.
        for opening, repeated in product(("", "立项 鱼", "精选 1"), ("先", "。", "帮我", "一下")):
            assert served.say(f"{opening}{repeated * 40}鱼")["status"] != "failed"
        assert "unicode" in served.say(UNSTORABLE, status=422)["error"]
        assert "1000" in served.get(f"/office/signals?limit={10**30}", status=422)["error"]
        for path, methods in served.get("/openapi.json")["paths"].items():
            for method, route in methods.items():
                for parameter, odd in product(route.get("parameters", []), ("a%00b", "9" * 30)):
                    url = re.sub(r"\{\w+}", odd if parameter["in"] == "path" else "1", path)
                    assert http.request(method, f"{url}?{parameter['name']}={odd}").status_code < 500, (url, parameter)


def test_over_stdio(desk):
    with subprocess.Popen([program("summary-mcp")], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def ask(*pieces):
            server.stdin.writelines(piece.encode() for piece in (*pieces, "\n"))
            server.stdin.flush()
            return server.stdout.readline().decode()

        ask(json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO}))
        for first, last in (('{"id":7,"params":{"id":1,"a":"', '"}}'), ('{"params":{"id":1,"a":"', '"},"id":7}')):
            answer = json.loads(ask(first, *["a" * MIB] * 9, last))
            assert answer["id"] == 7 and "limit of 4 MiB" in answer["error"]["message"]
        assert "Parse error" in ask(json.dumps(call("list_runs", status="?")).replace('"?"', NESTED))
        for request, words in CALLS:
            assert words in ask(json.dumps(request))
        # Files are read afresh for each call.
        backtracking = rule("a", "drop", ("summary.title", "mentions", ["(a+)+$", "a " * 200 + "b"]))
        for path, content, words in (
            (desk.home.rules, [backtracking], '"decision":"review"'),
            (desk.home.rules, NESTED, "limit of 50 levels"),
            (desk.home.rules, [1] * 10_001, "limit of 10,000"),
            (desk.home.rules, [rule("a", "drop", ("item.title", "in", ["a"] * 10_001))], "limit of 10,000"),
            (desk.home.rules, [rule(UNSTORABLE, "drop")], '"matched_rules":["abc"]'),
            (desk.home.context, " " * (15 * MIB + 1), "limit of 15 MiB"),
            (desk.home.context, '{"own": NaN}', "not finite"),
            (desk.home.context, f'{{"own": {"9" * 5000}}}', "thousands of digits"),
        ):
            desk.write(path, content)
            assert words in ask(json.dumps(filtering()))
    assert server.returncode == 0


def test_over_feishus_connection(bot, feishu):
    for payload in (NESTED.encode(), b"\xff"):
        assert feishu.run(feishu.sockets.push(payload)).code == 200
    feishu.run(feishu.sockets.push(bytes(4 * MIB + 1)), wait=False)
    eventually(lambda: feishu.sockets.opened == 2 and bot.status.state == "connected")
    assert bot.ask("help")


def test_documents(desk):
    files = {
        "large.txt": "a" * (15 * MIB + 1),
        "deep.html": "<div>" * (DEEP + 1),
        "deep.md": ">" * DEEP + " needle",
        "brackets.md": "[" * 20_000 + " needle",
        "marks.md": "needle" + "\n" * 200_001,
    }
    for name, text in files.items():
        desk.write(Path("papers", name), text)
    done = desk.cli("knowledge", "add", "papers", code=3)
    assert all(words in done.stdout + done.stderr for words in ("limit of 15 MiB", "limit of 100,000"))
    assert sorted(hit.title for hit in desk.search("needle")) == ["brackets", "deep", "marks"]


@pytest.mark.parametrize(("text", "words"), [("a" * 10_001, "10000 characters"), ("\n" * 15 * MIB, "15 MiB")], ids="ab")
def test_piped_chat_is_refused_whole(desk, office, text, words):
    done = subprocess.run([program("signaldesk"), "chat"], input=f"help\n{text}", capture_output=True, encoding="utf-8")
    assert done.returncode == 2 and words in done.stderr and not office.rows("ingest_events")
