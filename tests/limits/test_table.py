import re
from pathlib import Path
from pkgutil import resolve_name

from pydantic import TypeAdapter

from signaldesk.core.paging import Paging
from signaldesk.office.world import models as world
from signaldesk.reader.runs.models import RunOptions


def of(module, *names):
    return [resolve_name(f"signaldesk.{module}:{name}") for name in names]


def maximum(model, field):
    return [model.model_json_schema()["properties"][field]["maximum"]]


def longest(kind):
    schema = TypeAdapter(kind).json_schema()
    return schema.get("maxLength") or schema["maxItems"]


def test_the_manual_states_the_limits_of_the_code():
    file, request = of("core.files", "MAX_BYTES"), of("core.values", "MAX_REQUEST")
    code = {
        "A feed, page": file,
        "A feed's entries": of("reader.sources.feed_formats", "MAX_ENTRIES"),
        "A feed's tags": of("reader.sources.feed_formats", "MAX_FEED_TAGS"),
        "Attributes": of("reader.sources.feed_formats", "MAX_ATTRIBUTES"),
        "Tags in a page": of("core.markup", "MAX_TAGS"),
        "Feeds and folders": of("reader.sources.opml", "MAX_OUTLINES"),
        "A title": of("reader.models", "MAX_TITLE", "MAX_NAME", "MAX_URL"),
        "Redirects": of("clients.fetcher", "_MAX_REDIRECTS"),
        "Fetches": [*of("clients.fetcher", "_IN_TOTAL"), *of("clients.hosts", "USUAL", "_WIDEST")],
        "An answer from FreshRSS": of("clients.greader", "_MAX_ANSWER_BYTES"),
        "Items in a FreshRSS": of("clients.greader", "_MOST_IDS"),
        "Items in a run": maximum(RunOptions, "limit"),
        "A model's answer": of("clients.chat_completions", "_MAX_ANSWER_BYTES"),
        "A reply": of("llm.replies", "_MOST_REPAIRED", "_MOST_BRACES"),
        "Articles": of("notes.jobs.start", "_MOST_NOTES") + of("notes.writing", "MAX_CHARS"),
        "A file:": file,
        "JSON": of("core.values", "MAX_DEPTH", "MAX_MEMBERS"),
        "Rules": of("rules.checking", "MAX_RULES", "MAX_TERMS"),
        "A file in": of("reader.rule_editing", "_MOST_CHARACTERS"),
        "A Markdown": of("knowledge.files", "_DEEPEST", "_MOST_MARKS"),
        "A request": request,
        "An import,": file,
        "A console form |": of("web.console.forms", "_MOST_FILES", "_MOST_FIELDS") + request,
        "A console form before": of("web.console.gate", "_GUEST_BYTES"),
        "Wrong tokens": of("web.console.sessions", "_WRONG_A_MINUTE"),
        "An import's": of("office.sheets.grids", "MAX_ROWS", "MAX_COLUMNS"),
        "A workbook": of("office.sheets.grids", "MAX_UNPACKED", "MAX_CELLS"),
        "A name": list(map(longest, (world.Name, world.Text, world.Names))),
        "A message over": of("chat.models", "MAX_TEXT"),
        "A message on": of("chat.models", "MAX_FEISHU_TEXT"),
        "A frame": request,
        "Unfinished": of("clients.feishu.frames", "_MOST_PARTS", "_MOST_BYTES", "_PATIENCE"),
        "Messages in": of("office.replay", "_MOST_LINES"),
        "Stories": of("digest.picks.numbers", "MOST") + of("mcp_server.digest_tools", "_MOST_NUMBERS"),
        "A search": of("knowledge.search", "_QUERY_LENGTH", "_QUERY_TERMS"),
        "Hits": of("knowledge.models", "MAX_HITS") + maximum(Paging, "limit"),
    }
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text("utf-8")
    for row, (start, values) in zip(re.findall(r"(?m)^\| (.*)", page)[1:], code.items(), strict=True):
        figures = re.findall(r"(\d+) ?([KM]iB)?", row.split("|")[1].replace(",", ""))
        assert row.startswith(start)
        assert [int(n) * {"": 1, "KiB": 2**10, "MiB": 2**20}[unit] for n, unit in figures] == values, row
