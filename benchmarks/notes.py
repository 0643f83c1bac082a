"""Times knowledge notes and single steps, by command and over MCP. The model answers in one second.

python -m benchmarks.notes
"""

import asyncio
import secrets
import statistics
import time

from mcp import Client, StdioServerParameters

from benchmarks.digest import article
from benchmarks.timing import command, fresh_desk
from signaldesk.core.markup import render
from signaldesk.notes.ima.channel import ImaChannel
from tests.desk import program
from tests.fakes.ima import FakeIma
from tests.fakes.model import SUMMARY, FakeModel
from tests.fakes.site import FakeSite
from tests.samples import extracted, page


def fresh(desk, count, sizes=1):
    ids = [secrets.token_hex(4) for _ in range(count)]
    entries = (extracted(i, text="\n\n".join(render(article()).text for _ in range(sizes))) for i in ids)
    return str(desk.batch(*entries)), ids


def by_command(desk):
    def write(count, sizes=1, *more):
        path, ids = fresh(desk, count, sizes)
        return command("notes", "write", "--extracted", path, "--ids", *ids, *more)

    given = ("--extracted", desk.home.reference / "extracted" / "read-flow-2026.extracted.json")
    summary = desk.home.reference / "summary" / "result.json"
    decided = (*given, "--summary", summary, "--filter", desk.home.reference / "filter" / "filter-decision.json")
    command("init")
    cases = [
        ("`notes write`, 1 article", lambda: write(1), 1),
        ("`notes write`, 100 articles", lambda: write(100), 3),
        ("`notes write`, 1 article of 60,000 characters", lambda: write(1, 33), 2),
        ("`notes write --upload`, 10 articles", lambda: write(10, 1, "--upload"), 1 + 9 * ImaChannel.interval),
        ("`step summarize`", lambda: command("step", "summarize", "--extracted", fresh(desk, 1)[0]), 1),
        ("`step filter`", lambda: command("step", "filter", *given, "--summary", summary), None),
        ("`step sink`", lambda: command("step", "sink", *decided), None),
        ("`validate-llm-result`", lambda: command(summary, *given, name="validate-llm-result"), None),
    ]
    for name, case, floor in cases:
        row(name, [case() for _ in range(3)], floor)


async def over_mcp(desk, site):
    def notes(count):
        return dict(zip(("extracted_path", "selected_ids"), fresh(desk, count), strict=True))

    cases = [
        ("generate_article_summaries", lambda: notes(1), 1),
        ("start_article_summary_job", lambda: notes(1), None),
        ("extract_url_content", lambda: {"url": site.serve("/post", page("标题", article()))}, None),
        ("extract_item_content", lambda: {"item": {"title": "标题", "content_html": article()}}, None),
        ("filter_summary_result", lambda: {"summary_result": SUMMARY | {"title": "标题", "url": ""}}, None),
        ("search_knowledge", lambda: {"query": "怎样安全地重做"}, None),
    ]
    server = StdioServerParameters(command=program("summary-mcp"), env={"SIGNALDESK_HOME": str(desk.home.root)})
    async with Client(server) as client:
        for tool, make, floor in cases:
            times = []
            for _ in range(5):
                arguments, started = make(), time.perf_counter()
                result = await client.call_tool(tool, arguments)
                times.append(time.perf_counter() - started)
                assert not result.is_error, result.content
            row(f"`{tool}`; the first call {times[0]:.2f} s", times, floor)


def row(name, times, floor):
    median = statistics.median(times)
    ratio = f"{floor:g} s | {median / floor:.2f}" if floor else " | "
    print(f"| {name} | {median:.{2 if median > 0.1 else 3}f} s | {ratio} |", flush=True)


def main():
    print("| Case | Time | Floor | Ratio |\n|---|--:|--:|--:|")
    with fresh_desk() as desk, FakeModel(delay=1) as model, FakeIma() as ima, FakeSite() as site:
        desk.configure(model, ima, SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
        by_command(desk)
        asyncio.run(over_mcp(desk, site))


if __name__ == "__main__":
    main()
