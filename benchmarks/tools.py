"""Every MCP tool, through the SDK's client on stdio, beside a call to a server with one tool that echoes."""

import json
import statistics
from contextlib import contextmanager

from benchmarks.cases import Case, Face, compare, uploads
from benchmarks.table import Row, shown
from benchmarks.timing import BARE_SERVER, bare_call, client, fresh_desk, to_tool_list, tools_of
from tests.fakes.model import SUMMARY
from tests.support.desk import program

_DONE = '"status": "success"'
_LONG, _PAID = "{characters:,} characters", "{paid} articles"
_RUN = {"body": {"run_id": "{run}"}, "input": "a run of {largest_run:,}"}
_NOTES = {"body": {"extracted_path": "{batch}", "selected_ids": "{ids}"}, "input": _PAID, "model": True}
_STORIES = {"body": {"numbers": "1-{few}", "edition_id": "{edition}"}, "input": "{few} stories"}
CASES = [
    Case("list_runs", _DONE),
    Case("get_run_status", _DONE, **_RUN),
    Case("list_run_artifacts", "digest-brief", **_RUN),
    Case("get_delivery_payload", '"rank": 1,', **_RUN),
    Case("get_run_report", _DONE, **_RUN),
    Case("run_freshrss_openclaw_pipeline", _DONE, {"limit": "{unread}"}, _PAID + ", starting its worker", model=True),
    Case("resume_run", _DONE, {"run_id": "{failed_run}"}, _PAID, model=True),
    Case("get_digest", "https?://"),
    Case("get_digest", "https?://", **_RUN),
    Case("publish_digest", '"sent"', input="{few}0 stories", given="{consumed}"),
    Case("pick_articles", _DONE, **_STORIES, model=True, more=uploads),
    Case("dismiss_articles", '"number": ?1', **_STORIES),
    Case("extract_url_content", '"is_low_content": false', {"url": "{page}"}, _LONG),
    Case(
        "extract_item_content", '"is_low_content": false', {"item": {"title": "标题", "content_html": "{html}"}}, _LONG
    ),
    Case("filter_summary_result", '"keep"', {"summary_result": SUMMARY | {"title": "{name}", "url": ""}}),
    Case("generate_article_summaries", r"\.md", **_NOTES),
    Case("start_article_summary_job", '"running"', **_NOTES),
    Case("get_article_summary_job_status", _DONE, {"job_id": "{notes_job}"}, _PAID),
    Case("get_article_summary_job_result", r"\.md", {"job_id": "{notes_job}"}, _PAID),
    Case("search_knowledge", "snippet", {"query": "{query}"}),
    Case("ask_office", '"completed"', {"text": "这周谁有空"}, "who is free"),
    Case("add_source", '"is_new": true', {"url": "{feed}"}, "{few}0 entries"),
    Case("report_dispatch", '"already_reported": false', {"dispatch_id": "{dispatch}", "status": "success"}),
]


@contextmanager
def _server(scene):
    def as_text(words, body):
        took, result = call(words[0], body or {})
        return took, json.dumps(result, ensure_ascii=False)

    floor = bare_call()
    with tools_of(client(program("summary-mcp"))) as call:
        yield Face(as_text, floor, "bare SDK call")


def rows(bench):
    with fresh_desk():
        starts = [(to_tool_list(program("summary-mcp")), to_tool_list(*BARE_SERVER)) for _ in range(5)]
    ours, bare = map(statistics.median, zip(*starts, strict=True))
    target = {"target": "0.15 s more", "met": ours - bare <= 0.15, "note": f"{shown(ours - bare)} more"}
    yield Row("`summary-mcp`", "to its tool list", ours, bare, "bare SDK server", **target)
    yield from compare(bench, CASES, _server)
