import asyncio
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from aiohttp import web

from signaldesk.core import jobs
from signaldesk.core.errors import InputError
from signaldesk.core.settings import Settings
from signaldesk.digest.schedule import store
from signaldesk.digest.schedule.timetable import Timetable
from signaldesk.outbox import store as outbox
from signaldesk.worker.executor import Executor
from signaldesk.worker.foreground import deliver
from signaldesk.worker.schedule import Keeper
from tests.fakes.server import Gate
from tests.support.desk import eventually
from tests.support.newsroom import summary


def timetable(line, zone="America/New_York"):
    return Timetable.of(Settings(SIGNALDESK_SCHEDULE=line, **({"SIGNALDESK_TIMEZONE": zone} if zone else {})))


def next_three(table, start):
    moments = [datetime.fromisoformat(start).timestamp()]
    for _ in range(3):
        moments.append(table.after(moments[-1]))
    return [f"{datetime.fromtimestamp(moment, table.zone):%d %H:%M%z}" for moment in moments[1:]]


@pytest.mark.parametrize("line", ["07:30", "7:30", "０７：３０", "30  7 * * *", '"30 7 * * *"'])
def test_ways_to_write_half_past_seven(line):
    assert timetable(line).line == "30 7 * * *"


@pytest.mark.parametrize("line", ["25:00", "7:60", "daily", "30 7 * *", "0 0 31 2 *", "730"])
def test_a_bad_line_names_the_setting(line):
    with pytest.raises(InputError, match="SIGNALDESK_SCHEDULE"):
        timetable(line)


@pytest.fixture(params=["named", "the system's"])
def new_york(request):
    if request.param == "named":
        yield "America/New_York"
        return
    if sys.platform == "win32":
        pytest.skip("the system's zone cannot be set")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield None
    time.tzset()


def test_each_day_has_one_morning_when_the_clocks_change(new_york):
    spring, autumn = timetable("2:30", new_york), timetable("1:30", new_york)
    assert next_three(spring, "2026-03-07T00:00-05:00") == ["07 02:30-0500", "08 03:00-0400", "09 02:30-0400"]
    assert next_three(autumn, "2026-10-31T00:00-04:00") == ["31 01:30-0400", "01 01:30-0400", "02 01:30-0500"]
    assert next_three(autumn, "2026-11-01T01:10-05:00")[0] == "02 01:30-0500"


class Clerk:
    """A worker's rounds, taken one by one."""

    def __init__(self, room):
        self.room, self.app = room, room.app
        room.desk.configure(SIGNALDESK_SCHEDULE="0 0 29 2 *")
        self.options()
        self.keeper = Keeper(room.app)
        self.keeper.look()

    def options(self, **values):
        self.room.desk.write(self.app.home.schedule, {"resume_after_seconds": [0, 0]} | values)

    def make_due(self):
        self.room.sql("UPDATE schedules SET due_at = 1000")

    def work(self):
        with Executor(self.app) as executor, self.app.db.reading() as conn:
            job_id, sends = jobs.next_queued(conn, None), outbox.unfinished(conn)
            if job_id:
                with self.app.db.writing() as writing:
                    jobs.claim(writing, job_id, executor.id)
                asyncio.run(executor.run(job_id))
        deliver(self.app, [row.id for row in sends])

    def finish(self, look=None):
        for _ in range(20):
            (look or self.keeper.look)()
            self.work()
            with self.app.db.reading() as conn:
                if not store.unfinished(conn):
                    return self.work()
        raise AssertionError("the morning never ended")

    def morning(self, look=None):
        self.make_due()
        self.finish(look)

    @property
    def runs(self):
        return [run.status for run in self.app.runs.latest(None, 10).runs]


@pytest.fixture
def clerk(room, short_waits):
    return Clerk(room)


def test_many_workers_catch_up_once_and_none_needs_a_memory(each_database, room, clerk):
    room.add("m1", "m2", "m3")
    clerk.finish()
    assert clerk.runs == []
    clerk.options(limit=2)
    with ThreadPoolExecutor(3) as pool:
        clerk.morning(lambda: list(pool.map(lambda _: Keeper(room.app).look(), range(3))))
    clerk.finish()
    assert (clerk.runs, len(room.editions), room.notices, room.freshrss.unread) == (["success"], 1, [], ["m1"])
    assert len(list(room.desk.home.editions.iterdir())) == 3


@pytest.mark.parametrize("meanwhile", ["0 1 29 2 *", ""])
def test_an_edited_line_does_not_fire_for_the_past(room, clerk, meanwhile):
    clerk.make_due()
    for line in (meanwhile, "0 0 29 2 *"):
        room.desk.configure(SIGNALDESK_SCHEDULE=line)
        clerk.finish()
        clerk.finish()
    assert clerk.runs == []


