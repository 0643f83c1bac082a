import json
from pathlib import Path

import pytest

from signaldesk.core import journal
from signaldesk.core.errors import InputError
from signaldesk.core.text import term_key
from signaldesk.terms import configs, lookalikes
from tests.fakes.model import SUMMARY, completion


@pytest.fixture
def week(keeper):
    keeper.count(1, "Cron|Old", "Old")
    keeper.count(9, "Agent|Cron|文章", "Agent|Agents|文章")
    keeper.count(10, "Agent|Cron|文章", "Memory")
    return keeper.suggest()


def test_a_bundle_covers_its_window(desk, keeper, week):
    desk.write(desk.home.term_index / "daily" / "2926-3-2.json", {"terms": {"Mistyped": "1"}})
    bundle = keeper.bundle()
    assert (str(bundle.window.first_day), bundle.window.days_with_data, bundle.window.articles) == ("2026-03-04", 2, 4)
    terms = {term.term: term for term in bundle.terms}
    cron = terms["Cron"]
    assert (cron.count, cron.days, cron.previous_count, cron.total_count) == (2, 2, 1, 3) and "Old" not in terms


def test_each_suggestion_has_its_evidence_and_repeats_exactly(keeper, week):
    assert {name: [entry.term for entry in listed] for name, listed in week.lists().items()} == {
        "interest_keyword_suggestions": ["Agent"],
        "watch_terms": ["Cron"],
        "alias_suggestions": ["Agents"],
        "stopword_suggestions": ["文章"],
    }
    assert all(entry.evidence["count"] and entry.reason for listed in week.lists().values() for entry in listed)
    assert week.markdown_path is None and keeper.suggest() == week
    assert "- Agents → Agent" in Path(keeper.suggest(emit_markdown=True).markdown_path).read_text("utf-8")


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("LLMs", "LLM", True),
        ("Model Context Protocol", "MCP", True),
        ("检索增强生成（RAG）", "RAG", True),
        ("Node.js", "NodeJS", True),
        ("苹果（水果）", "苹果", False),
        ("Windows", "window", False),
        ("HTTPS", "HTTP", False),
        ("iOS", "IO", False),
        (".NET", "NET", False),
        ("GPT-3.5", "GPT-35", False),
        ("C++", "C", False),
    ],
)
def test_aliases_are_suggested_with_caution(one, other, alike):
    assert any(lookalikes.pairs({term_key(term): term for term in (one, other)})) == alike


def test_apply_previews_then_writes_once_and_keeps_the_users_own(desk, keeper, week):
    desk.write(desk.home.context, {"mine": {"a": 1}, "interest_keywords": ["SQLite"]})
    desk.write(desk.home.watchlist, {"note": "mine", "terms": [{"term": "Rust", "why": "work"}]})
    desk.write(desk.home.aliases, {"_comment": "mine"})
    accepted = {"interests": ["agent"], "watched": ["Cron", "Memory"], "aliases": ["Agents"], "stopwords": ["文章"]}
    before = keeper.configs()
    assert '+    "Agent"' in keeper.apply(dry_run=True, **accepted).diff and keeper.configs() == before
    assert len(keeper.apply(**accepted).changes) == 5
    after = keeper.configs()
    files = {name: json.loads(content) for name, content in after.items()}
    assert files["filter_context.personal.json"] == {"mine": {"a": 1}, "interest_keywords": ["SQLite", "Agent"]}
    assert files["term_watchlist.json"]["terms"][:2] == [{"term": "Rust", "why": "work"}, {"term": "Cron"}]
    assert files["term_aliases.json"] == {"_comment": "mine", "Agents": "Agent"}
    assert [len(entry["changes"]) for entry in files["term_change_log.json"]["entries"]] == [5]
    assert keeper.totals() == {"Agent": 3, "Cron": 3, "Old": 2, "Memory": 1}
    assert keeper.apply(**accepted).changes == [] and keeper.configs() == after
    assert not any(keeper.suggest().lists().values())


@pytest.mark.parametrize(
    ("accepted", "message"),
    [
        ({"watched": ["Corn"]}, "Did you mean 'Cron'"),
        ({"aliases": ["a=b", "b=c", "C=A"]}, "cycle: a -> b -> c -> A"),
        ({"aliases": ["Memory"]}, "No alias is suggested"),
        ({"stopwords": ["Agent"]}, "both a stop word"),
    ],
)
def test_one_fault_changes_nothing(keeper, week, accepted, message):
    with pytest.raises(InputError, match=message):
        keeper.apply(interests=["Agent"], **accepted)
    assert keeper.configs() == {}


@pytest.mark.parametrize("killed", [False, True])
def test_an_apply_that_stops_half_way_is_undone(desk, keeper, week, monkeypatch, killed):
    desk.write(desk.home.watchlist, {"terms": ["Rust"]})
    before, write = keeper.configs(), journal.write_atomically

    def fails_last(path, content, **options):
        if path == desk.home.change_log:
            raise OSError(28, "No space left on device")
        write(path, content, **options)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(journal, "write_atomically", fails_last)
        if killed:
            patch.setattr(journal, "undo", lambda path: None)
        keeper.apply(interests=["Agent"], watched=["Cron"])
    assert (keeper.configs() != before) == killed
    configs.load_vocabulary(desk.home)
    assert keeper.configs() == before


def test_what_is_accepted_decides_the_next_run(desk, keeper, freshrss, model):
    freshrss.fill(3), freshrss.fill(2, "b")
    news = SUMMARY | {"category": "资讯"}
    model.script = lambda text, body: completion(news | {"keywords": ["Agent" if text[0] == "a" else "Cron"]})
    assert set(desk.run().outcomes.values()) == {"review"}
    keeper.suggest()
    keeper.apply(interests=["Agent"], watched=["Cron"])
    run = desk.run()
    assert (run.candidate("a000").decision, run.candidate("b000").decision) == ("keep", "review")
    assert "watch" in run.candidate("b000").labels and "watch" not in run.candidate("a000").labels


def test_only_recent_and_applied_suggestions_are_kept(desk, keeper, week):
    old = [desk.home.term_review / f"term-cleanup-suggestions-2020-01-0{day}.json" for day in range(1, 8)]
    for path in (*old, old[-1].with_suffix(".md"), mine := desk.home.term_review / "mine.json"):
        desk.write(path, {})
    desk.write(desk.home.change_log, [{"suggestions": old[0].name}])
    bundle, latest = Path(keeper.bundle().path), Path(keeper.suggest().path)
    assert set(desk.home.term_review.iterdir()) == {old[0], *old[3:], latest, bundle, mine}
