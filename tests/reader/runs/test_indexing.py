import asyncio

import pytest

from tests.fakes.model import SUMMARY, completion
from tests.support.samples import rule


@pytest.mark.usefixtures("each_database")
def test_delivered_articles_are_found_by_text_and_by_summary(desk, freshrss, model, monkeypatch):
    monkeypatch.setattr("signaldesk.reader.runs.indexing._BATCH", 2)
    freshrss.fill(6)
    desk.write(desk.home.rules, [rule("no", "drop", ("item.title", "in", ["a001", "a004"]))])
    desk.run(), desk.consume()
    for query in ("固定的编号", "retries", "一段摘要"):
        found = sorted((hit.title, hit.source, hit.kind) for hit in desk.search(query))
        assert found == [(f"a00{n}", f"https://site.invalid/a00{n}", "article") for n in (0, 2, 3, 5)]


@pytest.mark.usefixtures("each_database")
def test_kept_articles_are_indexed_while_the_model_works_on_others(desk, freshrss, model):
    freshrss.fill(3)
    desk.write(desk.home.rules, [rule("no", "drop", ("summary.category", "eq", "资讯"))])
    found = []

    async def script(text, body):
        for _ in range(200 if "a000" in text else 0):
            found[:] = [hit.title for hit in desk.search("固定的编号")]
            if found:
                break
            await asyncio.sleep(0.2)
        return completion(SUMMARY | {"category": "资讯"}) if "a002" in text else None

    model.script = script
    desk.consume()
    assert found == ["a001"]
    assert sorted(hit.title for hit in desk.search("固定的编号")) == ["a000", "a001"]


def test_indexing_that_fails_leaves_the_payload_and_is_finished_later(desk, freshrss, model):
    freshrss.fill(1)
    desk.write(blocker := desk.home.root / "data", "a file where a folder belongs")
    run = desk.consume()
    assert (run.status.status, run.titles, freshrss.unread) == ("partial", ["a000"], [])
    assert "not indexed" in run.status.error_summary
    blocker.unlink()
    desk.consume()
    assert desk.result(run.status.run_id).status.status == "success" and desk.search("a000")