def test_a_failed_run_is_resumed_after_its_wait(room, clerk):
    room.add("m1")
    clerk.options(resume_after_seconds=[500])
    room.desk.configure(LLM_API_KEY="wrong")
    clerk.make_due()
    for _ in range(3):
        clerk.keeper.look()
        clerk.work()
    room.desk.configure(room.model)
    assert clerk.runs == ["failed"]
    room.sql("UPDATE jobs SET updated_at = updated_at - 501")
    clerk.finish()
    assert (clerk.runs, len(room.editions), room.notices) == (["success"], 1, [])


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (lambda room: room.desk.configure(LLM_API_KEY="wrong"), ["tries: 3", "LLM_API_KEY"]),
        (lambda room: room.freshrss.stop(), ["failed", "FreshRSS"]),
        (lambda room: room.desk.write(room.desk.home.rules, "{"), ["could not start", "filter_rules.json"]),
        (lambda room: room.desk.write(room.desk.home.schedule, {"limt": 1}), ["could not start", "'limit'"]),
        (lambda room: room.desk.configure(SIGNALDESK_SCHEDULE="7"), ["could not start", "SIGNALDESK_SCHEDULE"]),
        (lambda room: room.config(aproval=True), ["publishing it failed", "'approval'"]),
    ],
)
def test_a_failed_morning_is_announced_once_with_its_cause(room, clerk, fault, said):
    room.add("m1")
    fault(room)
    clerk.morning()
    clerk.finish()
    (post,) = room.posts
    assert post["event"] == "digest.failed" and all(words in post["text"] for words in said)


def test_a_public_destination_hears_of_no_failure_but_doctor_does(room, clerk):
    room.config(webhook={"form": "public"})
    room.desk.write(room.desk.home.rules, "{")
    clerk.morning()
    room.desk.home.rules.unlink()
    assert room.posts == []
    (check,) = (check for check in room.desk.json("doctor")["checks"] if check["name"] == "schedule")
    assert all(words in check["detail"] for words in ("Nothing keeps it", "No internal destination", "filter_rules"))


def test_a_partial_run_is_published_and_announced(room, clerk):
    room.add("m1")
    room.freshrss.before["edit-tag"] = lambda: web.Response(status=400)
    clerk.morning()
    assert (clerk.runs, len(room.editions)) == (["partial"], 1)
    assert ["marking its items read" in notice for notice in room.notices] == [True]


def test_a_destination_that_failed_for_good_is_announced(room, clerk):
    room.hugo()
    room.config(hugo={"deploy": "exit 7"})
    room.add("m1")
    clerk.morning()
    assert ["Sending edition 1 to hugo failed" in notice for notice in room.notices] == [True]


def test_an_edition_that_waits_for_approval_says_so(room, clerk):
    page = room.hugo()
    room.config(approval=True)
    room.add("m1")
    clerk.morning()
    assert (page(), ["--approve --edition 1" in notice for notice in room.notices]) == ("", [True])


def test_a_quiet_day_is_not_a_day_of_failing_sources(room, clerk, site):
    clerk.morning()
    room.desk.subscribe(site.url + "/gone")
    clerk.morning()
    assert [post["event"] for post in room.posts] == ["digest.quiet", "digest.failed"]
    assert "every source was read" in room.notices[0] and "404" in room.notices[1]


def test_a_day_that_somebody_else_published_is_not_called_quiet(room, clerk):
    room.add("m1")
    clerk.make_due()
    clerk.keeper.look()
    clerk.work()
    room.publish()
    clerk.finish()
    assert (len(room.editions), room.notices) == (1, [])


def test_a_morning_that_is_taken_up_days_later_is_no_failure(room, clerk):
    room.add("m1")
    clerk.make_due()
    clerk.keeper.look()
    room.sql("UPDATE mornings SET started_at = started_at - 3 * 86400")
    clerk.work()
    for _ in range(4):
        clerk.keeper.look()
    clerk.finish()
    assert (len(room.editions), room.notices) == (1, [])


def test_a_cancelled_run_is_not_resumed(room, clerk):
    clerk.make_due()
    clerk.keeper.look()
    room.app.runs.cancel(room.app.runs.latest(None, 1).runs[0].run_id)
    clerk.finish()
    assert (clerk.runs, ["Cancelled" in notice for notice in room.notices]) == (["failed"], [True])


@pytest.mark.parametrize("command", [["worker"], ["serve", "--port", 0]])
def test_a_bad_line_stops_the_start(desk, command):
    desk.configure(SIGNALDESK_SCHEDULE="7 o'clock")
    assert "SIGNALDESK_SCHEDULE" in desk.cli(*command, code=2).stderr


def test_a_worker_killed_in_the_run_is_followed_by_the_next(room, clerk):
    gate = Gate()
    room.model.script = lambda text, body: gate.wait()
    room.add("m1", "m2")
    clerk.make_due()
    worker = room.desk.spawn("worker")
    assert gate.reached.wait(60)
    worker.kill()
    worker.wait()
    room.model.script = summary
    room.desk.spawn("worker")
    eventually(lambda: room.posts, 60)
    assert (clerk.runs, room.notices, len(room.editions[0]["sections"][0]["stories"])) == (["success"], [], 2)
