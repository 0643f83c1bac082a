"""Every JSON route of a running `serve`, over one open connection, beside `/healthz`."""

import json
from contextlib import contextmanager
from urllib.parse import quote

from benchmarks.cases import Case, Face, compare, uploads
from benchmarks.scene import NEW_RECORDS
from benchmarks.timing import serving
from tests.fakes.feishu import APP_ID, SECRET

_LISTED, _COMPLETED = r'"items":\[{', '"status":"completed"'
_STORIES = {"body": {"numbers": "1-{few}", "edition_id": "{edition}"}, "input": "{few} stories"}
_MCP_CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_runs", "arguments": {}}}


def _said(what, text, says=_COMPLETED):
    return Case("POST /office/messages", says, {"chat_id": "{name}", "sender_id": "u", "text": text}, what)


def _records(kind, fields):
    one = f"/office/{kind}/{{record[{kind}]}}"
    return [
        Case(f"GET /office/{kind}", _LISTED),
        Case(f"POST /office/{kind}", '"id"', fields),
        Case(f"GET {one}", '"id"'),
        Case(f"PATCH {one}", '"id"', fields),
        Case(f"DELETE {one}", "^$"),
    ]


CASES = [
    Case("GET /healthz", "ok"),
    Case("GET /metrics", "signaldesk_model_tokens"),
    Case("GET /openapi.json", "paths"),
    Case("POST /mcp", '"isError":false', _MCP_CALL, "`list_runs`"),
    Case("GET /knowledge/search?q={query}", _LISTED),
    Case("GET /outbox", _LISTED),
    Case("GET /outbox?unsent=true", _LISTED),
    Case("POST /outbox/{failed_send}/retry", '"pending"'),
    Case("GET /digest", "https?://"),
    Case("POST /digest/publish", '"sent"', input="{few}0 stories", given="{consumed}"),
    Case("POST /digest/picks", '"status":"success"', **_STORIES, model=True, more=uploads),
    Case("GET /digest/picks/{pick_job}", '"status":"success"'),
    Case("POST /digest/dismissals", '"number": ?1', **_STORIES),
    _said("who is free", "这周谁有空"),
    _said("all risks", "有哪些风险"),
    _said("a question for search", "上次说的{query}是什么"),
    _said("a task update", "任务{task}推迟一天"),
    _said("a signal", "记一下：{name}接口报错了"),
    _said("a project", "立项 {name}门户网站 两个月内 预算1万", "waiting_manual"),
    Case("GET /office/work-items", _LISTED),
    Case("GET /office/work-items?status=waiting_manual", _LISTED),
    Case("GET /office/work-items/{proposal}", "waiting_manual"),
    Case("POST /office/work-items/{proposal}/confirm", _COMPLETED),
    Case("GET /office/notifications", _LISTED),
    Case("GET /office/receipts", _LISTED),
    Case("GET /office/signals", _LISTED),
    Case("GET /office/signals/{signal}", '"open"'),
    Case("POST /office/signals/{signal}/accept", '"accepted"'),
    Case("POST /office/signals/{signal}/merge", '"merged"', {"into": "{signal}"}),
    Case("POST /office/signals/{signal}/snooze", '"snoozed', {"until": "{tomorrow}"}),
    Case("POST /office/signals/{signal}/project", "waiting_manual", {"terms": "两个月内 预算1万"}),
    *(case for kind, fields in NEW_RECORDS.items() for case in _records(kind, fields)),
    Case("GET /office/charter", "goals"),
    Case("PUT /office/charter", "goals", {"goals": ["提升支付成功率"]}),
    Case("POST /office/import?kind=tasks", '"added":10', "{csv}", "{many:,} tasks"),
    Case("GET /office/export", "^PK"),
    Case("GET /feishu/people", _LISTED),
    Case("POST /feishu/people/{person}", '"member":"', {}),
    Case("GET /feishu/config", APP_ID),
    Case("GET /feishu/long-connection/status", '"connected"'),
    Case("POST /feishu/test-connection", '"ok":true'),
    Case("POST /feishu/long-connection/restart", '"connect'),
    Case("POST /feishu/config", '"saved"', {"app_id": APP_ID, "app_secret": SECRET}),
    Case("DELETE /feishu/config", '"settings"'),
]


@contextmanager
def _server(scene):
    def call(words, body):
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        took, response, text = server.request(words[0], quote(words[1], "/?=:"), content)
        assert response.status < 300, f"HTTP {response.status}: {text}"
        return took, text

    with serving(scene.desk) as server:
        yield Face(call, server.floor, "`/healthz`")


def rows(bench):
    yield from compare(bench, CASES, _server)
