import asyncio
import json
import sys
from pathlib import Path

import pytest

from tests.fakes.ima import once, throttle
from tests.fakes.model import SUMMARY
from tests.fakes.server import Gate
from tests.support.desk import eventually
from tests.support.samples import TEASER, extracted, page

START, STATUS, RESULT = "start_article_summary_job", "get_article_summary_job_status", "get_article_summary_job_result"
GENERATE = "generate_article_summaries"


def test_single_steps(desk, over_mcp, site):
    url = site.serve("/post", page("重试的条件"))

    async def conversation(call):
        assert "SIGNALDESK_ALLOW_HOSTS" in await call("extract_url_content", url=url, fails=True)
        assert site.requests == []
        desk.configure(SIGNALDESK_ALLOW_HOSTS="127.0.0.1")
        article = (await call("extract_url_content", url=url))["article"]
        assert article["title"] == "重试的条件" and "固定的编号" in article["text"] and "Footer" not in article["text"]
        assert "404" in await call("extract_url_content", url=f"{site.url}/gone", fails=True)
        item = {"title": article["title"], "url": url, "content_html": TEASER}
        assert (await call("extract_item_content", item=item))["article"]["text"] == article["text"]
        assert "needs a url" in await call("extract_item_content", item={}, fails=True)

        async def decision(**more):
            summary = SUMMARY | {"title": "t", "url": url, "category": "资讯"}
            return (await call("filter_summary_result", summary_result=summary, **more))["decision"]

        assert await decision(extracted_article=article, item=item) == "review"
        assert await decision(context={"interest_keywords": ["幂等"]}) == "keep"
        assert await decision(extracted_article={"quality_flags": {"is_low_content": True}}) == "drop"

    over_mcp(conversation)


def test_a_pick_becomes_a_note(desk, over_mcp, freshrss, model, ima):
    freshrss.fill(1)
    candidate = desk.consume().candidate("a000")
    pick = {"extracted_path": candidate.extracted_path, "selected_ids": [candidate.item_id]}
    gate = Gate()
    model.script = lambda text, body: gate.wait()

    async def start(call):
        job = await call(START, **pick, upload=True)
        assert job["status"] == "running" and "no result yet" in await call(RESULT, job_id=job["job_id"], fails=True)
        return job["job_id"]

    async def finish(call):
        assert (await call(STATUS, job_id=job_id))["status"] == "success"
        result = await call(RESULT, job_id=job_id)
        assert Path(result["written_paths"][0]).parent == Path(candidate.extracted_path).with_name("single_summaries")
        assert result["notes"][0]["upload"]["status"] == "sent"
        answer = await call.client.call_tool(GENERATE, pick | {"selected_ids": [candidate.item_id, 7]})
        assert json.loads(answer.content[0].text) == result["written_paths"] and "id 7" in answer.content[1].text
        assert candidate.item_id in await call(GENERATE, **pick | {"selected_ids": ["7"]}, fails=True)
        assert "selected_ids" in await call(START, **pick | {"selected_ids": []}, fails=True)

    job_id = over_mcp(start)
    gate.open()
    eventually(lambda: desk.app.note_jobs.status(job_id).status != "running")
    over_mcp(finish)


@pytest.mark.skipif(sys.platform == "win32", reason="needs the right to make links")
def test_paths_stay_in_the_home_and_the_allowed_folders(desk, over_mcp, model, tmp_path):
    outside, inside = tmp_path / "outside", desk.batch("1")
    desk.write(outside / "a.json", extracted("1"))
    (desk.home.root / "link").symlink_to(outside)

    async def conversation(call):
        async def write(path, folder=None, fails=True):
            return await call(GENERATE, extracted_path=str(path), selected_ids=["1"], output_dir=folder, fails=fails)

        for path in (outside / "a.json", outside / "absent.json", "../outside/a.json", "link/a.json"):
            assert "outside the home" in await write(path)
        for folder in (str(outside), "../outside", "link/new"):
            assert "outside the home" in await write(inside, folder)
        (desk.home.root / "single_summaries").symlink_to(outside)
        assert "outside the home" in await write(inside)
        assert [path.name for path in outside.iterdir()] == ["a.json"]
        desk.configure(SIGNALDESK_ALLOW_PATHS=outside)
        assert Path((await write("link/a.json", str(outside), fails=False))["result"][0]).parent == outside

    over_mcp(conversation)


def test_a_killed_job_says_so_and_resumes_without_paying_twice(desk, over_mcp, model):
    gate = Gate()
    model.script = lambda text, body: gate.wait() if text.startswith("Title 2") else None

    async def conversation(call):
        job_id = (await call(START, extracted_path=str(desk.batch("1", "2")), selected_ids=[1, 2]))["job_id"]
        jobs = desk.app.note_jobs
        await asyncio.to_thread(eventually, lambda: jobs.status(job_id).progress.done and gate.reached.is_set())
        desk.workers()[0].kill()
        await asyncio.to_thread(eventually, lambda: jobs.status(job_id).status == "failed", 5)
        return await call(STATUS, job_id=job_id)

    status = over_mcp(conversation)
    assert json.loads(Path(status["job_dir"], "job-report.json").read_bytes())["error_summary"]
    gate.open()
    assert len(desk.json("notes", "resume", status["job_id"])["notes"]) == 2
    assert sorted(model.titles) == ["Title 1", "Title 2", "Title 2"]


def test_a_worker_sends_what_a_command_left(desk, model, ima, monkeypatch):
    monkeypatch.setattr("signaldesk.outbox.sender._PATIENCE", 0.5)
    ima.before["import_doc"] = once(throttle)
    assert desk.notes("1", upload=True).notes[0].upload.status == "retrying"
    desk.spawn("worker")
    eventually(lambda: ima.counts == (1, 1, 1))
