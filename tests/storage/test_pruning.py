import logging
import os
import re
import subprocess
import sys
import time
from datetime import date

import pytest

from signaldesk import metrics
from signaldesk.core import logfile
from signaldesk.core.errors import InputError
from signaldesk.digest.results import Which
from signaldesk.migrations.schema import metadata
from signaldesk.reader.runs.replay import replay
from signaldesk.storage.pruning import prune
from tests.homes.kept import KEPT, lay_out, rows_of
from tests.support import samples
from tests.support.bot import Bot
from tests.support.console import Web
from tests.support.desk import eventually
from tests.support.newsroom import body

_TIMES = {
    "jobs": "created_at updated_at",
    "runs": "payload_at",
    "ledger": "consumed_at",
    "fingerprints": "at",
    "llm_calls": "started_at",
    "llm_cache": "created_at",
    "pages": "fetched_at",
    "outbox": "created_at due_at",
    "ai_processing_logs": "at",
}
_PRUNED = {*_TIMES, "llm_pruned", "run_items", "run_texts", "feed_entries", "edition_runs"} - {"ledger", "fingerprints"}


def age(desk, days=91):
    with desk.app.db.writing() as conn:
        for name, columns in _TIMES.items():
            table = metadata.tables[name]
            conn.execute(table.update().values({one: table.c[one] - days * 86_400 for one in columns.split()}))


def pruned(desk, days=90, **options):
    return prune(desk.app.db, desk.home, days, **options).counts


def rows(desk):
    return rows_of(desk.home, os.environ.get("SIGNALDESK_DATABASE_URL"))


def make_due(desk):
    desk.write(desk.home.last_pruned, "")
    os.utime(desk.home.last_pruned, (at := time.time() - 86_400, at))


def test_only_what_the_policy_names_goes(each_database, desk):
    facts = lay_out(KEPT[0], desk.home, os.environ.get("SIGNALDESK_DATABASE_URL"))
    folder, unfinished = desk.home.run_folder(facts["run"]), desk.home.run_folder(facts["unfinished"])
    mine = [folder / "extracted/single_summaries/note.md", folder / "raw/mine.json"]
    for path in (*mine, desk.home.run_folder("copied") / "run-state.json"):
        desk.write(path, "mine")
    age(desk, 3650)
    before, files = rows(desk), set(filter(os.path.isfile, desk.home.root.rglob("*")))
    counters = [line for line in metrics.render(desk.app.db).splitlines() if b"_model_" in line]
    assert pruned(desk, 0) == pruned(desk, 36_500) == {}
    expected = pruned(desk, dry_run=True)
    assert rows(desk) == before and all(map(os.path.isfile, files))
    assert pruned(desk) == expected and pruned(desk) == {}

    after = rows(desk)
    assert {table for table in before if before[table] != after[table]} <= _PRUNED
    for table, key in {"jobs": "id", "run_items": "run_id", "run_texts": "run_id", "llm_calls": "job_id"}.items():
        kept, had = ([row for row in side[table] if row[key] == facts["unfinished"]] for side in (after, before))
        assert kept == had != []
    assert {row["job_id"] for row in after["llm_calls"]} == {facts["unfinished"]}
    assert after["llm_cache"] == after["ai_processing_logs"] == []
    assert [(row["key"], row["payload"] == {}) for row in after["outbox"]] == [
        (row["key"], row["channel"] == "webhook") for row in before["outbox"]
    ]
    assert sorted(counters) == sorted(line for line in metrics.render(desk.app.db).splitlines() if b"_model_" in line)
    gone = {path for path in files if not path.exists() and "signaldesk.db" not in path.name}
    assert {path.name for path in gone} >= {"run-state.json", "item-01.extracted.json"}
    assert all(folder in path.parents for path in gone)
    assert sorted(filter(os.path.isfile, folder.rglob("*"))) == mine and (unfinished / "run-state.json").exists()


