"""Feedback through whole runs, under the default rules."""

import pytest

from signaldesk.reader import feedback
from signaldesk.reader.ranking import stories
from signaldesk.terms.apply import Accepted
from tests.fakes.model import SUMMARY, completion
from tests.reader.ranking.made import reports
from tests.support.samples import article_html

pytestmark = pytest.mark.usefixtures("each_database")
SUBJECTS = ("SQLite", "Java", "Figma", "Kafka", "Vim")


@pytest.fixture
def day(freshrss, model):
    """Adds three articles on each subject. All are about AI, and all are kept at one priority."""
    model.script = lambda text, body: completion(SUMMARY | {"keywords": ["AI", text.split()[0]]})

    def day(name):
        for n in range(3):
            for subject in SUBJECTS:
                freshrss.add(f"{subject} {name}{n}", html=distinct(f"{subject}{name}{n}"))

    return day


def distinct(seed):
    """A text that is no repost of another."""
    return article_html(seed) + "".join(f"<p>{f'{seed}x{n} ' * 3}{seed}y{n} {seed}z{n}.</p>" for n in range(120))


def judge(desk, result, subject, kind):
    with desk.app.db.writing() as conn:
        for one in result.payload.candidates:
            if subject in one.keywords:
                feedback.record(conn, one, kind)


def subjects(result):
    return [one.keywords[1] for one in result.payload.candidates]


def test_a_few_picks_and_dismissals_reorder_the_next_run_and_decide_nothing(desk, day):
    day("a")
    first = desk.consume()
    day("b")
    before = desk.run()
    judge(desk, first, "SQLite", "pick")
    judge(desk, first, "Vim", "dismiss")
    after = desk.run()
    assert subjects(before)[:5] == list(SUBJECTS[::-1])
    assert (subjects(after)[:3], subjects(after)[-3:]) == (["SQLite"] * 3, ["Vim"] * 3)
    assert after.outcomes == before.outcomes
    assert after.candidate("SQLite b0").why == ["规则优先级 80", "像你精选过的：SQLite"]
    assert after.candidate("Java b0").why == ["规则优先级 80"]


def test_a_resumed_run_ranks_by_the_feedback_that_it_started_with(desk, day, model):
    day("a")
    first = desk.consume()
    judge(desk, first, "SQLite", "pick")
    day("b")
    desk.configure(LLM_API_KEY="wrong")
    stopped = desk.consume()
    assert stopped.status.status == "failed"
    judge(desk, first, "SQLite", "dismiss")
    desk.configure(model)
    assert subjects(desk.resume(stopped))[:3] == ["SQLite"] * 3


def test_an_item_has_one_opinion_which_can_be_undone_and_is_forgotten_in_time(desk, day):
    day("a")
    one = desk.consume().payload.candidates[0]
    with desk.app.db.writing() as conn:

        def stored():
            return conn.execute(feedback.feedback.select()).all()

        feedback.record(conn, one, "pick")
        conn.execute(feedback.feedback.update().values(given_at=1))
        feedback.record(conn, one, "pick")
        assert [(row.kind, row.given_at) for row in stored()] == [("pick", 1)]
        assert feedback.current_taste(conn, feedback.Vocabulary()) == {}
        feedback.record(conn, one, "dismiss")
        assert [row.kind for row in stored()] == ["dismiss"]
        assert feedback.current_taste(conn, feedback.Vocabulary())["vim"] < 0
        feedback.forget(conn, one.item_id)
        assert stored() == []


def test_picks_suggest_interests_and_dismissals_hold_them_back(desk, day):
    def suggested():
        desk.app.terms.bundle(7, 50, None)
        return desk.app.terms.suggest(None, None, emit_markdown=True).interest_keyword_suggestions

    def from_picks():
        return [one.term for one in suggested() if "picks" in one.evidence]

    day("a")
    first = desk.consume()
    judge(desk, first, "SQLite", "pick")
    judge(desk, first, "Vim", "dismiss")
    assert from_picks() == ["SQLite"]
    best, *frequent = suggested()
    assert (best.term, best.evidence["picks"]) == ("SQLite", 3)
    assert {one.term for one in frequent} == {"AI", "Java", "Figma", "Kafka"}
    desk.app.terms.apply(None, Accepted(interests=["SQLite"]), dry_run=False)
    assert from_picks() == []


def test_a_payload_and_a_digest_agree_also_across_runs(desk, freshrss, model):
    known = {one.title: one for event, one in reports() if event in ("chip", "rate", "deal")}
    written = {"summary", "highlights", "keywords", "category"}
    model.script = lambda text, body: completion(SUMMARY | known[text.partition("\n")[0]].model_dump(include=written))
    *early, late = known
    for feed, title in enumerate(early):
        freshrss.add(title, feed=feed + 1, url=f"https://site.invalid/{feed}", html=distinct(f"s{feed}"))
    first = desk.consume().payload.candidates
    assert [story.lead for story in stories(first, "zh")] == [one for one in first if not one.same_event_as]
    assert [one.same_event_as for one in first[:3]] == [None, first[0].item_id, first[0].item_id]
    freshrss.add(late, feed=9, url="https://site.invalid/late", html=distinct("late"))
    both = stories(first + desk.consume().payload.candidates, "zh")
    assert [story.lead.why[-1] for story in both] == ["3 个来源报道", "2 个来源报道", "2 个来源报道"]
