import json

import pytest

from signaldesk.core.errors import InputError
from signaldesk.setup.init import initialise


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def old(desk, tmp_path):
    files = {
        "configs/term_aliases.json": {"大模型": "LLM"},
        "configs/filter_context.personal.json": {"interest_keywords": ["Agent"]},
        "outputs/prompts/article-summary-prompt.txt": "My own prompt.",
        "data/term_index/daily/2026-03-01.json": {"terms": [{"term": "大模型", "count": 2}]},
        "data/term_index/daily/2026-03-02.json": {"keywords": {"LLM": 1}},
    }
    for name, content in files.items():
        desk.write(tmp_path / "old" / name, content)
    return tmp_path / "old"


def totals(desk):
    return {t["term"]: t["count"] for t in json.loads((desk.home.term_index / "term_stats.json").read_bytes())["terms"]}


def test_a_reader_folder_is_brought_over_once_and_left_as_it_was(desk, old):
    initialise(desk.app)
    before = contents(old)
    for _ in range(2):
        brought = initialise(desk.app, old).brought_over
        assert (len(brought.files), brought.term_days, brought.left_behind, totals(desk)) == (3, 2, [], {"LLM": 3})
    assert desk.home.note_prompt.read_text("utf-8") == "My own prompt." and contents(old) == before


def test_what_stays_behind_is_named(desk, old):
    desk.write(desk.home.context, mine := '{"interest_keywords": ["Mine"]}')
    desk.write(old / "configs" / "filter_rules.json", '[\n{"rule_id": }]')
    desk.write(old / "data" / "term_index" / "daily" / "2026-03-03.json", {"terms": [1]})
    left = desk.json("init", "--from", old, code=3)["brought_over"]["left_behind"]
    for fault, words in zip(left, ("has its own", "filter_rules.json, line 2", "2026-03-03.json"), strict=True):
        assert words in fault
    assert desk.home.context.read_text("utf-8") == mine and totals(desk) == {"LLM": 3}
    desk.cli("rules", "check")


def test_totals_serve_where_there_are_no_days(desk, tmp_path):
    stats = {"terms": [{"term": "Cron", "total_count": 5, "last_seen": "2026-03-01"}]}
    desk.write(tmp_path / "old" / "data" / "term_index" / "term_stats.json", stats)
    initialise(desk.app, tmp_path / "old")
    assert totals(desk) == {"Cron": 5}


def test_another_kind_of_folder_is_refused(desk, tmp_path):
    with pytest.raises(InputError, match="not a reader folder"):
        initialise(desk.app, tmp_path)