def test_everything_that_reads_history_goes_on_and_says_nothing_twice(room, feishu, site, short_waits):
    desk, app = room.desk, room.app
    feed = samples.rss(*(samples.entry(title, description=body(title)) for title in ("m-feed", "t-feed")))
    desk.subscribe(site.serve("/feed", feed, "application/rss+xml"))
    desk.configure(FEISHU_DIGEST_CHAT_ID="oc_team")
    page = room.hugo()
    published = room.consume("m1", "x-dropped")
    room.publish()
    waiting, preview = room.consume("m2"), desk.run(include_read=True).status.run_id
    with Bot(desk, feishu) as bot:
        bot.ask("有哪些项目？")
    said, numbers, text = (len(room.posts), len(feishu.sent())), room.numbers(), page()
    age(desk)
    steps = 0
    while not prune(app.db, desk.home, 90, seconds=0).is_complete:
        steps += 1
    assert steps > 5 and pruned(desk) == {}
    left = rows(desk)
    assert sorted(row["item"]["title"] for row in left["run_items"]) == sorted(numbers.values())
    assert {row["content_html"] for row in left["feed_entries"] + left["run_texts"]} == {""}
    assert [row["payload"]["text"] for row in left["outbox"] if row["key"].startswith("edition/")] == [""]

    for run_id in (published, waiting, preview):
        assert (status := app.runs.status(run_id)).pruned and status.status == "success" and status.stats.keep
        for ask in (app.runs.payload, app.runs.report, app.runs.artifacts, lambda it: app.runs.resume(it, None)):
            with pytest.raises(InputError, match="were pruned"):
                ask(run_id)
    with pytest.raises(InputError, match="were pruned"):
        app.digest.show(Which(run_id=preview), "internal", "json")
    with pytest.raises(InputError, match="were pruned"):
        replay(app.db, desk.home, "en", run_id=published)
    assert replay(app.db, desk.home, "en", days=365).runs == 0
    assert "were pruned" in desk.cli("runs", "show", published).stdout
    assert not list(desk.home.run_folder("").iterdir())
    with Web(desk) as web:
        assert "were pruned" in " ".join(web.get(f"/ui/runs/{published}").texts("main"))
        for path in (
            "",
            "/runs",
            "/sources",
            "/terms",
            "/rules",
            *(f"/operations/{it}" for it in ("outbox", "usage", "messages/1")),
        ):
            web.get(f"/ui{path}")

    assert room.numbers(run_id=published) == numbers and desk.search(body("m2")[17:24])
    room.publish()
    assert desk.consume().status.stats.fetched == 0
    assert (len(room.posts), len(feishu.sent())) == said and page() == text
    with Bot(desk, feishu) as bot:
        assert bot.ask("有哪些任务？", parent=feishu.sent()[0].id)
    job = desk.run_job(lambda placement: app.picks.start("1", None, date.fromisoformat(room.edition().date), placement))
    assert app.picks.outcome(job).status == "success" and body(numbers[1])[17:48] in str(room.model.calls[-1])
    room.freshrss.add("m-repost", html=body("m1"))  # of a story that is forgotten, with its text
    assert desk.consume().status.status == "success"
    room.publish()
    assert len(room.posts) == said[0] + 1 and "m-repost" in page()


def test_a_command_prunes_once_a_day_and_so_does_a_worker(desk, freshrss):
    freshrss.fill(1)
    first = desk.run().status.run_id
    age(desk)
    assert desk.json("runs", "list") and not desk.app.runs.status(first).pruned  # a new home's first day
    make_due(desk)
    assert desk.json("prune", "--dry-run")["counts"]["runs"] == 1 and not desk.app.runs.status(first).pruned
    second = desk.json("run")["run_id"]
    assert desk.app.runs.status(first).pruned
    age(desk)
    desk.app.prune_if_due()
    assert not desk.app.runs.status(second).pruned
    make_due(desk)
    desk.spawn("worker")
    eventually(lambda: not desk.home.run_folder(second).exists())


def test_fewer_days_than_reposts_need_are_refused(desk):
    desk.configure(SIGNALDESK_KEEP_DAYS=30)
    with pytest.raises(InputError, match="at least 31"):
        desk.app.settings()


def test_the_log_is_bounded_and_loses_no_line_between_processes(desk, monkeypatch):
    script = """
import logging, sys
from signaldesk.core import home, logfile
logfile.MOST_BYTES = 30_000
log = logfile.LogFile(home.Home.locate())
for number in range(300):
    log.handle(logging.makeLogRecord({"msg": f"<{sys.argv[1]} {number}>"}))
"""
    desk.home.create()
    with desk.home.log.open("ab"):  # as a detached worker has it
        writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
        assert [writer.wait(60) for writer in writers] == [0, 0, 0]
    logs = sorted(desk.home.log.parent.iterdir())
    assert len(logs) == 2 and len(set(re.findall(r"<\w \d+>", "".join(log.read_text("utf-8") for log in logs)))) == 900
    monkeypatch.setattr(logfile, "MOST_BYTES", 1000)
    for _ in range(200):
        logfile.LogFile(desk.home).handle(logging.makeLogRecord({"msg": "再来一行"}))
    assert sum(log.stat().st_size for log in desk.home.log.parent.iterdir()) < 2200
