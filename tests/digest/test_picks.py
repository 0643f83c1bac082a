import asyncio
from pathlib import Path

import pytest
import sqlalchemy as sa

from signaldesk.core import executors, jobs
from signaldesk.core.errors import InputError
from signaldesk.digest.picks import numbers, picking
from signaldesk.reader.feedback import feedback
from signaldesk.worker.executor import Executor
from tests.fakes.model import NOTE, error


@pytest.fixture
def published(room, short_waits):
    room.consume("m1", "t1", "r1")
    room.publish()
    room.model.calls.clear()
    return room


def pick(room, typed, edition_id=None):
    return room.app.picks.outcome(room.desk.run_job(lambda at: room.app.picks.start(typed, edition_id, None, at)))


def from_chat(room, placement, *chosen):
    prepared = picking.prepare(room.desk.home, room.app.settings())
    with room.app.db.writing() as conn:
        return picking.pick(conn, prepared, 1, chosen, placement, origin="a chat")


def opinions(room):
    with room.app.db.reading() as conn:
        return dict(conn.execute(sa.select(feedback.c.title, feedback.c.kind)).all())


@pytest.fixture
def told(desk, monkeypatch):
    heard = []

    def hear(conn, origin, picked):
        assert not jobs.is_active(conn, picked.job_id)
        heard.append((origin, picked))

    monkeypatch.setattr(desk.app.kernel, "picked", hear)
    return heard


@pytest.mark.parametrize(
    "typed",
    [
        "1 3",
        "1,3",
        "１，３",
        "1、3。",
        "#1 #3",
        "1和3",
        "第一条和第三条",
        "①③",
        "1. 3.",
        "1 and 3 and 1",
        [1, "3"],
        "(1)(3)",
    ],
)
def test_numbers_as_people_type_them(typed):
    assert numbers.parse(typed) == [1, 3]


@pytest.mark.parametrize("typed", ["10-12", "10 – 12", "10～12", "第十条到第十二条", "10 to 12"])
def test_ranges(typed):
    assert numbers.parse(typed) == [10, 11, 12]


@pytest.mark.parametrize("typed", ["", "all", "1.3", "3-1", "-1", "一三", "1-999999", "1 x", "9" * 5000])
def test_what_could_mean_something_else_is_refused(typed):
    with pytest.raises(InputError):
        numbers.parse(typed)


def test_a_pick_is_a_note_an_upload_and_feedback_once(each_database, published, ima):
    room = published
    first = pick(room, "3 1")
    assert [(story.number, story.title, story.upload.status) for story in first.stories] == [
        (3, "r1", "sent"),
        (1, "m1", "sent"),
    ]
    note = Path(first.stories[0].note_path)
    assert note.is_relative_to(room.desk.home.knowledge_base) and NOTE["conclusion"] in note.read_text("utf-8")
    assert pick(room, "3").stories == first.stories[:1]
    assert (len(room.model.calls), len(ima.notes)) == (2, 2)
    assert sorted(hit.title for hit in room.desk.search("安全地重做", kind="note")) == ["m1", "r1"]
    room.app.picks.dismiss("2 3", None, None, undo=False)
    room.app.picks.dismiss("2", None, None, undo=True)
    assert opinions(room) == {"m1": "pick", "r1": "dismiss"}


def test_two_picks_at_once_pay_once(published, ima):
    room, room.model.delay = published, 0.3

    async def both(first, second):
        await asyncio.gather(*(one.run(from_chat(room, one.placement, 1)) for one in (first, second)))

    with Executor(room.app) as first, Executor(room.app) as second:
        asyncio.run(both(first, second))
    assert (len(room.model.calls), len(ima.notes), len(list(room.desk.home.picked_notes.iterdir()))) == (1, 1, 1)


def test_any_number_of_the_editions_day_resolves(published):
    room = published
    room.consume("m2")
    room.publish()
    assert [story.title for story in pick(room, "1 4").stories] == ["m1", "m2"]
    room.sql("UPDATE editions SET date = '2020-01-02'")
    room.consume("m3")
    room.publish()
    assert [pick(room, "1", edition).stories[0].title for edition in (None, 2)] == ["m3", "m1"]
    assert room.desk.json("digest", "dismiss", "4", "--date", "2020年1月2日")["stories"][0]["title"] == "m2"
    before = opinions(room)
    assert (
        "no story 9. Its numbers run from 1 to 4"
        in room.desk.cli("digest", "pick", 2, 9, "--edition", 1, code=2).stderr
    )
    assert opinions(room) == before


def test_without_a_model_the_note_quotes_the_article_and_says_so(published):
    room = published
    by_model = Path(pick(room, "1").stories[0].note_path)
    room.desk.configure(LLM_API_URL="", LLM_API_KEY="", LLM_MODEL="")
    (story,) = room.desk.json("digest", "pick", "1")["stories"]
    text = Path(story["note_path"]).read_text("utf-8")
    assert (story["model"], story["upload"]) == ("extractive", None)
    assert "No model was configured" in text and text.count("This is about") > 6
    assert NOTE["conclusion"] in by_model.read_text("utf-8")


def test_the_origin_is_told_once_also_of_a_failure(each_database, published, ima, told):
    room = published
    room.model.script = lambda text, body: error(400, "no") if text.startswith("t1") else None
    job_id = room.desk.run_job(lambda placement: from_chat(room, placement, 1, 2))
    ((origin, picked),) = told
    assert (origin, picked.status) == ("a chat", "failed")
    assert [(bool(story.note_path), bool(story.error)) for story in picked.stories] == [(True, False), (False, True)]
    assert picked.stories[0].upload.status == "sent"
    room.desk.cli("digest", "pick", 1, 2, code=3)
    room.desk.run_job(lambda placement: room.app.note_jobs.resume(job_id, placement))
    pick(room, "1")
    assert len(told) == 1


def test_the_origin_is_told_when_the_worker_is_gone_for_good(each_database, published, told):
    from_chat(published, jobs.Placement(executor_id="dead"), 1)
    for _ in range(2):
        executors.reap(published.app.db, published.desk.home)
    assert ["Interrupted" in picked.stories[0].error for _, picked in told] == [True]


def test_a_reporter_that_breaks_leaves_no_job_running(published, monkeypatch):
    def breaks(conn, origin, picked):
        conn.execute(feedback.delete())
        raise KeyError(origin)

    monkeypatch.setattr(published.app.kernel, "picked", breaks)
    job_id = published.desk.run_job(lambda placement: from_chat(published, placement, 1))
    assert (published.app.picks.outcome(job_id).status, opinions(published)) == ("success", {"m1": "pick"})
