"""Every command, from start to exit, beside an interpreter that does nothing."""

import sys
import time
from contextlib import contextmanager

from benchmarks.cases import Case, Face, compare, uploads
from benchmarks.scene import LARGE
from benchmarks.table import Row
from benchmarks.timing import bare_interpreter, command, median, process, serving
from tests.support.desk import program

_DONE = '"status": "success"'
_LONG, _PAID = "{characters:,} characters", "{paid} articles"
_DECIDED = "--extracted {article} --summary {summary} --filter outputs/reference/filter/filter-decision.json"
CASES = [
    Case("demo --json", _DONE),
    Case("init", "Home: "),
    Case("doctor", "ok +model", model=True),
    Case("skills install --dir {place}", "installed"),
    Case("serve", "ok", input="to its first answer"),
    Case("worker --until-input-closes", "^$", input="start and stop"),
    Case("runs list", "success"),
    Case("runs show {run}", "success", input="a run of {largest_run:,}"),
    Case("run --mark-read --limit {unread} --json", _DONE, input=_PAID, model=True),
    Case("runs resume {failed_run} --json", _DONE, input=_PAID, model=True),
    Case("runs cancel {waiting_run}", "failed"),
    Case("sources list", "waiting"),
    Case("sources export", "xmlUrl"),
    Case("sources add {feed}", "Subscribed", input="{few}0 entries"),
    Case("sources remove {subscription}", "Unsubscribed"),
    Case("sources import {opml}", "Added 10", input="{many:,} feeds"),
    Case("rules check", "keep"),
    Case("rules test --run {run}", r"\d", input="a run of {largest_run:,}"),
    Case("step pull --limit {many_unread}", "^10+ items", input="{many:,} articles"),
    Case("step extract --limit {many_unread}", "^10+ items", input="{many:,} articles"),
    Case("step summarize --extracted {article}", "by test-model", input=_LONG, model=True),
    Case("step filter --extracted {article} --summary {summary}", "^keep", input=_LONG),
    Case(f"step sink {_DECIDED}", "Wrote", input=_LONG),
    Case(f"step candidate {_DECIDED}", "Wrote", input=_LONG),
    Case("step payload --input-dir {candidates} --sort-by-rank", "^10+ candidates", input="{many:,} candidates"),
    Case("validate-llm-result --extracted {article} {summary}", "(?i)valid|ok", input=_LONG),
    Case("terms index --input {payload}", ": 10+ of 10+ articles", input="{many:,} candidates"),
    Case("terms bundle --days 365", "terms from"),
    Case("terms bundle", "terms from"),
    Case("terms suggest", "Wrote"),
    Case("terms apply --accept-interest {term}", "Added"),
    Case("terms apply --accept-alias {term}={term}", "Added"),
    Case("digest show", "https?://"),
    Case("digest show --run {run}", "https?://", input="a run of {largest_run:,}"),
    Case("digest publish", "sent", input="{few}0 stories", given="{consumed}"),
    Case("digest pick 1-{few} --edition {edition} --json", _DONE, input="{few} stories", model=True, more=uploads),
    Case("digest dismiss 1-{few} --edition {edition} --json", '"number": ?1', input="{few} stories"),
    Case("notes write --extracted {batch} --ids {ids}", "success", input=_PAID, model=True),
    Case("notes write --extracted {article}", "success", input=_LONG, model=True, more=lambda scale: scale is LARGE),
    Case(
        "notes write --upload --extracted {short_batch} --ids {ids}",
        "IMA: sent",
        input="{few} articles",
        model=True,
        more=uploads,
    ),
    Case("notes show {notes_job}", "success", input=_PAID),
    Case("notes resume {failed_notes}", "success", input=_PAID, model=True),
    Case("search {query}", r"10\. \["),
    Case("knowledge add {documents}", "Indexed 10", input="{many:,} files"),
    Case("knowledge add {indexed_documents}", "unchanged 10", input="{many:,} files"),
    Case("knowledge remove {indexed_documents}", "Removed 10", input="{many:,} files"),
    Case("outbox list", "sent"),
    Case("outbox retry {failed_send}", "sent"),
    Case("outbox drain", "sent", given="{send}"),
    Case("backup {new_backup}", "Backed up"),
    Case("restore {backup}", "Restored", given="{new_home}"),
    Case("prune", r"\d  runs", input="all but 31 days", given="{copied_home}"),
    Case("chat 这周谁有空 --json", '"status": "completed"'),
    Case("office import {sheet} --kind tasks", "tasks: 10+ added", input="{many:,} tasks"),
    Case("office export {place}.xlsx", "Wrote"),
    Case("office people", "ou_"),
    Case("office bind {person}", " is "),
    Case("office confirm {proposal} --json", '"status": "completed"'),
    Case("office cancel {proposal} --json", '"status": "completed"'),
    Case("office replay {messages}", r"consistent: (\d+) of \1", input="{few}0 messages"),
]


@contextmanager
def _programs(scene):
    def call(words, _):
        if words == ["serve"]:
            started = time.perf_counter()
            with serving(scene.desk) as server:
                answer = server.request("GET", "/healthz")[2]
                return time.perf_counter() - started, answer
        return process(program(words[0]), *words[1:]) if "-" in words[0] else process(program("signaldesk"), *words)

    yield Face(call, bare_interpreter(), "bare interpreter", stays_up=False)


def rows(bench):
    floor = bare_interpreter(), "bare interpreter"
    took = median(lambda: command("--help"), 9)
    yield Row("`signaldesk --help`", "", took, *floor, target="0.2 s", met=took <= 0.2)
    libraries = median(
        lambda: process(sys.executable, "-c", "import typer, sqlalchemy; from pydantic import BaseModel")[0], 3
    )
    yield Row("Importing Typer, SQLAlchemy and pydantic", "", libraries, *floor, note="most commands begin so")
    yield from compare(bench, CASES, _programs)
