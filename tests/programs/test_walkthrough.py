"""Every command of the reader, in the order that a new user meets them, each on the files of those before."""

import json
import re
import shlex
from pathlib import Path

from tests.fakes.model import NOTE, SUMMARY, completion

ARTICLE = "--extracted outputs/reference/extracted/read-flow-2026.extracted.json"
SUMMARISED = f"--summary outputs/reference/summary/result.loop.json {ARTICLE}"
DECIDED = f"{SUMMARISED} --filter outputs/reference/filter/filter-decision.json"
BUNDLE = "outputs/term_index/review/keyword-cleanup-bundle.json"


def test_from_init_to_a_knowledge_note(desk, freshrss, model, ima, monkeypatch):
    home = desk.home.root
    monkeypatch.chdir(home)
    freshrss.fill(16)
    terms = {"keywords": ["Cron", "Heartbeat", "Memory"], "topics": ["知识管理"]}
    model.script = lambda text, body: completion(NOTE | SUMMARY | terms)

    def do(line, **options):
        return desk.cli(*shlex.split(line), **options).stdout

    def read(name):
        return json.loads((home / name).read_bytes())

    do("init")
    assert (
        do(f"outputs/reference/summary/result.json {ARTICLE}", name="validate-llm-result") == "The summary is valid.\n"
    )
    do(
        f"step summarize {ARTICLE} --prompt outputs/prompts/llm-summary-prompt.txt"
        " --output outputs/reference/summary/result.loop.json"
    )
    assert read("outputs/reference/summary/result.loop.json")["summary"] == SUMMARY["summary"]

    do("step pull --limit 5 --mark-read")
    assert len(read("outputs/freshrss/raw/freshrss.raw.json")["items"]) == 5
    assert len(read("outputs/freshrss/items/freshrss.items.json")["items"]) == 5
    do("step extract --limit 2 --mark-read")
    ids = [entry["item"]["item_id"] for entry in read("outputs/freshrss/extracted/freshrss.extracted.json")["results"]]
    assert (len(ids), len(freshrss.unread)) == (2, 9)

    do("run --limit 5 --mark-read")
    do("run --limit 5 --context configs/filter_context.personal.json --mark-read")
    assert freshrss.unread == [] and read("data/term_index/term_stats.json")["articles"] == 9

    do(f"step filter {SUMMARISED} --output outputs/reference/filter/filter-decision.json")
    do(
        f"step filter {SUMMARISED} --context outputs/reference/filter/filter-context.json"
        " --output outputs/reference/filter/filter-decision.with-context.json"
    )
    plain, personal = (read(f"outputs/reference/filter/filter-decision{kind}.json") for kind in ("", ".with-context"))
    assert plain["decision"] == "keep" and len(personal["matched_rules"]) > len(plain["matched_rules"])

    do(f"step sink {DECIDED}")
    (note,) = home.glob("knowledge-base/*.md")
    assert SUMMARY["summary"] in note.read_text("utf-8")

    do(f"step candidate {DECIDED} --section-hint tools_and_workflows")
    assert read("outputs/reference/candidates/article-candidate-record.json")["article"]["text"]
    assert read("outputs/reference/candidates/openclaw-candidate-input.json")["section_hint"] == "tools_and_workflows"
    assert len(json.loads(do("step payload --input-dir outputs/reference/candidates --json"))["candidates"]) == 1
    do("step payload --input-dir outputs/freshrss/candidates/batch --sort-by-rank --date 2026-03-25")
    payload = read("outputs/reference/candidates/openclaw-delivery-payload.json")
    assert (payload["date"], [candidate["rank"] for candidate in payload["candidates"]]) == ("2026-03-25", [1, 2, 3])

    do("terms index --input outputs/reference/candidates/openclaw-delivery-payload.json")
    assert read("data/term_index/daily/2026-03-25.json")["articles"] == 3
    do(f"terms bundle --days 7 --top 50 --output {BUNDLE}")
    do(f"terms suggest --bundle {BUNDLE}")
    assert not list(home.glob("outputs/term_index/review/*.md"))
    do(f"terms suggest --bundle {BUNDLE} --emit-markdown")
    (page,) = home.glob("outputs/term_index/review/term-cleanup-suggestions-*.md")
    apply = f"terms apply --suggestions outputs/term_index/review/{page.stem}.json --accept-watch Cron Heartbeat Memory"
    assert '+    "Heartbeat"' in do(f"{apply} --dry-run") and read("configs/term_watchlist.json") == {"terms": []}
    do(apply)
    assert read("configs/term_watchlist.json") == {"terms": ["Cron", "Heartbeat", "Memory"]}
    assert len(read("configs/term_change_log.json")["entries"]) == 1

    do(
        f"notes write --extracted outputs/freshrss/extracted/freshrss.extracted.json --ids {' '.join(ids)}"
        " --output-dir outputs/freshrss/single_summaries --timeout 120"
    )
    notes = set(home.glob("outputs/freshrss/single_summaries/*.md"))
    assert len(notes) == 2 and ima.requests == []
    assert {Path(hit["source"]) for hit in desk.json("search", "可复用启发", "--kind", "note")["items"]} == notes
    do("doctor")

    skill = (home / "skills" / "keyword-cleanup-review" / "SKILL.md").read_text("utf-8")
    for line in re.findall(r"(?m)^ +signaldesk (.*)", skill):
        do(line.replace("interest Agent", "interest Memory"))


def test_steps_give_what_a_run_gives(desk, freshrss, model):
    freshrss.fill(2)
    run = desk.run()
    expected = run.candidate("a001")
    items = desk.json("step", "pull")["paths"][1]
    batch = ("--extracted", desk.json("step", "extract", "--items", items)["paths"][0])
    assert "choose with --id" in desk.cli("step", "summarize", *batch, code=2).stderr
    desk.cli("step", "summarize", *batch, "--id", expected.item_id, "--output", "s.json")
    desk.cli("step", "filter", *batch, "--summary", "s.json", "--output", "f.json")
    built = desk.json("step", "candidate", *batch, "--summary", "s.json", "--filter", "f.json")
    differing = {name for name, value in expected.model_dump(mode="json").items() if built[name] != value}
    assert (differing, len(model.calls)) == ({"extracted_path", "summarizer"}, 2)
    other = ("--extracted", run.candidate("a000").extracted_path)
    assert "The summary is of 'a001'" in desk.cli("step", "filter", *other, "--summary", "s.json", code=2).stderr
    assert "error: title" in desk.cli("s.json", *other, name="validate-llm-result", code=1).stdout
