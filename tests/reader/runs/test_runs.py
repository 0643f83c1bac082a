import asyncio
import json
import shutil
from pathlib import Path

import pytest

from signaldesk.core.errors import InputError
from signaldesk.reader.runs.models import STAGES
from signaldesk.worker.executor import Executor
from tests.fakes.model import SUMMARY, completion, error
from tests.fakes.server import Gate
from tests.support.samples import rss, rule

pytestmark = pytest.mark.usefixtures("each_database")


def files(folder):
    return {
        path.relative_to(folder).as_posix(): json.loads(path.read_bytes())
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_the_files_of_a_run_and_their_return(desk, freshrss, model):
    freshrss.add("empty", url="", html="")
    for title in ("method", "interest", "news"):
        freshrss.add(title)
    model.script = lambda text, body: None if text.startswith("method") else completion(SUMMARY | {"category": "资讯"})
    result = desk.consume(context={"interest_keywords": ["interest"]})
    folder = Path(result.status.output_dir)
    written = files(folder)
    assert sorted(written) == [
        "candidates/digest-brief.json",
        "candidates/openclaw-delivery-payload.json",
        *(f"extracted/item-0{n}.extracted.json" for n in range(1, 5)),
        "raw/freshrss.raw.json",
        "run-report.json",
        "run-state.json",
    ]
    assert [(c.rank, c.title, c.decision) for c in result.payload.candidates] == [
        (1, "method", "keep"),
        (2, "interest", "keep"),
        (3, "news", "review"),
    ]
    assert [c["title"] for c in written["candidates/digest-brief.json"]["candidates"]] == ["method", "interest"]
    assert written["run-state.json"] == result.status.model_dump(mode="json")
    assert written["run-report.json"] == result.report.model_dump(mode="json")
    assert written["candidates/openclaw-delivery-payload.json"] == result.payload.model_dump(mode="json")
    assert len(written["raw/freshrss.raw.json"]["items"]) == 4
    assert [(stage.name, stage.status) for stage in result.status.stages] == [(name, "success") for name in STAGES]
    assert dict(result.status.progress) == {"done": 4, "total": 4}
    shutil.rmtree(folder)
    assert len(desk.app.runs.artifacts(result.status.run_id).artifacts) == len(written)
    assert files(folder) == written


def test_files_are_listed_in_pages_with_the_main_ones_first(desk, freshrss, monkeypatch):
    monkeypatch.setattr("signaldesk.reader.runs.artifacts._MOST_LISTED", 5)
    freshrss.fill(2)
    run_id = desk.run().status.run_id
    first = desk.app.runs.artifacts(run_id)
    last = desk.app.runs.artifacts(run_id, first.next_cursor)
    assert (first.total, first.truncated, last.truncated, last.next_cursor) == (7, True, False, None)
    assert "digest-brief.json" in [file.name for file in first.artifacts]
    assert [file.name for file in last.artifacts] == ["item-01.extracted.json", "item-02.extracted.json"]


def test_debug_artifacts(desk, freshrss):
    freshrss.fill(1)
    names = {
        name.split(".")[1]
        for name in files(Path(desk.run(debug_artifacts=True).status.output_dir))
        if "item-01" in name
    }
    assert names == {
        "item",
        "extracted",
        "summary",
        "filter-decision",
        "article-candidate-record",
        "openclaw-candidate-input",
    }


@pytest.mark.parametrize("count", [0, 5])
def test_a_payload_written_in_batches_is_the_whole_payload(desk, freshrss, model, monkeypatch, count):
    monkeypatch.setattr("signaldesk.reader.runs.views._BATCH", 2)
    freshrss.fill(count)
    run_id = desk.consume().status.run_id
    payload, folder = desk.app.runs.payload(run_id), desk.home.run_folder(run_id) / "candidates"
    assert [one.rank for one in payload.candidates] == list(range(1, count + 1))
    assert (folder / "openclaw-delivery-payload.json").read_text("utf-8") == payload.model_dump_json(indent=2) + "\n"
    assert len(json.loads((folder / "digest-brief.json").read_bytes())["candidates"]) == count


def test_two_runs_at_once_share_the_items_and_the_bill(desk, server, model, site):
    titles = [*server.fill(20), "x", "y"]
    desk.subscribe(site.serve("/feed", rss("x", "y")))
    model.delay = 0.05
    create = desk.creator(mark_read=True, limit=8)

    async def both(executor, ids):
        await asyncio.gather(*map(executor.run, ids))

    with Executor(desk.app) as executor:
        ids = [create(executor.placement) for _ in range(2)]
        asyncio.run(both(executor, ids))
    results = [*map(desk.result, ids), desk.consume()]
    assert [len(result.titles) for result in results] == [8, 8, 6]
    assert sorted(title for result in results for title in result.titles) == sorted(model.titles) == titles
    assert server.unread == []


def test_an_abandoned_runs_items_return_and_it_cannot_deliver_them_again(desk, freshrss, model):
    freshrss.fill(3)
    model.script = lambda text, body: error(402, "Insufficient Balance")
    abandoned = desk.consume()
    assert set(abandoned.outcomes.values()) == {"failed"}
    with pytest.raises(InputError, match="no payload"):
        desk.app.runs.payload(abandoned.status.run_id)
    model.script = lambda text, body: None
    assert desk.consume(limit=2).titles == ["a001", "a002"]
    assert desk.resume(abandoned).outcomes == {"a000": "keep", "a001": "duplicate", "a002": "duplicate"}


def test_a_resumed_run_keeps_the_rules_that_it_started_with(desk, freshrss, model):
    freshrss.fill(1)
    model.script = lambda text, body: error(402, "Insufficient Balance")
    failed = desk.run()
    desk.write(desk.home.rules, [rule("all", "drop")])
    model.script = lambda text, body: None
    assert (desk.resume(failed).titles, desk.run().titles) == (["a000"], [])


def test_nothing_is_marked_until_the_payload_file_is_written(desk, freshrss, model):
    titles = freshrss.fill(2)

    def obstruct(text, body):
        (next(desk.home.run_folder("x").parent.iterdir()) / "candidates").touch()

    model.script = obstruct
    partial = desk.consume()
    assert (partial.status.status, partial.titles, freshrss.unread) == ("partial", titles, titles)
    Path(partial.status.output_dir, "candidates").unlink()
    assert (desk.resume(partial).status.status, freshrss.unread) == ("success", [])


def test_an_item_that_trips_the_extractor_costs_only_itself(desk, freshrss, monkeypatch):
    from signaldesk.core import markup

    real = markup.render
    monkeypatch.setattr(markup, "render", lambda html, base: 1 / 0 if "a001" in html else real(html, base))
    freshrss.fill(2)
    result = desk.run()
    assert (result.titles, result.candidate("a000").error) == (["a000", "a001"], None)
    assert "could not be extracted" in result.candidate("a001").error


def test_control_characters_reach_neither_the_database_nor_the_terminal(desk, freshrss):
    freshrss.add("a\x00\x1b[2Jb\ud800", url="https://site.invalid/a")
    assert desk.run().titles == ["a[2Jb"]


def test_pages_are_small_and_add_up(desk, freshrss, model, site):
    titles = freshrss.fill(60)
    desk.subscribe(*(f"{site.url}/{n}/{'x' * 200}" for n in range(40)))
    model.script = lambda text, body: completion(
        SUMMARY | {"summary": "长" * 5000, "highlights": [f"{n}" * 900 for n in range(9)]}
        if "a001" in text
        else SUMMARY
    )
    run_id = desk.run().status.run_id
    for read, key, lists in (
        (desk.app.runs.payload_page, "payload", {"candidates": 60}),
        (desk.app.runs.report_page, "report", {"sources": 41, "items": 60}),
    ):
        pages = [read(run_id, None)]
        while pages[-1].truncated:
            pages.append(read(run_id, pages[-1].next_cursor))
        assert len(pages) > 1 and pages[-1].next_cursor is None
        assert all(
            page.total == len(titles) and len(json.dumps(page.model_dump(mode="json"), ensure_ascii=False)) < 15_000
            for page in pages
        )
        for name, count in lists.items():
            rows = [row.model_dump_json() for page in pages for row in getattr(getattr(page, key), name)]
            assert len(rows) == len(set(rows)) == count
    with pytest.raises(InputError, match="cursor"):
        desk.app.runs.payload_page(run_id, "-1")


def test_a_resumed_run_leaves_alone_what_a_live_run_holds(desk, freshrss, model):
    titles = freshrss.fill(4)
    model.script = lambda text, body: error(402, "Insufficient Balance")
    stopped = desk.consume()
    gate = Gate()
    model.script = lambda text, body: gate.wait() if "a003" in text else None
    live = desk.spawn("run", "--mark-read", "--limit", "1")
    assert gate.reached.wait(30)
    assert desk.resume(stopped).titles == titles[:3]
    live.kill()
    live.wait()
    gate.open()
    assert (freshrss.unread, desk.consume().titles) == (["a003"], ["a003"])
