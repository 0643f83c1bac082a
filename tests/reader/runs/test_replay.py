import pytest

from signaldesk.core.errors import InputError
from signaldesk.core.jobs import jobs
from signaldesk.reader.filtering import default_rules
from signaldesk.reader.runs.replay import replay
from tests.fakes.model import SUMMARY, completion, error
from tests.support.samples import rule

DEFAULTS = default_rules("zh")


def mute(title):
    return rule(f"mute-{title}", "drop", ("item.title", "eq", title), priority=95)


def changes(desk, **options):
    found = replay(desk.app.db, desk.home, "zh", **options).changes
    return {one.title: (one.before.decision, one.after.decision, one.after.rules) for one in found}


@pytest.mark.usefixtures("each_database", "short_waits")
def test_unsaved_rules_are_replayed_as_a_run_would_apply_them(desk, freshrss, model):
    freshrss.fill(4)
    freshrss.add("empty", html="")
    model.script = lambda text, body: error(400, "Content Exists Risk") if text.startswith("a003") else None
    desk.write(desk.home.rules, [mute("a000"), *DEFAULTS])
    assert desk.run().outcomes == desk.run().outcomes
    calls = len(model.calls)
    unchanged = replay(desk.app.db, desk.home, "zh")
    assert (unchanged.runs, unchanged.items, unchanged.changes, unchanged.matches["mute-a000"]) == (2, 5, [], 1)
    edited = [mute("a001"), mute("a003"), *DEFAULTS]
    assert changes(desk, rules=edited) == {
        "a000": ("drop", "unknown", []),
        "a001": ("keep", "drop", ["mute-a001"]),
        "a003": ("review", "drop", ["mute-a003"]),
    }
    assert changes(desk, rules=[])["a002"] == ("keep", "review", [])
    assert len(model.calls) == calls
    desk.write(desk.home.rules, edited)
    assert [desk.run().outcomes[title] for title in ("a001", "a002", "a003")] == ["drop", "keep", "drop"]
    with pytest.raises(InputError, match=r"rule 1 \(typo\).*item.title"):
        changes(desk, rules=[rule("typo", "drop", ("item.titel", "eq", "x"))])


def test_edited_interests_count_except_for_a_run_that_was_given_its_own(desk, freshrss, model):
    model.script = lambda text, body: completion(SUMMARY | {"category": "资讯"})
    freshrss.add("own")
    desk.consume(context={"interest_topics": ["可靠性"]})
    freshrss.add("saved", feed=2, html=f"<p>{'另一篇文章，说的是别的事情，用的也是别的句子。' * 20}</p>")
    desk.consume()
    assert changes(desk) == {}
    desk.write(desk.home.context, {"interest_keywords": ["幂等"]})
    assert changes(desk) == {"saved": ("review", "keep", ["keep-interest-keyword"])}
    assert changes(desk, context={}) == {"own": ("keep", "review", ["review-worth-keeping"])}


def test_the_command(desk, freshrss, model):
    freshrss.fill(2)
    run_id = desk.run().status.run_id
    with desk.app.db.writing() as conn:
        conn.execute(jobs.update().values(created_at=jobs.c.created_at - 10 * 86_400))
    desk.write(desk.home.root / "new.json", [mute("a001"), *DEFAULTS])
    assert "no decided items" in desk.cli("rules", "test").stdout
    shown = desk.cli("rules", "test", "--rules", "new.json", "--days", 11).stdout
    assert "keep (keep-worth-keeping-method) -> drop (mute-a001): 1\n  a001" in shown
    assert "1 of 2 decisions" in shown
    assert desk.json("rules", "test", "new.json", "--run", run_id)["changes"][0]["title"] == "a001"
    assert "not both" in desk.cli("rules", "test", "--run", run_id, "--days", 1, code=2).stderr
