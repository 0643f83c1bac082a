import json
import re
from pathlib import Path

import pytest

from signaldesk.core.errors import InputError
from signaldesk.core.jobs import Kind
from tests.fakes.model import NOTE, completion, error
from tests.support.samples import extracted

SECTIONS = ["核心结论", "主要论点", "关键方法 / 机制", "重要细节", "可复用启发", "关键词", "主题"]
pytestmark = pytest.mark.usefixtures("short_waits")


def files_of(job):
    return {path.name: json.loads(path.read_bytes()) for path in Path(job.job_dir).iterdir()}


def test_every_kind_of_job_is_bound(desk):
    assert desk.app.bindings.keys() == set(Kind)


@pytest.mark.usefixtures("each_database")
def test_a_note_has_seven_sections_and_its_job_four_files(desk, model):
    job = desk.notes("1", "2", "3", ids=["3", "1"])
    assert (job.status, [note.item_id for note in job.notes], job.warnings) == ("success", ["3", "1"], [])
    assert re.findall("(?m)^## (.*)", Path(job.written_paths[0]).read_text("utf-8")) == SECTIONS
    files = files_of(job)
    assert files.keys() == {"run-state.json", "input.json", "result.json", "job-report.json"}
    assert files["result.json"]["written_paths"] == job.written_paths
    assert files["job-report.json"]["usage"]["calls"] == 2
    assert {(hit.source, hit.kind) for hit in desk.search("固定的键")} == {(p, "note") for p in job.written_paths}
    again = desk.notes("1", "2", "3", ids=["3", "1"])
    assert (again.written_paths, len(model.calls), len(desk.search("固定的键"))) == (job.written_paths, 2, 2)


def test_ids_that_do_not_match(desk, model):
    with pytest.raises(InputError, match=r"none of the ids 7, 8. Its ids are: 1 \(Title 1\), 2 "):
        desk.notes("1", "2", ids=["7", "8"])
    job = desk.notes("1", "2", ids=["2", "8", "2"])
    assert (job.status, job.unmatched_ids, len(job.notes)) == ("success", ["8"], 1)
    assert "no article with the id 8" in job.warnings[0]
    assert len(desk.notes("1", "2", "tag:a,2005", ids=["1,2", "tag:a,2005"]).notes) == 3
    with pytest.raises(InputError, match="two articles with the id 1"):
        desk.notes("1", extracted("1", "Another"))


def test_notes_need_a_model(desk):
    with pytest.raises(InputError, match="notes need a model"):
        desk.notes("1")


def test_the_prompt_is_the_notes_own(desk, model):
    desk.write(desk.home.summary_prompt, "For digests.")
    desk.write(desk.home.note_prompt, "For notes, in {language}.")
    desk.configure(SIGNALDESK_LANGUAGE="en")
    job = desk.notes("1")
    assert model.calls[0]["messages"][0]["content"].startswith("For notes, in English.")
    assert "## Core conclusion" in Path(job.written_paths[0]).read_text("utf-8")


@pytest.mark.parametrize("context", [100_000, 5000])
def test_every_paragraph_of_a_long_article_reaches_the_note(desk, model, context):
    def repeats_the_marks(text, body):
        if len(text) > context:
            return error(400, "This model's maximum context length is exceeded")
        return completion(NOTE | {"conclusion": " ".join(re.findall(r"M\d+", text)) or "none"})

    model.script = repeats_the_marks
    marks = [f"M{number}" for number in range(200)]
    job = desk.notes(extracted("1", text="\n\n".join(f"{mark} {'正文的一句话。' * 70}" for mark in marks)))
    assert job.notes[0].conclusion.split() == marks


def test_a_resumed_job_pays_only_for_what_is_missing(desk, model):
    model.script = lambda text, body: (
        error(400, "Content Exists Risk" if "1" in text else "no") if "坏" in text else None
    )
    long = extracted("long", text="好的一段。" * 2000 + "\n\n" + "坏的一段。" * 2000)
    job = desk.notes("a", long, extracted("empty", text=""))
    assert (job.status, [note.item_id for note in job.notes]) == ("failed", ["a"])
    assert "2 of 3 notes" in job.error_summary and "empty: The article has no text" in job.error_summary
    assert "result.json" not in files_of(job)
    assert [bool(item["error"]) for item in files_of(job)["job-report.json"]["items"]] == [False, True, True]
    model.script = lambda text, body: completion(NOTE | {"conclusion": "另一半。"})
    model.calls.clear()
    desk.batch()  # the job has its own copy
    desk.run_job(lambda placement: desk.app.note_jobs.resume(job.job_id, placement))
    assert model.titles == ["Title long"] * 2  # the second part, and the merge
    assert len(desk.app.note_jobs.result(job.job_id).notes) == 2


def test_a_note_on_a_teaser_says_so(desk, model):
    job = desk.notes(extracted("1", is_truncated=True))
    assert "Only part" in job.warnings[0] and "只读到了文章的一部分" in Path(job.written_paths[0]).read_text("utf-8")


def test_a_job_without_notes_has_no_result(desk, model):
    desk.configure(LLM_API_KEY="wrong")
    job = desk.notes("1")
    with pytest.raises(InputError, match="Check LLM_API_KEY"):
        desk.app.note_jobs.result(job.job_id)
    with pytest.raises(InputError, match="no note job"):
        desk.app.note_jobs.status("../x")
